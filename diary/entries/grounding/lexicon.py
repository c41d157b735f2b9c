"""What is known of a common word. The table stays on disk; LEXICON.md says where it comes from."""

import sqlite3
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

MEANING_BITS = 384
BIT_VALUES = bytes.maketrans(b"01", b"\0\1")
_lock = threading.Lock()


class Entry(NamedTuple):
    lemma: str
    kind: str  # person, place, thing, body, activity, deed, dealing, time, feeling, quality or notion
    concrete: float  # this and the next three run from 0 to 1
    person: float
    place: float
    noun: float  # the share of its uses as a noun
    zipf: float  # 3 is once in a million words, 6 once in a thousand
    name: bool  # also a proper name when capitalised
    related: frozenset[str]  # English synonyms, or a Japanese word's English translations
    meaning: int  # the signs of its vector


@cache
def _table() -> sqlite3.Connection:
    path = Path(__file__).with_name("lexicon.bin")
    table = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
    table.execute("PRAGMA cache_size = 64")  # the operating system caches the file already
    return table


@lru_cache(maxsize=2048)
def look_up(word: str) -> Entry | None:
    with _lock:
        row = _table().execute("SELECT * FROM words WHERE word = ?", (word,)).fetchone()
    if not row:
        return None
    _, lemma, kind, concrete, person, place, noun, zipf, name, related, meaning = row
    if meaning is None and (base := look_up(lemma)):
        related, meaning = base.related, base.meaning
    else:
        related, meaning = frozenset(related.split()), int.from_bytes(meaning)
    shares = concrete / 100, person / 100, place / 100, noun / 100
    return Entry(lemma or word, kind, *shares, zipf / 10, bool(name), related, meaning)


def bits_of(entry: Entry | None) -> bytes:
    """Its meaning as a zero or a one a byte."""
    return f"{entry.meaning if entry else 0:0{MEANING_BITS}b}".encode().translate(BIT_VALUES)


def similarity(one: Entry, other: Entry) -> float:
    """1 for the same word, about 0.5 for synonyms, and about 0 for words with nothing in common."""
    return 1 - 2 * (one.meaning ^ other.meaning).bit_count() / MEANING_BITS
