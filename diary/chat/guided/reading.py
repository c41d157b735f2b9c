"""What the model makes of the writer's words: the kind of message, and the day that it is about."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from diary.chat.guided import prompts
from diary.entries import days
from diary.llm.endpoint import Endpoint
from diary.llm.local.completion import complete, odds

GLANCE = 400  # Characters. Reading is slow on a CPU, and a message shows what it is at its ends.
GISTS_KEPT = 500
SURE = 0.9
CLEARLY_A_STORY = 0.75
# How sure the model must be that a message of each kind tells something. What looks like small talk needs the most.
NEWS_ODDS = {"story": 0.5, "save": 0.5, "add": 0.3, "fix": SURE, "chat": SURE}
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join([*_MONTHS, "sept", *(name[:3] for name in _MONTHS)])
_DAY_PHRASE = re.compile(
    r"\b(?:(?:the )?day before yesterday|yesterday|last night|\d+ days? ago|\d{4}[-/]\d\d?[-/]\d\d?"
    r"|(?:last |on )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    rf"|(?P<spelt>\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|(?:{_MONTH}) \d\d?(?:st|nd|rd|th)?)"
    r"(?:,? (?P<year>\d{4}))?)\b",
    re.IGNORECASE,
)


def glance(text: str) -> str:
    return text if len(text) <= GLANCE else f"{text[: GLANCE * 3 // 4]} … {text[-GLANCE // 4 :]}"


def one_of(texts: Iterable[str]) -> str:
    """A GBNF expression for exactly one of these texts."""
    return f"({' | '.join(orjson.dumps(text).decode() for text in dict.fromkeys(texts))})"


@dataclass(frozen=True)
class Gist:
    kind: str  # One of prompts.KINDS.
    has_news: bool


_gists: dict[int, Gist] = {}  # A chat's unsaved messages come up again with each turn.


async def gist(endpoint: Endpoint, message: str) -> Gist:
    key = hash((endpoint.model, message))
    if key not in _gists:
        found = await _read(endpoint, glance(message))
        if len(_gists) >= GISTS_KEPT:
            _gists.clear()
        _gists[key] = found
    return _gists[key]


async def _read(endpoint: Endpoint, message: str) -> Gist:
    """Two questions, since "save this: …" with news and "save this" without it are of one kind."""
    kinds = await odds(endpoint, prompts.kind(message), list(prompts.KINDS))
    kind = max(kinds, key=kinds.__getitem__)
    if kind not in NEWS_ODDS:
        return Gist(kind, False)
    has_news = kinds["story"] > CLEARLY_A_STORY or await tells_news(endpoint, message, NEWS_ODDS[kind])
    if kind == "chat" and has_news:
        kind = "story"
    elif kind == "story" and not has_news:
        kind = max(kinds.keys() - {"story"}, key=kinds.__getitem__)
    return Gist(kind, has_news)


async def tells_news(endpoint: Endpoint, text: str, least_odds: float) -> bool:
    return 1 - (await odds(endpoint, prompts.news(text), ["none"]))["none"] > least_odds


def days_named(text: str, today: dt.date) -> dict[str, dt.date]:
    """Each phrase that names a day, and that day."""
    named = {
        found[0]: _spelt(found["spelt"], found["year"], today) if found["spelt"] else days.resolve(found[0], today)
        for found in _DAY_PHRASE.finditer(text)
    }
    return {phrase: day for phrase, day in named.items() if day}


def without_days(text: str) -> str:
    return _DAY_PHRASE.sub(" ", text)


def _spelt(phrase: str, year: str | None, today: dt.date) -> dt.date | None:
    """Without a year, the latest such day."""
    month = next(number for number, name in enumerate(_MONTHS, 1) if name[:3] in phrase.lower())
    day = int(re.sub(r"\D", "", phrase))
    try:
        return dt.date(int(year or today.year - ((month, day) > (today.month, today.day))), month, day)
    except ValueError:
        return None


async def day_of(endpoint: Endpoint, notes: str, today: dt.date) -> dt.date | None:
    """The day that the notes say they are about. The model picks among their phrases, so it works out no date."""
    opening = notes[:GLANCE]
    if not (named := days_named(opening, today)):
        return None
    # Or the model, finding "yesterday" barred where the notes have "Yesterday", falls back on "today".
    named |= {phrase[0].lower() + phrase[1:]: day for phrase, day in named.items()}
    chosen = await complete(endpoint, prompts.day(opening), f'root ::= " " {one_of(["today", *named])}')
    return named.get(chosen)
