from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils.translation import gettext as _

from diary.archive.restore import restore
from diary.limits import Refused
from diary.site.prepare import prepare_database
from diary.terminal import harmless


class Command(BaseCommand):
    """Not a SiteCommand: the database that it replaces may be missing, or past opening."""

    help = "Replace the whole site with a backup. Stop the site first."
    requires_system_checks: Any = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--force", action="store_true", help="replace the diary that is here; it is moved aside")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            replaced = restore(options["file"], overwrite=options["force"])
        except (Refused, OSError) as error:
            raise CommandError(harmless(str(error))) from error
        prepare_database()
        self.stdout.write(_("The backup is restored."))
        if replaced:
            self.stdout.write(_("The data that it replaced is in %(folder)s") % {"folder": replaced})
