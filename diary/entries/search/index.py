"""The index, in each database's SQL.

`diary_search` holds one document for an entry's author and one for its blog. FTS5 or GIN narrows a search to
candidates, and a substring test on the document then decides, which is why both databases give the same hits.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection

from . import text
from .query import Word

Sql = tuple[str, list[Any]]

_MAX_GROUPS = 32  # More terms than this narrow nothing further.
_BATCH = 500


class Row(NamedTuple):
    id: int
    scope: str
    document: str

    @property
    def terms(self) -> str:
        return text.index_terms(self.scope, self.document)


def row_id(diary: int, public: bool) -> int:
    return diary * 2 + public


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def placeholders(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))


def fetch(sql: str, params: Sequence[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def replace(rows: dict[int, Row | None]) -> None:
    """Stores each row, or removes it for None. FTS5 is quickest when ids ascend."""
    ids = sorted(rows)
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        found = fetch(f"SELECT id, scope, document FROM diary_search WHERE id IN ({placeholders(batch)})", batch)
        stored = {row[0]: Row(*row) for row in found}
        changed = [id for id in batch if rows[id] != stored.get(id)]
        if old := [stored[id] for id in changed if id in stored]:
            _remove(old)
        if new := [row for id in changed if (row := rows[id])]:
            _add(new)


def _remove(rows: list[Row]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM diary_search WHERE id IN ({placeholders(rows)})", [row.id for row in rows])
        if _is_sqlite():
            cursor.executemany(
                "INSERT INTO diary_search_terms (diary_search_terms, rowid, terms) VALUES ('delete', %s, %s)",
                [(row.id, row.terms) for row in rows],
            )


def _add(rows: list[Row]) -> None:
    with connection.cursor() as cursor:
        if _is_sqlite():
            cursor.executemany("INSERT INTO diary_search VALUES (%s, %s, %s)", rows)
            cursor.executemany(
                "INSERT INTO diary_search_terms (rowid, terms) VALUES (%s, %s)", [(row.id, row.terms) for row in rows]
            )
        else:
            cursor.executemany(
                "INSERT INTO diary_search VALUES (%s, %s, %s, array_to_tsvector(string_to_array(%s, ' ')))",
                [(*row, row.terms) for row in rows],
            )


def purge() -> None:
    """FTS5 only marks a removed row's terms, until its segments merge. With nothing to merge this is instant."""
    if _is_sqlite():
        fetch("INSERT INTO diary_search_terms (diary_search_terms) VALUES ('optimize')", [])


def candidates(scope: str, words: list[Word], *, in_title: bool = False) -> Sql:
    """Selects the ids of the rows that may have every word."""
    both, either, quote, star = (" AND ", " OR ", '"', "*") if _is_sqlite() else (" & ", " | ", "'", ":*")
    start = quote + (text.IN_TITLE if in_title else "")
    groups = [group for word in words for group in word.terms][:_MAX_GROUPS]
    wanted = both.join(
        f"({either.join(start + term + quote + star * is_prefix for term, is_prefix in group)})" for group in groups
    )
    query = f"{scope}{both}(({wanted}){either}{text.UNINDEXED})"
    if _is_sqlite():
        return "SELECT rowid AS id FROM diary_search_terms WHERE diary_search_terms MATCH %s", [query]
    # The subselect and the sum keep the planner on the index: a wrong guess that a word is common costs a full scan.
    return "SELECT id + 0 AS id FROM diary_search WHERE terms @@ (SELECT %s::tsquery) ORDER BY 1 DESC OFFSET 0", [query]


def latest(scope: str) -> Sql | None:
    """Candidates that are worth trying first. GIN finds all of a common word's rows before it gives one."""
    if _is_sqlite():
        return None
    return "SELECT id FROM diary_search WHERE scope = %s ORDER BY id DESC LIMIT 1000", [scope]


def contains(words: list[Word]) -> Sql:
    """The condition that the row `hit` has every word."""
    test = f"{'instr' if _is_sqlite() else 'strpos'}(hit.document, %s) > 0"
    sql = " AND ".join(f"({' OR '.join([test] * len(word.needles))})" for word in words)
    return sql, [needle for word in words for needle in word.needles]
