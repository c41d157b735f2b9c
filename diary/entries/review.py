"""The reviewer's side of sharing. A decision is about what the reviewer saw, which a ticket names."""

from django.utils.translation import gettext as _

from diary.entries import sharing, state
from diary.entries.content import storable
from diary.limits import Conflict
from diary.models import Diary, Review, Revision, Verdict, Visibility, Writer


def ticket(diary: Diary, reviewer: Writer) -> str:
    """Goes into the page beside the entry, and comes back with the decision."""
    return f"{diary.revision_for(reviewer).number}:{diary.visibility}"


def approve(diary: Diary, reviewer: Writer, seen: str, note: str = "") -> None:
    """Show readers the revision that was seen. A private entry is only marked as checked."""
    with state.changing(diary):
        revision = _seen_revision(diary, reviewer, seen)
        if diary.visibility != Visibility.PRIVATE:
            diary.approved = revision
            if diary.submitted is None or diary.submitted.number <= revision.number:
                diary.submitted, diary.queued_at = revision, None
        if revision == diary.current:
            diary.review = Review.APPROVED
        diary.review_note = storable(note)
        sharing.record(diary, revision, reviewer, Verdict.APPROVED, diary.review_note)


def reject(diary: Diary, reviewer: Writer, seen: str, note: str = "") -> None:
    """Turn down the revision that was seen. An older approved one stays live; this very one does not."""
    with state.changing(diary):
        revision = _seen_revision(diary, reviewer, seen)
        if revision == diary.approved:
            diary.approved = None
        if diary.submitted is None or diary.submitted.number <= revision.number:  # Else a newer one still waits.
            diary.review, diary.queued_at = Review.REJECTED, None
        diary.review_note = storable(note)
        sharing.record(diary, revision, reviewer, Verdict.REJECTED, diary.review_note)


def take_down(diary: Diary, reviewer: Writer, note: str = "") -> None:
    """Take the entry from readers, whichever revision they see."""
    with state.changing(diary):
        _check_reviewable(diary, reviewer)
        revision = diary.approved or diary.revision_for(reviewer)
        diary.approved = diary.queued_at = None
        diary.review, diary.review_note = Review.REJECTED, storable(note)
        sharing.record(diary, revision, reviewer, Verdict.TAKEN_DOWN, diary.review_note)


def _check_reviewable(diary: Diary, reviewer: Writer) -> None:
    if not Diary.objects.reviewable_by(reviewer).filter(pk=diary.pk).exists():
        raise Conflict(_("The author has withdrawn this entry."))


def _seen_revision(diary: Diary, reviewer: Writer, seen: str) -> Revision:
    _check_reviewable(diary, reviewer)
    number, _colon, visibility = seen.partition(":")
    offered = diary.revisions.all() if diary.author_id == reviewer.pk else diary.revisions.filter(was_submitted=True)
    revision = offered.filter(number=number).first() if number.isdecimal() and len(number) < 10 else None
    if not revision or visibility != diary.visibility or (diary.approved and diary.approved.number > revision.number):
        raise Conflict(_("This entry has changed since you opened it. Look at the newer text, then try again."))
    return revision
