"""The records that both languages are read into."""

from dataclasses import dataclass, field
from typing import Literal

from .lexicon import Entry

# A "link" (preposition or case particle) ties a phrase to its clause, and a "break" ends a clause.
Role = Literal["content", "name", "number", "link", "break", "function"]


def listed(words: str) -> list[str]:
    """A word list written as running text, which the formatter leaves compact."""
    return words.split()


@dataclass(slots=True, eq=False)
class Word:
    start: int
    end: int
    text: str  # without case or accents; katakana as hiragana
    role: Role
    keys: tuple[str, ...] = ()  # two words that share a key are the same word
    entry: Entry | None = None
    noun: bool = False
    verb: bool = False
    japanese: bool = False
    loan: bool = False  # written in katakana
    reading: str = ""
    groups: tuple[int, ...] = ()  # Sudachi's synonym groups
    message: int = 0  # of a said word, the index of its message

    @property
    def tells(self) -> bool:
        return self.role in ("content", "name")

    @property
    def concrete(self) -> float:
        if not self.entry:
            return 0.6
        # Parts of the body are mostly idiom: "my heart sank", 胸を打たれた.
        return self.entry.concrete * (0.4 if self.entry.kind == "body" else 1)

    @property
    def is_past(self) -> bool:
        if self.japanese:
            return self.keys[0] == "た"
        return self.verb and self.keys[-1] != self.text and not self.text.endswith(("s", "ing"))

    def is_kin_of(self, other: "Word") -> bool:
        """Whether a dictionary gives the two as synonyms or translations."""
        mine = self.entry.related if self.entry else frozenset()
        theirs = other.entry.related if other.entry else frozenset()
        if self.japanese and other.japanese:
            return not (mine.isdisjoint(theirs) and {*self.groups}.isdisjoint(other.groups))
        return not (mine.isdisjoint(other.keys) and theirs.isdisjoint(self.keys))


@dataclass(slots=True, eq=False)
class Number:
    start: int
    end: int
    values: set[float | str]  # every way to say it: 1.5 hours is also "90 minute"
    unit: str
    weak: bool  # often no count at all: "one of them", "a second later", 一度
    message: int = 0


@dataclass(slots=True, eq=False)
class Sentence:
    start: int
    end: int
    words: list[Word] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)

    def clauses(self) -> list[list[Word]]:
        clauses: list[list[Word]] = [[]]
        for word in self.words:
            if word.role == "break":
                clauses.append([])
            else:
                clauses[-1].append(word)
        return [clause for clause in clauses if clause]
