from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from diary.archive.backup import write_backup
from diary.archive.output import destination
from diary.management.base import SiteCommand


class Command(SiteCommand):
    help = "Back up the whole site into one file. The site can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="a file, or a folder to put a dated one in")

    def handle(self, *args: Any, **options: Any) -> None:
        path = destination(options["out"], "backup")
        for photo in write_backup(path):
            self.stderr.write(_("The file of photo %(id)s is missing.") % {"id": photo})
        self.stdout.write(str(path))
