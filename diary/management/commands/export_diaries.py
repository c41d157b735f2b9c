from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from diary.archive.exporting import Totals, export
from diary.archive.output import replacing
from diary.management.base import WriterCommand


class Command(WriterCommand):
    help = "Export one writer's entries, revisions, photos and chats as a zip that opens as an Obsidian vault."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("out", metavar="OUT.zip", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        writer, totals = self.find_writer(options), Totals()
        with replacing(options["out"]) as file:
            file.writelines(export(writer, totals))
        for photo in totals.missing_photos:
            self.stderr.write(_("The file of photo %(id)s is missing.") % {"id": photo})
        self.stderr.write(_("Entries: %(entries)d. Photos: %(photos)d. Chats: %(chats)d.") % vars(totals))
        self.stdout.write(str(options["out"]))
