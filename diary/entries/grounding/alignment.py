"""Lines an entry up with what was said: which words are new, and which said words they may stand in for."""

import re
from dataclasses import dataclass
from itertools import groupby

from .evidence import KANA_PREFIX, Evidence
from .japanese import HAS_KANJI
from .lexicon import similarity
from .words import Sentence, Word

REACH = 40  # a word is compared with this many said words on each side of its sentence's source
SYNONYM = 0.33  # the similarity from which one word is taken to reword another


@dataclass(slots=True)
class Novelty:
    """A word of the entry that was not said. A said word is "lost" when the entry does not use it."""

    word: Word
    near: float = 0  # similarity to the closest said word
    near_lost: float = 0  # and to the closest lost one
    kin: bool = False  # a dictionary synonym was said
    rewords: int | None = None  # the index of the lost word that it plainly stands for
    gap: int = 0  # lost words, not otherwise reworded, where this word's run of new words would have been said
    gap_detail: float = 0  # and their concreteness
    run: int = 1
    fresh: float = 1  # 0 when something like it was said
    detail: float = 0  # how fresh and concrete it is


def align(sentences: list[Sentence], evidence: Evidence) -> dict[Word, Novelty]:
    lost = _lost(sentences, evidence)
    novel: dict[Word, Novelty] = {}
    sources: dict[Word, int | None] = {}
    centre = len(lost)
    for sentence in sentences:
        places = {word: evidence.places_of(word) for word in sentence.words if word.tells}
        centre = min(filter(None, places.values()), key=len, default=[centre])[-1]
        nearby = range(max(0, centre - REACH), min(len(lost), centre + REACH))
        for word, said_at in places.items():
            if evidence.has(word):
                sources[word] = _closest(said_at, centre)
            elif (at := _respelt(word, evidence, nearby, lost)) is not None:
                sources[word] = at
            else:
                novel[word] = _compare(word, evidence, nearby, lost)
                sources[word] = novel[word].rewords
    if not novel:
        return novel
    for source in sources.values():
        if source is not None:
            lost[source] = False
    placed = {word: at for word, at in sources.items() if at is not None or word in novel}
    _measure_gaps(placed, novel, [word if gone else None for word, gone in zip(evidence.words, lost, strict=True)])
    return novel


def _closest(places: list[int], centre: int) -> int | None:
    return places[0] if len(places) == 1 else min(places[-5:], key=lambda i: abs(i - centre), default=None)


def _respelt(word: Word, evidence: Evidence, nearby: range, lost: list[bool]) -> int | None:
    if word.japanese and not word.loan:
        return None
    return next((i for i in nearby if lost[i] and _spells(evidence.words[i], word)), None)


def _lost(sentences: list[Sentence], evidence: Evidence) -> list[bool]:
    told = {key for sentence in sentences for word in sentence.words for key in word.keys}
    for sentence in sentences:  # what was typed in kana may have been cut into words in other places
        sound = "".join([word.reading for word in sentence.words])
        told.update([sound[i : i + length] for length in range(1, KANA_PREFIX) for i in range(len(sound))])
    return [told.isdisjoint((*word.keys, word.reading[: KANA_PREFIX - 1])) for word in evidence.words]


def _compare(word: Word, evidence: Evidence, nearby: range, lost: list[bool]) -> Novelty:
    related = word.entry.related if word.entry else frozenset()
    novelty = Novelty(word)
    # Japanese words meet in their translations; English ones must name each other.
    novelty.kin = not evidence.keys.isdisjoint(related) or not evidence.related.isdisjoint(
        (*word.groups, *related) if word.japanese else word.keys
    )
    kanji, entry = set(HAS_KANJI.findall(word.text)), word.entry
    for i in nearby:
        said = evidence.words[i]
        close = similarity(entry, said.entry) if entry and said.entry else 0
        if kanji and not kanji.isdisjoint(said.text + said.keys[0]):
            close = max(close, 0.15) + 0.1
        if novelty.kin and word.is_kin_of(said):
            close = max(close, 0.25) + 0.1
        if close > novelty.near:
            novelty.near = close
        if close > novelty.near_lost and lost[i]:
            novelty.near_lost, novelty.rewords = close, i if close > SYNONYM else None
    novelty.fresh = min(1, max(0, 1.4 - 3 * novelty.near)) * (0.3 if novelty.kin else 1)
    novelty.detail = novelty.fresh * word.concrete
    return novelty


def _measure_gaps(sources: dict[Word, int | None], novel: dict[Word, Novelty], lost: list[Word | None]) -> None:
    """As in a diff, new words between two said ones either replace what was said between those, or are an addition."""
    runs = [list(run) for _, run in groupby(sources, key=lambda word: sources[word] is None)]
    for i, run in enumerate(runs):
        if sources[run[0]] is not None:
            continue
        start = (sources[runs[i - 1][-1]] or 0) + 1 if i else 0
        end = (sources[runs[i + 1][0]] or 0) if i + 1 < len(runs) else len(lost)
        # Where things are told in another order, only the words beside the two ends count.
        between = lost[start:end] if 0 <= end - start <= 6 else lost[start : start + 1] + lost[max(0, end - 1) : end]
        gap = [word.concrete for word in between if word]
        for word in run:
            novel[word].gap, novel[word].gap_detail, novel[word].run = len(gap), max(gap, default=0), len(run)


def _spells(said: Word, word: Word) -> bool:
    """Whether `said` is the word shortened ("appt", "uni"), mistyped, or part of it ("candle" for "candlelight")."""
    short, full = said.text, word.text
    if len(short) < 2 or len(full) > 30:
        return False
    if word.japanese:  # フリマ keeps the start of フリーマーケット, and a little of the rest
        return said.loan and len(short) > 2 and short[:2] == full[:2] and _is_within(short, full)
    if min(len(short), len(full)) >= 4 and (short in full or full in short):
        return word.role != "name" or not said.entry
    if short[0] != full[0]:
        return False
    if said.entry:
        return len(short) <= 4 and word.role != "name" and full.startswith(short)
    if len(short) < len(full) and _is_within(re.sub("(?<=..)s$", "", short), full):
        return True
    return len(full) > 4 and abs(len(short) - len(full)) <= 1 and len(set(short) ^ set(full)) <= 1


def _is_within(short: str, full: str) -> bool:
    letters = iter(full)
    return all(letter in letters for letter in short)
