"""The author's side of sharing. Only a person's action reaches these functions."""

import secrets

from django.utils import timezone

from diary.entries import state
from diary.models import Decision, Diary, Review, Revision, Verdict, Visibility, Writer


def set_visibility(diary: Diary, visibility: Visibility, *, for_review: bool = False) -> None:
    """Share the current revision, or go private. `for_review` leaves it pending even if the author may review."""
    with state.changing(diary):
        if visibility == Visibility.PRIVATE:
            if diary.visibility != Visibility.PRIVATE:
                withdraw(diary)
            return
        if visibility != diary.visibility:
            if diary.visibility == Visibility.LINK:  # An approval for a few is none for everyone.
                withdraw(diary)
            diary.visibility = visibility
            diary.share_token = secrets.token_urlsafe(24) if visibility == Visibility.LINK else None
        offer_current(diary, for_review=for_review)


def offer_current(diary: Diary, *, for_review: bool = False) -> None:
    """Inside `state.changing`: the author stands behind the current revision."""
    approves = diary.author.may_review and not for_review
    if diary.visibility == Visibility.PRIVATE:
        if approves:
            diary.review = Review.APPROVED
        return
    if diary.approved_id == diary.current_id:
        return
    Revision.objects.filter(pk=diary.latest.pk).update(was_submitted=True)
    diary.submitted = diary.current
    diary.review_note = ""
    if approves:
        diary.approved, diary.review, diary.queued_at = diary.current, Review.APPROVED, None
        record(diary, diary.latest, diary.author, Verdict.APPROVED)
    else:
        diary.review, diary.queued_at = Review.PENDING, diary.queued_at or timezone.now()


def withdraw(diary: Diary) -> None:
    """Inside `state.changing`: take the entry from readers and reviewers alike."""
    diary.revisions.filter(was_submitted=True).update(was_submitted=False)
    diary.visibility = Visibility.PRIVATE
    diary.submitted = diary.approved = diary.share_token = diary.queued_at = None
    diary.review, diary.review_note = Review.PENDING, ""


def record(diary: Diary, revision: Revision, reviewer: Writer, verdict: Verdict, note: str = "") -> None:
    Decision.objects.create(
        diary=diary,
        revision_number=revision.number,
        visibility=diary.visibility,
        reviewer=reviewer,
        verdict=verdict,
        note=note,
    )
