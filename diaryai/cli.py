"""`diaryai`, `./run` and `manage.py` all start here."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands, load_command_class

# Django's own commands that need a ready database. Ours prepare it themselves.
NEED_DATABASE = {"createsuperuser", "changepassword", "shell", "dbshell", "dumpdata", "loaddata", "clearsessions"}


def overview() -> str:
    """Django's own list says nothing of a command, and hides ours among thirty that nobody here needs."""
    names = sorted(name for name, app in get_commands().items() if app == "diary" and name != "migrate")
    lines = [f"  {name:21}{load_command_class('diary', name).help}" for name in names]
    closing = "With no command, the site starts. COMMAND --help lists its options, and help --commands adds Django's."
    return "\n".join(["Commands:", *lines, "", closing])


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "diaryai.settings"
    arguments = sys.argv[1:] or ["start"]
    try:
        django.setup()
        if arguments in (["help"], ["--help"], ["-h"]):
            print(overview())
            return
        if arguments[0] in NEED_DATABASE:
            from diary.site.prepare import prepare_database

            prepare_database()
        execute_from_command_line([sys.argv[0], *arguments])
    except (ImproperlyConfigured, CommandError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
