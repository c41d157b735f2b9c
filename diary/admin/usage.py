"""Token usage, for each turn and in total. No word of a chat is read."""

import datetime as dt
from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet, Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from diary.admin.lists import ReviewersList, reviewer_of
from diary.models import Turn

_NUMBERS = ("turns", "input", "output")


class Period(admin.SimpleListFilter):
    title = _("period")
    parameter_name = "days"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("1", _("Past 24 hours")), ("7", _("Past 7 days")), ("30", _("Past 30 days"))]

    def queryset(self, request: HttpRequest, turns: QuerySet[Turn]) -> QuerySet[Turn]:
        if (days := self.value()) and days in dict(self.lookup_choices):
            return turns.filter(started_at__gte=timezone.now() - dt.timedelta(days=int(days)))
        return turns


@admin.register(Turn)
class UsageAdmin(ReviewersList):
    title = _("Token usage")
    list_display = ("started_at", "who", "kind", "model", "state", "failure", "input_tokens", "output_tokens")
    list_filter = (Period, "state")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        reviewer = reviewer_of(request)
        turns = Turn.objects.all() if reviewer.is_superuser else Turn.objects.filter(writer=reviewer)
        shown = ("started_at", "writer__username", "chat", "model", "state", "failure", "input_tokens", "output_tokens")
        return turns.select_related("writer").only(*shown)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing: Any = super().get_changelist_instance(request)
        groups = listing.queryset.values("writer__username", "model").order_by("writer__username", "model")
        listing.sums = list(groups.annotate(turns=Count("pk"), input=Sum("input_tokens"), output=Sum("output_tokens")))
        listing.total = {name: sum(row[name] for row in listing.sums) for name in _NUMBERS}
        return listing

    @admin.display(description=_("writer"))
    def who(self, turn: Turn) -> str:
        return turn.writer.username

    @admin.display(description=_("source"))
    def kind(self, turn: Turn) -> str:
        return gettext("Chat") if turn.chat_id else gettext("Batch")
