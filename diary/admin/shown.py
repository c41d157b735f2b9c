"""An entry as one reviewer may know it: their own as it now is, and another's as it was submitted."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet
from django.urls import reverse

from diary.entries import markup, review
from diary.models import Diary, Review, Revision, Source, Turn, Writer

_MESSAGES = 20


@dataclass(frozen=True)
class Shown:
    diary: Diary
    reviewer: Writer

    @property
    def is_own(self) -> bool:
        return self.diary.author_id == self.reviewer.pk

    @property
    def revision(self) -> Revision:
        return self.diary.revision_for(self.reviewer)

    @property
    def ticket(self) -> str:
        return review.ticket(self.diary, self.reviewer)

    @property
    def url(self) -> str:
        return review_url(self.diary.pk)

    @property
    def state(self) -> Review:
        """`Diary.review` follows the author's later edits, of which others know nothing. See also `in_state`."""
        if self.is_own:
            return Review(self.diary.review)
        if self.diary.queued_at:
            return Review.PENDING
        return Review.APPROVED if self.diary.approved_id == self.diary.submitted_id else Review.REJECTED

    @property
    def older_is_live(self) -> bool:
        return self.diary.approved_id not in (None, self.revision.pk)

    @property
    def html(self) -> str:
        revision = self.revision
        return markup.render_marked(revision.body, revision.spans) if revision.marks else revision.html

    def said(self) -> list[str]:
        """What it was written from. Of another's words, only a prompt that was itself submitted."""
        turn = self.diary.turn
        if turn is None:
            return []
        if turn.chat_id is None:
            is_submitted = self.diary.source == Source.BATCH and turn.preset.get("submit")
            return [turn.text] if self.is_own or is_submitted else []
        if not self.is_own:
            return []
        earlier = Turn.objects.filter(chat=turn.chat_id, pk__lte=turn.pk).order_by("-pk")
        return list(earlier.values_list("text", flat=True)[:_MESSAGES])[::-1]


def review_url(key: int) -> str:
    return reverse("admin:diary_diary_change", args=[key])


def own_or_others(reviewer: Writer, own: Q, others: Q) -> Q:
    return (Q(author=reviewer) & own) | (~Q(author=reviewer) & others)


def revision_has(reviewer: Writer, field: str, value: Any) -> Q:
    """A condition on `Shown.revision`."""
    return own_or_others(reviewer, Q(**{f"current__{field}": value}), Q(**{f"submitted__{field}": value}))


def in_state(reviewer: Writer, state: str) -> Q:
    """A condition on `Shown.state`."""
    decided, is_live = Q(queued_at=None), Q(approved=F("submitted"))
    others: dict[str, Q] = {
        Review.PENDING: ~decided,
        Review.APPROVED: decided & is_live,
        Review.REJECTED: decided & (Q(approved=None) | ~is_live),
    }
    return own_or_others(reviewer, Q(review=state), others.get(state, Q(pk=None)))


def halves(diaries: QuerySet[Diary], reviewer: Writer) -> list[QuerySet[Diary]]:
    """The two sides of `reviewable_by`, which overlap. Each has an index, and the two together have none."""
    return [diaries.filter(author=reviewer), diaries.filter(submitted__isnull=False)]


def queue(reviewer: Writer) -> QuerySet[Diary]:
    return Diary.objects.reviewable_by(reviewer).filter(queued_at__isnull=False).order_by("queued_at", "pk")
