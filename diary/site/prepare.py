"""Getting a new or older data folder ready for use."""

import sys
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock


def one_at_a_time() -> FileLock:
    """Commands that start together on a new site must not each prepare it."""
    return FileLock(Path(settings.DIARY_DATA_DIR) / "prepare.lock")


def prepare_database() -> None:
    with one_at_a_time():
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise CommandError(f"Cannot open the database: {error}") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def back_up_before_migrating() -> None:
    """Keep a copy of an SQLite database that already has tables."""
    if connection.vendor != "sqlite" or "diary_writer" not in connection.introspection.table_names():
        return
    from diary.archive.backup import write_backup

    path = Path(settings.DIARY_DATA_DIR) / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
    path.parent.mkdir(exist_ok=True)
    write_backup(path, photos=False)
    print(f"The database needs an upgrade. It was first backed up to {path}", file=sys.stderr)
