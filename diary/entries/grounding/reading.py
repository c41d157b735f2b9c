"""Text in either language, or both, as sentences of words and numbers."""

import re
from itertools import groupby

from .english import read_english
from .japanese import read_japanese
from .numbers import find_numbers
from .text import HIDDEN, JAPANESE, sentences
from .words import Sentence, Word

JAPANESE_RUN = re.compile(rf"(?<!\d)\d*+[{JAPANESE}][{JAPANESE}\d、，「」『』・{HIDDEN}]*+")


def read(text: str) -> list[Sentence]:
    """Reads the result of `prose`."""
    return [_sentence(text, start, end) for start, end in sentences(text)]


def _sentence(text: str, start: int, end: int) -> Sentence:
    words: list[Word] = []
    position = start
    for run in JAPANESE_RUN.finditer(text, start, end):
        words += read_english(text, position, run.start())
        words += read_japanese(text, *run.span())
        position = run.end()
    words += read_english(text, position, end)

    for is_name, group in groupby(words, key=lambda word: word.role == "name" and not word.japanese):
        if is_name and len(name := list(group)) > 2:
            for word in name:  # NYC vouches for New York City
                word.keys += ("".join(part.text[0] for part in name[:5]),)

    numbers = []
    word_at = {i: word for word in words for i in range(word.start, word.end)}
    for number in find_numbers(text, start, end):
        inside = [word_at[i] for i in range(number.start, number.end) if i in word_at]
        if inside and _is_part_of_a_word(inside[0]):
            number.weak = True
        else:
            for word in inside:
                word.role = "number"
        numbers.append(number)
    return Sentence(start, end, words, numbers)


def _is_part_of_a_word(first: Word) -> bool:
    """The numerals in 八百屋, 十分に and 二人で count nothing."""
    return first.japanese and first.role != "number" and not first.text[0].isdecimal()
