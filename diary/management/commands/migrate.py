from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from diary.site.prepare import back_up_before_migrating


class Command(migrate.Command):
    """Django's own, after a backup, and with the cache's table."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["plan"] or options["check_unapplied"]:
            super().handle(*args, **options)
            return
        executor = MigrationExecutor(connection)
        if options["migration_name"] or executor.migration_plan(executor.loader.graph.leaf_nodes()):
            back_up_before_migrating()
        call_command("createcachetable")
        super().handle(*args, **options)
