"""Refreshes the Japanese catalogue from the source, and compiles it: `python -m tests.catalogue`."""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from django.core.management import call_command

ROOT = Path(__file__).parent.parent
PO = ROOT / "diary/locale/ja/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")


def refreshed():
    """The catalogue with the source's strings of today, and nothing that changes when code only moves."""
    with tempfile.TemporaryDirectory() as copy, contextlib.chdir(copy):  # makemessages litters where it works.
        for folder in ("diary", "diaryai", "templates"):
            shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__", "locale"))
        shutil.copytree(PO.parents[2], "locale")
        call_command("makemessages", locale=["ja"], no_location=True, no_obsolete=True, no_wrap=True, verbosity=0)
        text = Path("locale/ja/LC_MESSAGES/django.po").read_text("utf-8")
    return re.sub(r'(?m)^"POT-Creation-Date: .*\n', "", text)


def _gettext(*command, text):
    return subprocess.run([*command, "-"], input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def compiled(text):
    """Fails if a translation's placeholders are not those of its English."""
    return _gettext("msgfmt", "--check-format", "--output-file=-", text=text)


def unfinished(text):
    """The messages with no translation, or with one that gettext guessed."""
    found = (_gettext("msgattrib", kind, "--no-wrap", text=text) for kind in ("--untranslated", "--only-fuzzy"))
    return [message for each in found for message in each.decode().strip().split("\n\n")[1:]]


if __name__ == "__main__":
    catalogue = refreshed()
    PO.write_text(catalogue, "utf-8")
    MO.write_bytes(compiled(catalogue))
    if left := unfinished(catalogue):
        sys.exit("\n\n".join([*left, f"Translate these in {PO.relative_to(ROOT)}, then run this again."]))
