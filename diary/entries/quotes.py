"""Where a chat holds an entry's words with no tool call to show for it: the telling, and any later reply."""

from collections.abc import Sequence

from django.db.models import Min, Q

from diary.models import Diary, Revision, State, Turn


def link_later_replies(diaries: Sequence[Diary], *, running: bool = False) -> None:
    """Before hiding or erasing. A turn that saved another entry is left alone, so that the chat can go on with it."""
    Mention = Turn.entries.through
    in_chats = Mention.objects.filter(diary__in=diaries, turn__chat__isnull=False)
    spoke = Q(state=State.DONE) | (~Q(transcript=[]) & ~Q(state=State.RUNNING))
    if running:  # It was shown the entry as it began.
        spoke |= Q(state=State.RUNNING)
    links = [
        Mention(turn_id=turn.pk, diary_id=diary)
        for diary, chat, first in in_chats.values_list("diary", "turn__chat").annotate(Min("turn"))
        for turn in Turn.objects.filter(spoke, chat=chat, pk__gt=first, revisions=None).only("pk")
    ]
    Mention.objects.bulk_create(links, ignore_conflicts=True)


def told_into_hidden(newest_first: list[int], among: Sequence[Diary] | None = None) -> set[int]:
    """Of a chat's turns, those that wrote to a hidden entry, or led up to one since the previous entry."""
    saves = Revision.objects.filter(turn__in=newest_first)
    hidden = saves.filter(Q() if among is None else Q(diary__in=among), diary__hidden_from_model=True)
    into_hidden = set(hidden.values_list("turn", flat=True))
    into_any = set(saves.filter(diary__trashed_at=None).values_list("turn", flat=True))
    told, hiding = set(), False
    for turn in newest_first:
        if hiding := turn in into_hidden or (hiding and turn not in into_any):
            told.add(turn)
    return told


def keep_withheld(erased: Sequence[Diary]) -> None:
    """Before erasing. Without its revisions, nothing else would show which messages a hidden entry was told in."""
    saves = Revision.objects.filter(diary__in=erased, diary__hidden_from_model=True, turn__chat__isnull=False)
    for chat in set(saves.values_list("turn__chat", flat=True)):
        turns = list(Turn.objects.filter(chat=chat).order_by("-pk").values_list("pk", flat=True))
        Turn.objects.filter(pk__in=told_into_hidden(turns, erased)).update(withheld=True)
