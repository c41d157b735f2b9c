"""Matches a name across scripts: Kyoto and 京都, Sarah and サラ."""

import re
import unicodedata

from .words import Word

ALIKE = str.maketrans("lvcqjx", "rbkkzk", "aeiouhfwy")


def sound_of(word: Word) -> str:
    """Its first two consonants, with those merged that Japanese does not tell apart."""
    if word.japanese:
        syllables = (unicodedata.name(letter, "") for letter in word.reading[:8])
        spelt = "".join(name.split()[-1] for name in syllables if "LETTER" in name and "SMALL" not in name).lower()
    else:
        spelt = re.sub("ch(?!r)|ts", "t", word.text[:12])
    return re.sub(r"(.)\1+", r"\1", spelt.translate(ALIKE))[:2]
