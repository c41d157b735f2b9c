"""`diaryai`, `./run` and `manage.py` all start here."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line

# Django's own commands that need a ready database. Ours prepare it themselves.
NEED_DATABASE = {"createsuperuser", "changepassword", "shell", "dbshell", "dumpdata", "loaddata", "clearsessions"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "diaryai.settings"
    arguments = sys.argv[1:] or ["start"]
    try:
        django.setup()
        if arguments[0] in NEED_DATABASE:
            from diary.site.prepare import prepare_database

            prepare_database()
        execute_from_command_line([sys.argv[0], *arguments])
    except (ImproperlyConfigured, CommandError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
