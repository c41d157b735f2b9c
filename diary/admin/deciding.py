"""Approving, rejecting and taking down: on an entry's own page, and for many at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin import helpers
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import normalize_newlines
from django.utils.translation import gettext, ngettext_lazy
from django.utils.translation import gettext_lazy as _

from diary.admin import shown
from diary.admin.decision import readable_decisions
from diary.admin.lists import reviewer_of
from diary.admin.shown import Shown
from diary.entries import diff, review
from diary.limits import Refused, check_length
from diary.models import GENERATED, Diary, Review, Visibility, Writer
from diary.templatetags.entries import heading

NOTE = 2000
AT_ONCE = 250  # Each takes two fields of a form, and Django accepts 1,000.
_HISTORY = 20


@dataclass(frozen=True)
class Action:
    label: Any
    done: Any
    apply: Callable[[Diary, Writer, str, str], None]
    open_to: Callable[[Writer], Q]  # The entries on which it would change something.


ACTIONS = {
    "approve": Action(
        _("Approve"),
        ngettext_lazy("%(count)s entry was approved.", "%(count)s entries were approved.", "count"),
        review.approve,
        lambda reviewer: shown.in_state(reviewer, Review.PENDING) | shown.in_state(reviewer, Review.REJECTED),
    ),
    "reject": Action(
        _("Reject"),
        ngettext_lazy("%(count)s entry was rejected.", "%(count)s entries were rejected.", "count"),
        review.reject,
        lambda reviewer: shown.in_state(reviewer, Review.PENDING) | shown.in_state(reviewer, Review.APPROVED),
    ),
    "take_down": Action(
        _("Take down"),
        ngettext_lazy("%(count)s entry was taken down.", "%(count)s entries were taken down.", "count"),
        lambda diary, reviewer, seen, note: review.take_down(diary, reviewer, note),
        lambda reviewer: Q(approved__isnull=False),
    ),
}


class ActionForm(helpers.ActionForm):
    note = forms.CharField(label=_("Note for the author"), required=False, widget=forms.TextInput({"maxlength": NOTE}))


def _note(request: HttpRequest) -> str:
    note = normalize_newlines(request.POST.get("note", "")).strip()
    check_length(gettext("The note"), note, NOTE)
    return note


def _context(request: HttpRequest, **more: Any) -> dict[str, Any]:
    return {**admin.site.each_context(request), "note": request.POST.get("note", ""), "longest_note": NOTE, **more}


def _following(diary: Diary, reviewer: Writer) -> int | None:
    """The next in the queue, which goes round. After a private entry of one's own, the next that is unchecked."""
    waiting = shown.queue(reviewer).exclude(pk=diary.pk)
    choices = [waiting]
    if diary.queued_at:
        later = Q(queued_at__gt=diary.queued_at) | Q(queued_at=diary.queued_at, pk__gt=diary.pk)
        choices.insert(0, waiting.filter(later))
    elif diary.visibility == Visibility.PRIVATE and diary.generated:
        unchecked = Diary.objects.owned_by(reviewer).filter(source__in=GENERATED, review=Review.PENDING)
        choices.insert(0, unchecked.filter(pk__lt=diary.pk).order_by("-pk"))
    return next(filter(None, (each.values_list("pk", flat=True).first() for each in choices)), None)


def _go_to(request: HttpRequest, key: int | None) -> HttpResponse:
    if key:
        return redirect(shown.review_url(key))
    messages.info(request, gettext("Nothing more is waiting for review."))
    return redirect("admin:diary_diary_changelist")


def start(request: HttpRequest) -> HttpResponse:
    return _go_to(request, shown.queue(reviewer_of(request)).values_list("pk", flat=True).first())


def page(request: HttpRequest, object_id: int) -> HttpResponse:
    reviewer, status = reviewer_of(request), 200
    diary = Diary.objects.reviewable_by(reviewer).filter(pk=object_id).first()
    if diary is None:
        if request.method != "POST":
            raise Http404
        messages.error(request, gettext("The author has withdrawn this entry."))
        return start(request)
    following = _following(diary, reviewer)
    if action := ACTIONS.get(request.POST.get("action", "")):
        try:
            action.apply(diary, reviewer, request.POST.get("ticket", ""), _note(request))
        except Refused as refusal:
            if not Diary.objects.reviewable_by(reviewer).filter(pk=diary.pk).exists():
                return page(request, object_id)
            messages.error(request, str(refusal))
            status = refusal.status
        else:
            messages.success(request, action.done % {"count": 1})
            return _go_to(request, following)
    entry = Shown(diary, reviewer)
    context = _context(
        request,
        title=gettext("Review"),
        entry=entry,
        changes=diff.changes(diary.approved, entry.revision) if diary.approved and entry.older_is_live else None,
        decisions=readable_decisions(reviewer)
        .filter(diary=diary)
        .select_related("reviewer")
        .order_by("-pk")[:_HISTORY],
        following=following and shown.review_url(following),
    )
    return render(request, "admin/diary/diary/review.html", context, status=status)


def decide_many(request: HttpRequest, name: str, diaries: QuerySet[Diary]) -> HttpResponse | None:
    """Entries that came without a ticket have not been seen, so they are shown first."""
    reviewer, action = reviewer_of(request), ACTIONS[name]
    is_all = forms.BooleanField(required=False).clean(request.POST.get("select_across"))
    chosen = list((diaries.filter(action.open_to(reviewer)) if is_all else diaries)[: AT_ONCE + 1])
    tickets = [request.POST.get(f"ticket-{diary.pk}", "") for diary in chosen]
    if not chosen:
        messages.warning(request, gettext("None of those entries is left to change."))
        return None
    if is_all or len(chosen) > AT_ONCE or (name != "take_down" and not all(tickets)):
        whole = diaries.defer(None).filter(pk__in=[diary.pk for diary in chosen[:AT_ONCE]])
        entries = [Shown(diary, reviewer) for diary in whole]
        context = _context(request, title=action.label, action=name, entries=entries, has_more=len(chosen) > AT_ONCE)
        return render(request, "admin/diary/diary/confirm.html", context)
    try:
        note = _note(request)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return None
    done = 0
    for diary, ticket in zip(chosen, tickets, strict=True):
        title = heading(diary.revision_for(reviewer))
        try:
            action.apply(diary, reviewer, ticket, note)
            done += 1
        except Refused as refusal:
            messages.warning(request, f"{title}: {refusal}")
    if done:
        messages.success(request, action.done % {"count": done})
    return None
