"""A year, a month or a day, as an address names it."""

import calendar
import datetime as dt
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import Http404
from django.utils.formats import date_format
from django.utils.translation import pgettext

from diary.models import Diary, Writer
from diary.templatetags.entries import long_date


@dataclass(frozen=True)
class Period:
    first: dt.date
    last: dt.date
    name: str

    def entries_of(self, writer: Writer) -> QuerySet[Diary]:
        return Diary.objects.owned_by(writer).filter(date__range=(self.first, self.last))


def named(year: int, month: int | None = None, day: int | None = None) -> Period:
    try:
        first = dt.date(year, 1 if month is None else month, 1 if day is None else day)
    except (ValueError, OverflowError):
        raise Http404 from None
    if day:
        return Period(first, first, long_date(first))
    if month:
        last = first.replace(day=calendar.monthrange(year, month)[1])
        return Period(first, last, date_format(first, "YEAR_MONTH_FORMAT"))
    # Translators: the format of a year, in the letters of Django's date filter.
    return Period(first, dt.date(year, 12, 31), date_format(first, pgettext("date format", "Y")))
