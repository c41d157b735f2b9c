"""Search in Japanese and English, on the database's own index."""

from collections.abc import Iterable
from typing import Any

from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from diary.entries.markup import plain_text
from diary.models import Diary, Revision

from . import index, text
from .hits import find, matching
from .snippets import highlight

__all__ = ["find", "highlight", "matching", "update"]


def _document(revision: Revision | None) -> str | None:
    """The body is searched as it reads, without Markdown's marks and addresses."""
    return text.document(revision.title, revision.tags, plain_text(revision.html)) if revision else None


def update(changes: Iterable[tuple[Diary, Revision | None, Revision | None]]) -> None:
    """Indexes each entry under what its author reads and what its blog shows. Call it in the write's transaction."""
    rows: dict[int, index.Row | None] = {}
    for diary, current, published in changes:
        own = _document(current)
        for public, document in ((False, own), (True, own if published is current else _document(published))):
            id = index.row_id(diary.pk, public)
            rows[id] = index.Row(id, text.scope(diary.author_id, public), document) if document else None
    index.replace(rows)


# Signals, so that an entry leaves no words behind however it is deleted, as when its author's account is.
@receiver(pre_delete, sender=Diary)
def _unindex(instance: Diary, **_: Any) -> None:
    update([(instance, None, None)])


@receiver(post_delete, sender=Diary)
def _purge(**_: Any) -> None:
    index.purge()
