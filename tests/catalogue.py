"""Refreshes the Japanese catalogue from the source, and compiles every language: `python -m tests.catalogue`."""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from django.core.management import call_command

ROOT = Path(__file__).parent.parent
LOCALE = ROOT / "diary/locale"
FOLDERS = sorted(LOCALE.glob("*/LC_MESSAGES"))
PO = LOCALE / "ja/LC_MESSAGES/django.po"


def refreshed():
    """The catalogue with the source's strings of today, and nothing that changes when code only moves."""
    with tempfile.TemporaryDirectory() as copy, contextlib.chdir(copy):  # makemessages litters where it works.
        for folder in ("diary", "diaryai", "templates"):
            shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__", "locale"))
        shutil.copytree(LOCALE, "locale")
        call_command("makemessages", locale=["ja"], no_location=True, no_obsolete=True, no_wrap=True, verbosity=0)
        text = Path("locale/ja/LC_MESSAGES/django.po").read_text("utf-8")
    return re.sub(r'(?m)^"POT-Creation-Date: .*\n', "", text)


def _gettext(*command, given=b""):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def compiled(folder):
    """A language's files as one. Fails if a translation's placeholders are not those of its English."""
    joined = _gettext("msgcat", "--use-first", *sorted(folder.glob("*.po")))
    return _gettext("msgfmt", "--check-format", "--output-file=-", "-", given=joined)


def unfinished(text):
    """The messages with no translation, or with one that gettext guessed."""
    kinds = ("--untranslated", "--only-fuzzy")
    found = (_gettext("msgattrib", kind, "--no-wrap", "-", given=text.encode()) for kind in kinds)
    return [message for each in found for message in each.decode().strip().split("\n\n")[1:]]


if __name__ == "__main__":
    catalogue = refreshed()
    PO.write_text(catalogue, "utf-8")
    for language in FOLDERS:
        (language / "django.mo").write_bytes(compiled(language))
    if left := unfinished(catalogue):
        sys.exit("\n\n".join([*left, f"Translate these in {PO.relative_to(ROOT)}, then run this again."]))
