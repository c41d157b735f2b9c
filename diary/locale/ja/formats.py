DATETIME_FORMAT = "Y年n月j日 G:i"  # Django's own runs the day into the hour.
