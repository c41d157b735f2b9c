"""Decides what to mark, and how far each mark reaches."""

import datetime
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from .amounts import unsaid_numbers
from .english import DETERMINERS
from .evidence import Evidence
from .reading import read
from .signals import Alignment
from .text import HIDDEN, TITLES, Span, prose, trim
from .words import Sentence, Word

WEIGHTS = Path(__file__).with_name("weights.json")
LEADING = frozenset(DETERMINERS.split()) | {title.lower() for title in TITLES} | {"お", "ご"}
COUNTER = re.compile(
    r"[円歳才人個本枚回度点階件匹頭杯冊台袋話つ%]|キロ| ?(?:percent|degrees|dollars|pounds|euros|miles)\b"
)
VISIBLE = re.compile(f"[^{HIDDEN}]+")


def find_unsupported(body: str, said: Sequence[str], day: datetime.date | None = None) -> list[Span]:
    """The names, places, numbers and events of `body` that are nowhere in `said`: sorted, never overlapping."""
    text = prose(body)
    sentences = read(text)
    evidence = Evidence(said)
    if day:
        evidence.add_day(day)
    alignment = Alignment(sentences, evidence)
    spans = [span for sentence in sentences for span in _sentence_marks(sentence, alignment)]
    for number in unsaid_numbers(text, [n for sentence in sentences for n in sentence.numbers], evidence, day):
        counter = COUNTER.match(text, number.end)
        spans.append((number.start, counter.end() if counter else number.end))
    pieces = (piece for span in _merged(text, spans) for piece in VISIBLE.finditer(text, *span))
    return [trim(text, *piece.span()) for piece in pieces if any(map(str.isalnum, piece[0]))]


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text())


def suspicion(word: Word, signals: dict[str, float]) -> float:
    """Above zero, the word is taken for an invention."""
    weights = _weights()["ja" if word.japanese else "en"]
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())


def _sentence_marks(sentence: Sentence, alignment: Alignment) -> Iterator[Span]:
    signals = alignment.signals(sentence)
    invented = {word for word in signals if word.role == "name" or suspicion(word, signals[word]) > 0}
    if not invented:
        return
    if _is_all_new(sentence.words, alignment):
        yield sentence.words[0].start, sentence.words[-1].end
        return
    for clause in sentence.clauses():
        if not invented.isdisjoint(clause) and _is_all_new(clause, alignment):
            yield clause[0].start, clause[-1].end
        else:
            yield from (_phrase(clause, i, alignment) for i, word in enumerate(clause) if word in invented)


def _is_all_new(words: list[Word], alignment: Alignment) -> bool:
    telling = [word for word in words if word.tells]
    novel = [alignment.novel[word] for word in telling if word in alignment.novel]
    return sum(not novelty.kin for novelty in novel) > 0.7 * len(telling)


def _phrase(clause: list[Word], index: int, alignment: Alignment) -> Span:
    """A word with the new words that belong to it: "a thrift store", "Dr. Patel", 青葉中央病院."""

    def belongs(word: Word) -> bool:
        if word not in alignment.novel:
            return False
        return word.noun or (not word.verb and word.start < clause[index].start and not word.japanese)

    first = last = index
    while first and belongs(clause[first - 1]):
        first -= 1
    while last + 1 < len(clause) and belongs(clause[last + 1]):
        last += 1
    heads_phrase = last + 1 == len(clause) or not (clause[last + 1].tells and clause[last + 1].noun)
    if first and clause[first - 1].text in LEADING and heads_phrase:
        first -= 1
    return clause[first].start, clause[last].end


def _merged(text: str, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and text[merged[-1][1] : start] in ("", " ", "-"):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
