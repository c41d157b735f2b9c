"""Hides the characters that only look like Markdown, as in (*^_^*) or 2*3, from the inline patterns."""

import html
import re

_SYNTAX = re.compile(r"[*_~`\\\[\]]")
# The form in which the markdown package carries a backslash escape.
HIDDEN = re.compile("\x02([0-9]+)\x03")

_LOOKALIKE = re.compile(
    r"""
      (?<!\\)\\_\([^()\n]{1,12}\)_/                     # ¯\_(ツ)_/¯
    | (?<!\\)_\(:[^()\n]{1,12}\)_                       # _(:3」∠)_
    | (?<![*\\])\*\\\([^()\n]{1,12}\)/\*(?!\*)          # *\(^o^)/*
    | (?<!\\)\\?[(（](?P<inside>[^()（）\n]{1,20})[)）]
    | (?<!\*)\*\^[^\s*]?\^\*(?!\*)                      # *^_^*
    | (?<![\w*\\])\*_+\*(?![\w*])                       # *_*
    | (?<=[\^>;=@+・-])_++(?=[\^<;=@+・-])               # ^_^ and >_<
    | (?<=[0-9A-Za-z])\*(?=[0-9A-Za-z])                 # 2*3 and d*mn
    | (?<=[.｡]:)\*(?!\*) | (?<!\*)\*(?=:[.｡])           # the sparkles in .:*☆*:.
    | \b[A-Z]:(?=\\\w)(?:\\(?:\*(?=\.))?[\w.$-]*+)++    # C:\Users\me\_old\*.txt
    | (?<!\w)(?:@_\w*+|__[a-z]++__(?=\.[a-z]|\())       # @_mina_ and __init__.py
    | (?<![\w`])(?i:[a-z]{1,7}n`t                       # a backtick typed for an apostrophe
        | (?:i|you|we|they|s?he|it|that|there|what|who|let)`(?:[smd]|ll|ve|re))\b
    """,
    re.VERBOSE,
)
# Half-width kana, Greek, phonetic signs and the long vowel mark are left out: they are what faces are drawn with.
_LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ÿА-яぁ-ゖァ-ヺ一-鿿가-힣０-９Ａ-Ｚａ-ｚ]"
_WORDS = re.compile(rf"{_LETTER}ー?{_LETTER}|^[*_~]*[「“\"]?{_LETTER}[ー.!?。！？」”\"%]*[*_~]*$|^\*\*.+\*\*$")
_EYES = re.compile(r"\W*([TOoQUuXx0])[^*]\1\W*")


def _is_face(text: str, inside: str) -> bool:
    escaped = "\\*" in inside or "\\_" in inside or (text[0] == "\\" and inside[-1] == "\\")
    if escaped or inside.count("`") > 1:
        return False
    return bool(_EYES.fullmatch(inside)) or not _WORDS.search(inside)


def _hide(match: re.Match[str]) -> str:
    if match["inside"] and not _is_face(match[0], match["inside"]):
        return match[0]
    return _SYNTAX.sub(lambda mark: f"\x02{ord(mark[0])}\x03", match[0])


def hide(text: str) -> str:
    return _LOOKALIKE.sub(_hide, text)


def reveal(markup: str) -> str:
    """Puts hidden and backslash-escaped characters back into finished HTML."""
    return HIDDEN.sub(lambda match: html.escape(chr(int(match[1]))), markup)
