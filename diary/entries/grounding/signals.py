"""For each word of an entry that was not said, the signs that it is an invention and not a paraphrase.

A paraphrase stands in for something: it is close in meaning to a word that was said, or sits where a said word went
missing. An invention is concrete, has neither, and tends to come with others of its kind.
"""

import re
from dataclasses import dataclass

from .evidence import Evidence
from .japanese import HAS_KANJI
from .lexicon import similarity
from .words import Sentence, Word

REACH = 40  # a word is compared with this many said words on each side of its sentence's source
PLACE_LINKS = frozenset("at in to from into near along through outside inside by across で へ に から まで".split())
COMPANY_LINKS = frozenset("with alongside and と や".split())
KINDS = ("person", "place", "thing", "deed", "activity", "time", "feeling", "quality")


@dataclass(slots=True)
class Novelty:
    word: Word
    near: float  # similarity to the closest said word
    near_lost: float  # and to the closest that the entry does not use
    kin: bool  # a dictionary synonym was said
    lost_beside: int  # unused said words beside the sources of its neighbours

    @property
    def weight(self) -> float:
        """How much new detail it brings, from 0 to 1."""
        concrete = self.word.entry.concrete if self.word.entry else 0.6
        return concrete * min(1, max(0, 1.4 - 3 * self.near)) * (0.3 if self.kin else 1)


class Alignment:
    """Which words of an entry were said, and which said words it has lost."""

    def __init__(self, sentences: list[Sentence], evidence: Evidence) -> None:
        self.evidence = evidence
        self.novel: dict[Word, Novelty] = {}
        told = {key for sentence in sentences for word in sentence.words for key in (*word.keys, word.reading)} - {""}
        self.lost = {word for word in evidence.words if told.isdisjoint((*word.keys, word.reading))}
        centre = len(evidence.words)
        for sentence in sentences:
            words = [word for word in sentence.words if word.tells]
            places = [evidence.places_of(word) for word in words]
            centre = min(filter(None, places), key=len, default=[centre])[-1]
            nearby = evidence.words[max(0, centre - REACH) : centre + REACH]
            for i, word in enumerate(words):
                if not evidence.has(word) and not any(s in self.lost and _is_spelling(s, word) for s in nearby):
                    self.novel[word] = self._novelty(word, nearby, places[max(0, i - 2) : i + 3])

    def _novelty(self, word: Word, nearby: list[Word], neighbours: list[list[int]]) -> Novelty:
        evidence, entry = self.evidence, word.entry
        near = near_lost = 0.0
        for said in nearby:
            close = similarity(entry, said.entry) if entry and said.entry else 0
            if word.japanese and any(letter in word.text for letter in HAS_KANJI.findall(said.text + said.keys[0])):
                close = max(close, 0.2) + 0.1
            near = max(near, close)
            if said in self.lost:
                near_lost = max(near_lost, close)
        related = entry.related if entry else frozenset()
        kin = not evidence.keys.isdisjoint(related) or not evidence.related.isdisjoint(
            (*word.groups, *related) if word.japanese else word.keys
        )
        beside = {s for places in neighbours for i in places[-2:] for s in evidence.words[max(0, i - 1) : i + 2]}
        return Novelty(word, near, near_lost, kin, len(beside & self.lost))

    def signals(self, sentence: Sentence) -> dict[Word, dict[str, float]]:
        found = {}
        in_sentence = self._tally("sentence", sentence.words)
        for clause in sentence.clauses():
            in_clause = self._tally("clause", clause)
            for i, word in enumerate(clause):
                if word in self.novel:
                    found[word] = in_sentence | in_clause | _own_signals(self.novel[word], clause, i)
        return found

    def _tally(self, scope: str, words: list[Word]) -> dict[str, float]:
        novel = [self.novel[word] for word in words if word in self.novel]
        said = sum(word.tells or word.role == "number" for word in words) - len(novel)
        return {
            f"{scope} detail": min(2.5, sum(n.weight for n in novel)),
            f"{scope} noun detail": max((n.weight for n in novel if n.word.noun), default=0),
            f"{scope} verb detail": max((n.weight for n in novel if n.word.verb), default=0),
            f"{scope} said share": said / (said + len(novel) or 1),
            f"{scope} all new": not said,
            f"{scope} near lost": max((n.near_lost for n in novel), default=0),
            f"{scope} kin": any(n.kin for n in novel),
        }


def _own_signals(novelty: Novelty, clause: list[Word], i: int) -> dict[str, float]:
    word, entry = novelty.word, novelty.word.entry
    kind = entry.kind if entry else ""
    around = clause[i + 1 : i + 3] if word.japanese else clause[max(0, i - 3) : i][::-1]
    link = next((other.text for other in around if other.role == "link"), "")
    return {f"is {name}": kind == name for name in KINDS} | {
        "detail": novelty.weight,
        "concrete": entry.concrete if entry else 0.6,
        "unknown": not entry,
        "common": (entry.zipf - 4) if entry else -1,
        "noun": word.noun,
        "near": novelty.near,
        "near lost": novelty.near_lost,
        "kin": novelty.kin,
        "lost beside": min(2, novelty.lost_beside),
        "new place": novelty.weight * (kind == "place"),
        "new person": novelty.weight * (kind == "person"),
        "somewhere": novelty.weight * (word.noun and link in PLACE_LINKS),
        "with someone": word.noun and kind in ("person", "") and link in COMPANY_LINKS,
        "introduced": word.noun and any(other.text in ("a", "an", "some", "を") for other in around[:2]),
    }


def _is_spelling(said: Word, word: Word) -> bool:
    """Whether `said` is the word shortened ("appt", "uni"), mistyped, or part of it ("candle" for "candlelight")."""
    short, full = said.text, word.text
    if word.japanese or len(short) < 2:
        return False
    if min(len(short), len(full)) >= 4 and (short in full or full in short):
        return word.role != "name" or not said.entry
    if short[0] != full[0] or len(full) > 30:
        return False
    if said.entry:
        return len(short) <= 4 and word.role != "name" and full.startswith(short)
    if re.match(".*?".join(map(re.escape, short.removesuffix("s")[:8])), full) and len(short) < len(full):
        return True
    return len(full) > 4 and abs(len(short) - len(full)) <= 1 and len(set(short) ^ set(full)) <= 1
