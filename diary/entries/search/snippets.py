"""Shows where a query matches, in the text as it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import escape
from itertools import accumulate

from django.utils.safestring import SafeString

from .query import Word, parse
from .text import LETTER, fold, is_unspaced

_ATTACHED = (
    "\u0300-\u036f\u1160-\u11ff\u200d\u3099\u309a\ufe00-\ufe0f\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0100-\U000e01ef"
)
# A run that folds character for character, or else one character with whatever attaches to it.
_PIECE = re.compile(f"([ -~、。ぁ-ゖァ-ヺー一-鿿]+)(?![{_ATTACHED}])|(.[{_ATTACHED}]*)", re.DOTALL)


def _token_pattern(token: str) -> str:
    if is_unspaced(token) or not token.isalnum():
        return re.escape(token)
    kind = r"\d" if token.isdecimal() else LETTER
    return f"(?<!{kind}){token}(?!{kind})"


def _pattern(word: Word) -> str:
    if word.is_prefix:
        return "|".join([f"(?<!{LETTER}){word.tokens[0]}{LETTER}*", *map(_token_pattern, word.inflections)])
    return r"\s*".join(map(_token_pattern, word.tokens))


def _matches(text: str, words: list[Word]) -> Iterator[tuple[int, int]]:
    """Matches are found in the folded text, whose length differs, and traced back piece by piece."""
    pieces = _PIECE.findall(text)
    folded = [run.lower() or fold(cluster) for run, cluster in pieces]
    starts = [0, *accumulate(len(run or cluster) for run, cluster in pieces)]
    folded_starts = [0, *accumulate(map(len, folded))]

    def origin(at: int) -> tuple[int, int]:
        piece = bisect_right(folded_starts, at) - 1
        if not pieces[piece][0]:
            return starts[piece], starts[piece + 1]
        start = starts[piece] + at - folded_starts[piece]
        return start, start + 1

    whole = "".join(folded)
    for word in words:
        for match in re.finditer(_pattern(word), whole):
            yield origin(match.start())[0], origin(match.end() - 1)[1]


def _merged(spans: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _window(text: str, first: tuple[int, int], width: int) -> tuple[int, int]:
    """Up to `width` characters, with the first match near the start, cut between words if a space is near."""
    start = max(0, min(first[0] - min(width // 4, max(0, width - first[1] + first[0])), len(text) - width))
    end = min(len(text), start + width)
    if start and (space := text.find(" ", start - 1, min(start + 12, first[0]))) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(end - 12, first[1], start + 1), end + 1)) >= 0:
        end = space
    return start, end


def highlight(text: str, query: str, width: int | None = None) -> SafeString:
    """Plain text as HTML with each match in `<mark>`. With `width`, a one-line snippet around the first match."""
    if width:
        text = " ".join(text.split())
    spans = _merged(_matches(text, parse(query)))
    at, stop = _window(text, spans[0] if spans else (0, 0), width) if width else (0, len(text))
    parts = ["…"] if at else []
    for start, end in spans:
        if start >= stop:
            break
        parts += escape(text[at:start]), "<mark>", escape(text[start : min(end, stop)]), "</mark>"
        at = end
    return SafeString("".join(parts) + escape(text[at:stop]) + ("…" if stop < len(text) else ""))
