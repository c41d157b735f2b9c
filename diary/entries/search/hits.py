"""Finding and ranking entries."""

from math import log
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from diary.models import Diary, Writer

from . import index, text
from .index import Sql
from .query import Word, parse

# Ranking reads the latest hits and the latest title hits, this many of each. Any others follow, latest first.
POOL = 100
# A filter that leaves no more entries than this is quicker to read through than the index.
FEW = 500
_RANKED_LENGTH = 4000
_MAX_ROWS = 2**62


class _Search:
    """The SQL of one search. The index is never trusted alone: each hit must also pass the querysets' reading rule."""

    def __init__(self, author: Writer, words: list[Word], public: bool, among: QuerySet[Diary] | None = None) -> None:
        self.scope, self.words = text.scope(author.pk, public), words
        readable = Diary.objects.published().filter(author=author) if public else Diary.objects.owned_by(author)
        self.condition, self.params = index.contains(words)
        for diaries in (readable,) if among is None else (among, readable):
            one = diaries.order_by().filter(pk=RawSQL("hit.id / 2", [])).values("pk")[:1]
            sql, params = one.query.sql_with_params()
            self.condition += f" AND ({sql}) IS NOT NULL"
            self.params += params

    def select(self, columns: str, candidates: Sql) -> Sql:
        return (
            f"SELECT {columns} FROM ({candidates[0]}) candidate CROSS JOIN diary_search hit"
            f" WHERE hit.id = candidate.id AND {self.condition}",
            [*candidates[1], *self.params],
        )

    def _fetch(self, columns: str, candidates: Sql, count: int) -> list[Any]:
        sql, params = self.select(columns, candidates)
        return index.fetch(f"{sql} ORDER BY candidate.id DESC LIMIT %s", [*params, min(count, _MAX_ROWS)])

    def documents(self, candidates: Sql, count: int) -> dict[int, str]:
        return dict(self._fetch(f"hit.id / 2, substr(hit.document, 1, {_RANKED_LENGTH})", candidates, count))

    def pool(self) -> tuple[dict[int, str], bool]:
        """The documents to rank, and whether there may be more hits."""
        pool = self.documents(latest, POOL) if (latest := index.latest(self.scope)) else {}
        if len(pool) < POOL:
            pool = self.documents(index.candidates(self.scope, self.words), POOL)
        if len(pool) < POOL:
            return pool, False
        return pool | self.documents(index.candidates(self.scope, self.words, in_title=True), POOL), True

    def latest(self, count: int) -> list[int]:
        return [pk for (pk,) in self._fetch("hit.id / 2", index.candidates(self.scope, self.words), count)]


def _ranked(documents: dict[int, str], words: list[Word]) -> list[int]:
    """Title before tags before body; then more mentions, a whole word counting for more than its start; then latest."""
    sought = [
        (word.needles, [f" {form} " for form in word.inflections or word.tokens * word.is_prefix]) for word in words
    ]

    def score(pk: int) -> tuple[float, int]:
        total = 0.0
        for field, weight in zip(documents[pk].split("\n"), (100, 10, 1), strict=False):
            for needles, whole in sought:
                if mentions := sum(map(field.count, needles)):
                    is_whole = not whole or any(form in field for form in whole)
                    total += weight * (1 + log(min(mentions, 7)) / 2 + 2 * is_whole)
        return total, pk

    return sorted(documents, key=score, reverse=True)


def find(
    author: Writer,
    query: str,
    *,
    public: bool = False,
    among: QuerySet[Diary] | None = None,
    limit: int = 20,
    offset: int = 0,
) -> list[int]:
    """The keys of an author's matching entries, best first: their own view, or with `public` their blog's."""
    words, end = parse(query), offset + limit
    if not words:
        return []
    try:
        search = _Search(author, words, public, among)
    except EmptyResultSet:
        return []
    if among is not None and len(few := among.order_by().values_list("pk", flat=True)[: FEW + 1]) <= FEW:
        ids = [index.row_id(pk, public) for pk in few]
        listed = f"SELECT id FROM diary_search WHERE id IN ({index.placeholders(ids)})", ids
        return _ranked(search.documents(listed, FEW), words)[offset:end] if ids else []
    pool, has_more = search.pool()
    hits = _ranked(pool, words)
    if has_more and end > len(hits):
        hits += [pk for pk in search.latest(end) if pk not in pool]
    return hits[offset:end]


def matching(author: Writer, query: str, public: bool = False) -> RawSQL | list[int]:
    """The same entries as `find`, unranked, for `.filter(pk__in=...)`."""
    if not (words := parse(query)):
        return []
    search = _Search(author, words, public)
    return RawSQL(*search.select("hit.id / 2", index.candidates(search.scope, words)))
