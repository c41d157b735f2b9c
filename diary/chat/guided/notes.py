"""Which of the writer's messages go into an entry."""

from diary.chat.calls import Conversation
from diary.chat.guided import reading
from diary.chat.history import Exchange
from diary.chat.turns import is_button
from diary.models import Turn
from diary.site.threads import in_database

SHORT_ANSWER = 5  # words


async def gather(talk: Conversation, *, asked: bool) -> str:
    """What has been told since the last entry, from the first message with news on."""
    exchanges = [*talk.earlier, talk.current]
    unsaved = 1 + await in_database(_turns_since_entry, talk.turn, asked)
    lines: list[str] = []
    for at in range(len(exchanges))[-unsaved:]:
        text = exchanges[at].text
        if is_button(text):
            continue
        gist = await reading.gist(talk.endpoint, text)
        if lines and (gist.has_news or gist.kind == "chat"):  # A bare "yes" or a name can look like small talk.
            lines.append(_with_question(text, exchanges[at - 1]))
        elif gist.has_news:
            lines.append(text)
    return "\n".join(lines)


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
