"""Put a backup in place. It is unpacked and checked first, and what it replaces is moved aside, never deleted."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from diary.archive import backup, schema
from diary.archive.source import READ_ERRORS
from diary.limits import Refused
from diary.site import process
from diary.site.prepare import one_at_a_time

_PHOTO = re.compile(r"photos/[a-z0-9]{1,2}/[a-z0-9]+\.jpg")


def restore(path: Path, *, overwrite: bool = False) -> Path | None:
    """Returns the folder that holds the data which was replaced, if there was any."""
    database, folder = backup.database_path(), Path(settings.DIARY_DATA_DIR)
    connection.close()
    # Every command takes this lock before it opens the database, so none can start meanwhile.
    with one_at_a_time(), tempfile.TemporaryDirectory(prefix=".restore-", dir=folder) as scratch:
        if process.any_other_alive() or _in_use(database):
            raise Refused(_("DiaryAI is running on this data folder. Stop it, then restore."))
        if not overwrite and _holds_data(database):
            raise Refused(_("%(folder)s already holds a diary. Add --force to replace it.") % {"folder": folder})
        staged = Path(scratch)
        with_photos = _unpack(path, staged)
        _verify(staged / backup.DATABASE)
        return _swap(staged, folder, database, with_photos)


def _in_use(database: Path) -> bool:
    """In WAL mode, even an idle connection keeps others from locking the whole file."""
    if not database.exists() or not database.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(database, timeout=0.2)) as opened:
            opened.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False


def _holds_data(database: Path) -> bool:
    """The owner's account that the first command makes is no data until someone has claimed or used it."""
    if not database.exists() or not database.stat().st_size:
        return False
    tables = ["diary_diary", "diary_turn", "diary_photo", "diary_apitoken", "diary_writer WHERE password NOT LIKE '!%'"]
    try:
        with closing(sqlite3.connect(database)) as opened:
            return any(opened.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)
    except sqlite3.Error:
        return True


def _unpack(path: Path, staged: Path) -> bool:
    """Reading checks each file against its checksum. Returns whether the backup covers photos."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if schema.FILE in names:
                raise Refused(_("This is an export, not a backup. Bring it in with import_diaries."))
            manifest = json.loads(archive.read(backup.MANIFEST))
            if manifest["format"] != backup.FORMAT or backup.DATABASE not in names:
                raise _not_a_backup()
            if manifest["version"] != backup.VERSION:
                raise _too_new()
            wanted = [
                name for name in names if name in (backup.DATABASE, *backup.SETTINGS_FILES) or _PHOTO.fullmatch(name)
            ]
            if sum(archive.getinfo(name).file_size for name in wanted) > shutil.disk_usage(staged).free:
                raise Refused(_("There is not enough free space on the disk."))
            for name in wanted:
                (staged / name).parent.mkdir(0o700, parents=True, exist_ok=True)
                with archive.open(name) as source, (staged / name).open("wb") as target:
                    (staged / name).chmod(0o600)
                    shutil.copyfileobj(source, target)
                    target.flush()
                    os.fsync(target.fileno())
            return bool(manifest["photos"])
    except Refused:
        raise
    except OSError as error:
        raise Refused(f"{error.filename or path}: {error.strerror}") from error
    except (*READ_ERRORS, KeyError, TypeError, ValueError) as error:
        raise _not_a_backup() from error


def _verify(database: Path) -> None:
    try:
        with closing(sqlite3.connect(database)) as opened:
            sound = opened.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            applied = set(opened.execute("SELECT app, name FROM django_migrations WHERE app = 'diary'"))
    except sqlite3.Error as error:
        raise _not_a_backup() from error
    if not sound or not applied:
        raise _not_a_backup()
    known = MigrationLoader(None).disk_migrations
    if applied.difference(known, *(migration.replaces for migration in known.values())):
        raise _too_new()


def _swap(staged: Path, folder: Path, database: Path, with_photos: bool) -> Path | None:
    (folder / "backups").mkdir(0o700, exist_ok=True)
    aside = Path(tempfile.mkdtemp(prefix=f"replaced-{timezone.now():%Y%m%d-%H%M%S}-", dir=folder / "backups"))
    had_data, photos = _holds_data(database), Path(settings.MEDIA_ROOT)
    old = [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]
    new = []
    if (staged / "secret_key").exists():
        old.append(folder / "secret_key")
        new.append((staged / "secret_key", folder / "secret_key"))
    if (staged / ".env").exists() and not (folder / ".env").exists():  # this machine's own settings win
        new.append((staged / ".env", folder / ".env"))
    moves = [(path, aside / path.name) for path in old if path.exists()]
    if with_photos:  # folder by folder, as `photos` itself may be a link or a mount
        photos.mkdir(0o700, exist_ok=True)
        (aside / "photos").mkdir(0o700)
        moves += [(path, aside / "photos" / path.name) for path in photos.glob("??")]
        new += [(path, photos / path.name) for path in staged.glob("photos/*")]
    # The database goes out first and comes in last, so that it is never there with the other one's photos.
    moves += [*new, (staged / backup.DATABASE, database)]

    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            shutil.move(source, target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            shutil.move(target, source)
        raise
    if had_data or any(aside.glob("photos/*")):
        return aside
    shutil.rmtree(aside)
    return None


def _not_a_backup() -> Refused:
    return Refused(_("The file is damaged, or is not a DiaryAI backup. Nothing was changed."))


def _too_new() -> Refused:
    return Refused(_("The backup was made by a newer DiaryAI. Upgrade first. Nothing was changed."))
