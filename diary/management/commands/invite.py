from argparse import ArgumentParser
from typing import Any

from diary.accounts import invitations
from diary.management.base import SiteCommand


class Command(SiteCommand):
    help = f"Print a link that makes one account, within {invitations.LIFE.days} days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--reviewer", action="store_true", help="the account may review entries")
        parser.add_argument("--note", default="", help="who it is for, as the settings page lists it")

    def handle(self, *args: Any, note: str, reviewer: bool, **options: Any) -> None:
        self.stdout.write(invitations.invite(None, note=note[:100], reviewer=reviewer))
