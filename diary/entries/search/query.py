"""What a typed query asks for. It has no operators: every word must be there."""

import re
from functools import lru_cache
from typing import NamedTuple

from . import text

MAX_LENGTH = 1000
MAX_WORDS = 64
MIN_PREFIX = 3

_SEPARATOR = re.compile(r"\s+|(?<=\w)[、。](?=\w)|(?<=[^\W\d]),(?=\w)")
# Around a word these are the typist's punctuation. Others, as in 100%, C++ and $5, are part of what is sought.
_WRAPPING = "\"'`()[]{}<>「」『』【】«».,:;!?、。*^~-\\"


class Word(NamedTuple):
    """One word of a query, as tokens that must follow one another."""

    tokens: tuple[str, ...]
    is_prefix: bool = False
    inflections: tuple[str, ...] = ()

    @property
    def needles(self) -> list[str]:
        """A document has the word if it contains any of these."""
        start = "" if text.is_unspaced(self.tokens[0]) else " "
        end = "" if self.is_prefix or text.is_unspaced(self.tokens[-1]) else " "
        others = (form for form in self.inflections if not form.startswith(self.tokens[0]))
        return [start + text.spell(list(self.tokens)) + end, *(f" {form} " for form in others)]

    @property
    def terms(self) -> list[list[tuple[str, bool]]]:
        """Groups of `(term, is a prefix)`. A document that has the word is indexed under a term of every group."""
        if self.is_prefix:
            return [[(needle.strip()[: text.MAX_TERM], needle[-1] != " ") for needle in self.needles]]
        terms = []
        for token in text.spell(list(self.tokens)).split():
            terms += (text.pairs(token) or [token]) if text.is_unspaced(token) else [token[: text.MAX_TERM]]
        return [[(term, False)] for term in dict.fromkeys(terms)]


def parse(query: str) -> list[Word]:
    words = []
    for typed in list(dict.fromkeys(_SEPARATOR.split(text.fold(query[:MAX_LENGTH]))))[:MAX_WORDS]:
        bare = typed.strip(_WRAPPING).lstrip("#+")
        tokens = text.tokens(bare if any(map(str.isalnum, bare)) else typed)
        if len(tokens) == 1 and len(tokens[0]) >= MIN_PREFIX and re.fullmatch(f"{text.LETTER}+", tokens[0]):
            words.append(Word((tokens[0],), True, _inflections(tokens[0])))
        elif tokens:
            words.append(Word(tuple(tokens)))
    return words


@lru_cache(maxsize=256)
def _inflections(word: str) -> tuple[str, ...]:
    """The regular English forms of a word. Sharing a stem is not enough: "organization" is no form of "organ"."""
    if not word.isascii() or len(word) > text.MAX_TERM:
        return ()
    from snowballstemmer.english_stemmer import EnglishStemmer

    stem_of = EnglishStemmer().stemWord
    stem = stem_of(word)
    forms = {stem + ending for ending in ("", "e", "s", "es", "ed", "ing", stem[-1] + "ed", stem[-1] + "ing")}
    if stem.endswith("i"):
        forms |= {stem[:-1] + "y", stem[:-1] + "ying"}
    return tuple(sorted(form for form in forms if stem_of(form) == stem)) if word in forms else ()
