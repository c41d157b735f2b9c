"""A copy of a whole one-machine site, taken while it runs. It works on any schema, so it can precede a migration."""

import json
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from diary.archive.output import replacing
from diary.limits import Refused
from diary.models import Photo

MANIFEST = "backup.json"
FORMAT = "diaryai-backup"
VERSION = 1
DATABASE = "diary.sqlite3"
SETTINGS_FILES = ("secret_key", ".env")


def database_path() -> Path:
    if connection.vendor != "sqlite":
        raise Refused(
            _("This site uses PostgreSQL. Back it up with pg_dump, and its photos with their storage's tools.")
        )
    return Path(connection.settings_dict["NAME"])


def write_backup(path: Path, *, photos: bool = True) -> list[str]:
    """Returns the photos that the database names, but whose files had been lost before."""
    database, folder = database_path(), Path(settings.DIARY_DATA_DIR)
    with (
        replacing(path, MANIFEST) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        tempfile.TemporaryDirectory(prefix=".backup-", dir=folder) as scratch,
    ):
        snapshot = Path(scratch, DATABASE)
        copied: set[str] = set()
        while True:
            _snapshot(database, snapshot)
            missing = _copy_photos(archive, _photo_ids(snapshot) - copied, copied) if photos else set()
            # A photo that was erased while we copied is missing from this snapshot, but from no later one.
            if not missing or missing <= _photo_ids(database):
                break
        archive.write(snapshot, DATABASE)
        for name in SETTINGS_FILES:
            if (folder / name).is_file():
                archive.write(folder / name, name)
        manifest = {"format": FORMAT, "version": VERSION, "made_at": timezone.now().isoformat(), "photos": photos}
        archive.writestr(MANIFEST, json.dumps(manifest))
    return sorted(missing)


def _snapshot(database: Path, target: Path) -> None:
    """One step, so one moment. In WAL mode it holds up no writer."""
    try:
        with closing(sqlite3.connect(database, timeout=30)) as live, closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
    except sqlite3.Error as error:
        raise Refused(_("Cannot copy the database: %(reason)s") % {"reason": error}) from error


def _photo_ids(database: Path) -> set[str]:
    with closing(sqlite3.connect(database, timeout=30)) as opened:
        return {photo for (photo,) in opened.execute("SELECT id FROM diary_photo")}


def _copy_photos(archive: zipfile.ZipFile, wanted: set[str], copied: set[str]) -> set[str]:
    for photo in sorted(wanted):
        name = Photo(id=photo).storage_name
        try:
            with default_storage.open(name) as file:
                archive.writestr(f"photos/{name}", file.read(), zipfile.ZIP_STORED)
        except FileNotFoundError:
            continue
        copied.add(photo)
    return wanted - copied
