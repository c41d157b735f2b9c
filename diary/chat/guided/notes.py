"""Which of the writer's messages go into an entry."""

from django.utils.translation import gettext as _

from diary.chat.calls import Conversation
from diary.chat.guided import reading
from diary.chat.history import Exchange
from diary.models import Turn
from diary.site.threads import in_database

# Once the writer has asked for an entry, a message needs only a small chance of being about their life.
LIKELY, POSSIBLE = 0.5, 0.05
SHORT_ANSWER = 5  # words


async def gather(talk: Conversation, told: dict[str, float], *, asked: bool) -> str:
    """All since the last entry, from the first message that tells something. `told` is the kinds of the latest."""
    count = await in_database(_turns_since_entry, talk.turn, asked)
    exchanges = [*talk.earlier, talk.current]
    lines: list[str] = []
    for at in range(max(0, len(exchanges) - 1 - count), len(exchanges)):
        exchange, is_latest = exchanges[at], at == len(exchanges) - 1
        if is_button(exchange.text) or any(message["role"] == "tool" for message in exchange.transcript):
            continue
        if not lines:
            kinds = told if is_latest else await reading.kinds(talk.endpoint, exchange.text)
            if kinds["story"] + kinds["add"] < (POSSIBLE if asked else LIKELY) and (asked or not is_latest):
                continue
        lines.append(_with_question(exchange.text, exchanges[at - 1]) if lines else exchange.text)
    return "\n".join(lines)


def is_button(text: str) -> bool:
    return text == _("Write my diary")


def _turns_since_entry(turn: Turn, asked: bool) -> int:
    """The words of a trashed entry come back only when the writer asks."""
    before = Turn.objects.filter(chat=turn.chat_id, pk__lt=turn.pk)
    kept = {"revisions__diary__trashed_at": None} if asked else {}
    last = before.filter(revisions__isnull=False, **kept).order_by("-pk").values_list("pk", flat=True).first()
    return before.filter(pk__gt=last or 0).count()


def _with_question(text: str, before: Exchange) -> str:
    """A short answer means nothing without its question."""
    question = before.transcript[-1]["content"].rpartition(". ")[2].rpartition("! ")[2] if before.transcript else ""
    return f"({question}) {text}" if question.endswith("?") and len(text.split()) <= SHORT_ANSWER else text
