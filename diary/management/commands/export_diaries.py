from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from diary.archive import schema
from diary.archive.exporting import Totals, export
from diary.archive.output import destination, replacing
from diary.management.base import WriterCommand


class Command(WriterCommand):
    help = "Export one writer's entries, revisions, photos and chats as a zip that opens as an Obsidian vault."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("out", metavar="OUT.zip", help="a file, or a folder to put a dated one in")

    def handle(self, *args: Any, **options: Any) -> None:
        writer, totals = self.find_writer(options), Totals()
        path = destination(options["out"], "export")
        with replacing(path, schema.FILE) as file:
            file.writelines(export(writer, totals))
        for photo in totals.missing_photos:
            self.stderr.write(_("The file of photo %(id)s is missing.") % {"id": photo})
        self.stderr.write(_("Entries: %(entries)d. Photos: %(photos)d. Chats: %(chats)d.") % vars(totals))
        self.stdout.write(str(path))
