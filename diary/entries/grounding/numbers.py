"""Numbers, times and amounts, however they are written."""

import re
from collections.abc import Iterator

from .words import Number


def _counted(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * i for i, word in enumerate(words.split())}


SMALL = _counted(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen",
    0,
)
TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = (
    {f"{word}th": value for word, value in SMALL.items() if value > 3}
    | {f"{word[:-1]}ieth": value for word, value in TENS.items()}
    | {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
)
VALUES = SMALL | TENS | ORDINALS | _counted("〇 一 二 三 四 五 六 七 八 九", 0)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "k": 1000, "million": 10**6}
SCALES |= {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8}
# Words that stand for an amount, which a faithful entry may use without one.
LOOSE = {"once": 1, "single": 1, "twice": 2, "both": 2, "pair": 2, "couple": 2, "noon": 12, "midnight": 12, "正午": 12}
LOOSE_TIMES = {"half an hour": "30 minute", "fortnight": "14 day", "decade": "120 month", "半年": "6 month"}
# Spellings of a unit: (the unit that it converts to, how many of those).
MEASURES = {
    "m min mins minute minutes 分": ("minute", 1),
    "h hr hrs hour hours 時間": ("minute", 60),
    "day days 日間 日": ("day", 1),
    "wk wks week weeks 週間 週": ("day", 7),
    "mo mos month months か月 ヶ月 カ月 ヵ月 ケ月": ("month", 1),
    "y yr yrs year years 年間 年": ("month", 12),
    "g gram grams グラム": ("gram", 1),
    "kg kilo kilos kilograms": ("gram", 1000),
    "meter meters metre metres メートル": ("metre", 1),
    "km kilometer kilometers kilometre kilometres": ("metre", 1000),
    "am pm a.m. p.m. a.m p.m o'clock 時": ("clock", 1),
}
UNITS = {spelling: measure for spellings, measure in MEASURES.items() for spelling in spellings.split()}


def _any(*groups: dict) -> str:
    return "(?:" + "|".join(re.escape(word) for g in groups for word in sorted(g, key=len, reverse=True)) + ")"


DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,18})?"
NUMERAL = "[〇一二三四五六七八九十百千万億]"
IN_KANJI = rf"(?:(?:{DIGITS})?{NUMERAL}){{1,20}}(?:{DIGITS})?"
BELOW_100 = rf"(?:{_any(TENS)}[- ])?{_any(ORDINALS, SMALL)}\b|{_any(TENS)}\b"
SCALE = r"(?:dozen|hundred|thousand|million)\b"
IN_WORDS = rf"\b(?:(?:(?:{BELOW_100}|{DIGITS})[- ])?{SCALE}(?:(?:[ ]and)?[- ](?=\w))?){{1,4}}(?:{BELOW_100})?(?<![- ])"
AMOUNT = rf"(?:{IN_KANJI}|{IN_WORDS}(?<![ ]and)|\b(?:{BELOW_100})|{DIGITS})"
HOUR = rf"(?:\b{_any(SMALL)}\b|\d\d?|{NUMERAL}{{1,3}})"
# A quick look at the first letters spares most places in a text the long pattern below.
OPENERS = dict.fromkeys(word[:3] for word in [*VALUES, *SCALES, *LOOSE, *LOOSE_TIMES, "quarter", "a ", "an "])
MAY_START = rf"(?=[\d$£€¥]|(?<![a-z]){_any(OPENERS)}|{NUMERAL})"
NUMBER = re.compile(
    rf"""{MAY_START}(?:(?P<hour>{HOUR})(?::(?P<minute>\d\d)(?::\d\d)?|時(?P<fun>半|(?:\d\d?|{NUMERAL}{{1,3}})分)
            |(?<=[a-z])[-\ ](?P<spoken>(?={_any(TENS)}|fifteen)(?:{BELOW_100})))
        | \b(?P<part>half|quarter)[ ](?:(?P<to>to)[ ]|past[ ])?(?P<of>{HOUR})(?![-\w])
        | (?P<loose>(?<![a-z]){_any(LOOSE, LOOSE_TIMES)}(?![a-z]))
        | [$£€¥]?(?P<amount>{AMOUNT}
            |\ban?(?=[ ]\w+[ ]and[ ]a[ ]half))(?:st|nd|rd|th)?(?P<scale>k\b|[ ]grand\b)?(?P<half>[ ]and[ ]a[ ]half)?)
    (?:[-\ ]?(?P<unit>{_any(UNITS)})(?![a-z])(?P<more>半|[ ]and[ ]a[ ]half)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
PIECE = re.compile(rf"{DIGITS}|[a-z]+|{NUMERAL}")
NEXT_WORD = re.compile(r"[- ]?([a-z]{3}|[ァ-ヺ一-鿿つ%])", re.IGNORECASE)


def value_of(amount: str) -> float:
    """Reads "1,200", "twelve hundred" or 千二百."""
    total = group = digits = 0.0
    for piece in PIECE.findall(amount.lower()):
        if piece in SCALES:
            scale = SCALES[piece]
            if scale >= 1000 and piece != "千":
                total, group = total + (group + digits or 1) * scale, 0
            else:
                group += (digits or 1) * scale
            digits = 0
        elif piece in VALUES:
            digits = digits * (1 if piece.isascii() else 10) + VALUES[piece]
        elif piece[0].isdecimal():
            digits += float(piece.replace(",", ""))
        elif piece in ("a", "an"):
            digits = 1
    return total + group + digits


def _clock(hour: float, minute: float) -> set[float | str]:
    """8:15 is also typed as 8.15, 815 and 20:15."""
    hours = (hour, hour % 12 or 12.0)
    return {*(round(h + minute / 100, 2) for h in hours), *(h * 100 + minute for h in hours if minute)}


def _values(match: re.Match[str], measure: str, size: int) -> set[float | str]:
    if match["hour"]:
        minute = match["minute"] or match["fun"] or match["spoken"]
        return _clock(value_of(match["hour"]), 30 if minute == "半" else value_of(minute))
    if match["part"]:
        hour, minute = value_of(match["of"]), 30 if match["part"].lower() == "half" else 15
        return _clock(hour - 1, 60 - minute) if match["to"] else _clock(hour, minute)
    if loose := (match["loose"] or "").lower():
        return {LOOSE.get(loose) or LOOSE_TIMES.get(loose, loose)}
    value = value_of(match["amount"]) + (0.5 if match["half"] or match["more"] else 0)
    if match["scale"]:
        return {value, value * 1000}
    if measure == "clock":
        return _clock(value, 0)
    return {value, f"{value * size:g} {measure}"} if measure else {value}


def find_numbers(text: str, start: int, end: int) -> Iterator[Number]:
    for match in NUMBER.finditer(text, start, end):
        measure, size = UNITS.get((match["unit"] or "").lower(), ("", 1))
        values = _values(match, measure, size)
        following = NEXT_WORD.match(text, match.end(), end)
        if match["hour"] or match["part"] or measure == "clock":
            unit = "clock"
        else:
            unit = f"{size} {measure}" if measure else following[1].lower() if following else ""
        amount = (match["amount"] or "").lower()
        weak = bool(match["loose"]) or amount in ("one", "first", "second", "zero", "一", "1", "千", "万")
        weak = weak or text.startswith(" of us", match.end())
        yield Number(*match.span(), values, unit, weak and unit != "clock" and not match["more"])
