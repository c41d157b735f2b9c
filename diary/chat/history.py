"""What the model is shown of the chat so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import orjson
from django.db.models import Q

from diary.entries import quotes
from diary.llm.types import Call, Message
from diary.models import Diary, Turn
from diary.tools.base import failed

MOST_TURNS = 100
NOT_RUN = orjson.dumps(failed("The turn was stopped before this ran.")).decode()


@dataclass
class Exchange:
    """A turn as the model may see it."""

    text: str
    transcript: list[Message] = field(default_factory=list)
    photo_ids: Sequence[str] = ()

    def messages(self) -> list[Message]:
        """With exactly one result for each call, however the turn ended."""
        text = self.text + (
            f"\n(Photos attached: {len(self.photo_ids)}. They go in by themselves.)" * bool(self.photo_ids)
        )
        unanswered = [{"role": "tool", "call_id": call.id, "content": NOT_RUN} for call in pending(self.transcript)]
        return [{"role": "user", "content": text}, *self.transcript, *unanswered]

    @cached_property
    def tokens(self) -> int:
        """A token for three bytes: right for Japanese, and a little cautious for English."""
        return len(orjson.dumps(self.messages())) // 3


def load(turn: Turn, *, may_recall: bool) -> list[Exchange]:
    """The turns before this one, oldest first, without the entries that the model may no longer see."""
    before = Turn.objects.filter(chat=turn.chat_id, pk__lt=turn.pk, withheld=False)
    rows = list(before.order_by("-pk").values_list("pk", "text", "transcript", "photo_ids")[:MOST_TURNS])
    hidden, trashed = _withheld([row[0] for row in rows])
    told = quotes.told_into_hidden([row[0] for row in rows]) if hidden else set()
    exchanges = []
    for pk, text, transcript, photo_ids in reversed(rows):
        if pk in told:
            continue  # The writer's message is the entry in other words.
        read_past = any(message.get("read") for message in transcript)
        # After the trash their words stay, so that they can ask for the entry again.
        withheld = pk in hidden or pk in trashed or (read_past and not may_recall)
        exchanges.append(Exchange(text, [] if withheld else transcript, photo_ids))
    return exchanges


def _withheld(turns: list[int]) -> tuple[set[int], set[int]]:
    """Those that mention a hidden entry, and those that mention a trashed one."""
    if not turns:
        return set(), set()
    closed = Diary.objects.filter(Q(hidden_from_model=True) | Q(trashed_at__isnull=False), mentioned_in__in=turns)
    rows = list(closed.values_list("mentioned_in", "hidden_from_model"))
    return {turn for turn, hidden in rows if hidden}, {turn for turn, hidden in rows if not hidden}


def mentions_withheld(turn: Turn) -> bool:
    return any(_withheld([turn.pk]))


def window(earlier: Sequence[Exchange], current: Exchange, tokens: int) -> list[Exchange]:
    """The latest whole turns that fit beside the current one, which is never cut."""
    left = tokens - current.tokens
    start = len(earlier)
    while start and (left := left - earlier[start - 1].tokens) >= 0:
        start -= 1
    return list(earlier[start:])


def calls_of(message: Message) -> list[Call]:
    return [Call(call["id"], call["name"], call["arguments"]) for call in message.get("calls") or ()]


def pending(transcript: Sequence[Message]) -> list[Call]:
    """The calls of the latest answer that have no result yet."""
    for answered, message in enumerate(reversed(transcript)):
        if message["role"] == "assistant":
            return calls_of(message)[answered:]
    return []


def results(transcript: Sequence[Message]) -> Iterator[tuple[int, Call, Message]]:
    """Each answered call: its round, the call and its result. Paired by order, since providers reuse ids."""
    round_number, calls = 0, iter(list[Call]())
    for message in transcript:
        if message["role"] == "assistant":
            round_number, calls = round_number + 1, iter(calls_of(message))
        else:
            yield round_number, next(calls), message


def worth_keeping(transcript: Sequence[Message]) -> list[Message]:
    """What Retry goes on from: up to the last round that did something. Later ones would only be copied."""
    done = max((number for number, _call, result in results(transcript) if result_of(result)["success"]), default=0)
    rounds = [at for at, message in enumerate(transcript) if message["role"] == "assistant"]
    return list(transcript[: rounds[done]] if done < len(rounds) else transcript)


def result_of(message: Message) -> dict:
    return orjson.loads(message["content"])
