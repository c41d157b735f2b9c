"""The search index. Each database has its own kind, so it has no model: `diary.entries.search` owns these tables."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CREATE = {
    "sqlite": [
        "CREATE TABLE diary_search (id integer PRIMARY KEY, scope text NOT NULL, document text NOT NULL)",
        "CREATE VIRTUAL TABLE diary_search_terms"
        " USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)",
    ],
    "postgresql": [
        "CREATE TABLE diary_search"
        " (id bigint PRIMARY KEY, scope text NOT NULL, document text NOT NULL, terms tsvector NOT NULL)",
        "ALTER TABLE diary_search ALTER terms SET STORAGE EXTERNAL, ALTER document SET STORAGE MAIN",
        "CREATE INDEX diary_search_latest ON diary_search (scope, id)",
        # Every search reads through the pending list, so it is kept short.
        "CREATE INDEX diary_search_gin ON diary_search USING gin (terms) WITH (gin_pending_list_limit = 1024)",
    ],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute("DROP TABLE IF EXISTS diary_search_terms")
    editor.execute("DROP TABLE diary_search")


class Migration(migrations.Migration):
    dependencies = [("diary", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
