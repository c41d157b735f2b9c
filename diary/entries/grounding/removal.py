"""Takes a detail out of an entry, with the little words and punctuation that hung on it."""

import re

from .english import CONJUNCTIONS, DETERMINERS, PREPOSITIONS
from .lexicon import look_up
from .text import JAPANESE, LINE_MARKERS, Span, prose, sentences, trim


def _last(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'’-])(?:{'|'.join(words.split())})\s*$", re.IGNORECASE)


DETERMINER = _last(f"{DETERMINERS} only just nearly almost roughly about around")
PREPOSITION = _last(f"{PREPOSITIONS} until till named called")
CONJUNCTION = _last(CONJUNCTIONS)
LIST_JOINT = re.compile(r"\s*,?\s*\b(?:and|or)\s+$")
CLAUSE_START = re.compile(rf"(?:^|[,;:—(]|\b(?:{'|'.join(CONJUNCTIONS.split())})\b)\s*", re.IGNORECASE)
CLAUSE_END = re.compile(rf"\s*(?:$|[,;:.!?—)]|(?:{'|'.join(CONJUNCTIONS.split())})\b)")
NEEDS_MORE = re.compile(r"(?:\b(?:is|was|are|were|been|costs?)|^(?:I|we|he|she|they) \w+)\s*$", re.IGNORECASE)
PARTICLES = re.compile(
    "(?:くらい|ぐらい|ほど|ごろ|頃|の(?:中|上|下|前|うち|近く|そば))?(?:と一緒に|(?:から|まで|[へでとに])[のはも]?|[がをはものや])?"
)
ENDS_LIST = re.compile("[がをはもの]|に(?!行|出|向|寄|来|入)")
COPULA = re.compile(r"(?:だけ|ほど)?(?:だった|でした|です|だ|である)(?:が|けど|ので)?(?=[。、！？]|$)")
WRAPPERS = ["**", "__", "~~", "*", "_", "`"]
BRACKETS = ["()", "（）", "「」", "『』", "“”", '""']
LINK_TARGET = re.compile(r"\]\([^()\n]*\)")


def remove(body: str, span: Span) -> str:
    start, end = trim(body, max(0, span[0]), span[1])
    if start >= end:
        return body
    start, end = _with_wrappers(body, start, end)
    first, last = _sentence_around(body, start, end)
    left, right = body[first:start], body[end:last]
    if re.search(f"[{JAPANESE}、。]", left[-1:] + right[:1]):
        sentence = _join_japanese(left, right)
    else:
        sentence = _join_english(left, body[start:end], right)
    if any(map(str.isalnum, prose(sentence))) or "](" in sentence:
        return body[:first] + sentence + body[last:]
    first, last = _with_wrappers(body, first, last)
    return _close_gap(body[:first], body[last:])


def _with_wrappers(body: str, start: int, end: int) -> Span:
    """Takes in the emphasis, brackets or link that would be left empty."""
    for _ in range(4):
        for opener, closer in [(mark, mark) for mark in WRAPPERS] + [(pair[0], pair[1]) for pair in BRACKETS]:
            if body.endswith(opener, 0, start) and body.startswith(closer, end):
                start, end = start - len(opener), end + len(closer)
        if body.endswith("[", 0, start) and (target := LINK_TARGET.match(body, end)):
            start, end = start - 1, target.end()
    return start, end


def _sentence_around(body: str, start: int, end: int) -> Span:
    touched = [span for span in sentences(prose(body)) if span[0] < end and start < span[1]]
    return (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)


def _close_gap(before: str, after: str) -> str:
    """Joins what stood around a whole sentence. A line left with only its bullet goes too."""
    head, _, line_before = before.rpartition("\n")
    line_after, _, tail = after.partition("\n")
    if line_after.strip():
        return before + after.lstrip(" \t\u3000")
    if not re.fullmatch(rf"{LINE_MARKERS}\s*", line_before):
        return before.rstrip(" \t\u3000") + after.lstrip(" \t")
    if not head.strip() or not tail.strip():
        return head.rstrip("\r\n") + tail.lstrip("\r\n")
    return head + "\n" + (re.sub(r"^\r?\n", "", tail) if head.endswith(("\n", "\n\r")) else tail)


def _join_english(left: str, detail: str, right: str) -> str:
    opens_clause = _clause_start(left) == len(left)
    if (re.search(r"['’]s$", detail) and not CLAUSE_END.match(right)) or re.match(r"['’]s\b", right):
        return _tidy(left + "someone's", re.sub(r"^['’]s", "", right), detail)
    if joint := re.match(r",? (?:and|or) (?=[A-Z]|(?:my|the|me)\b)|, (?=[A-Z]\w+(?:,| and))", right):
        is_pronoun = re.match(r"I\b", right[joint.end() :])
        if (PREPOSITION.search(left) and not is_pronoun and joint[0][0] != ",") or (opens_clause and _is_short(detail)):
            return _tidy(left, right[joint.end() :], detail)  # "Owen and I", "with Owen and Sam"
    if (joint := LIST_JOINT.search(left)) and (not joint[0].lstrip().startswith(",") or CLAUSE_END.match(right)):
        return _tidy(left[: joint.start()], right, detail)  # "Sam and Owen"
    if opens_clause and _is_short(detail) and _starts_with_verb(right):
        return _tidy(left + "someone", right, detail)

    if CLAUSE_END.match(right) or not _starts_with_noun(right):
        left = _strip(DETERMINER, left)
        if PREPOSITION.search(left):
            left = _strip(PREPOSITION, left)
        elif CLAUSE_END.match(right) and NEEDS_MORE.search(left[_clause_start(left) :]):
            left = left[: _clause_start(left)]  # nothing is left of "The fine was $60"
    if CLAUSE_END.match(right):
        left = _strip(CONJUNCTION, left)
        if not left.strip():
            right = re.sub(r"^[\s,;:—]*(?:(?:and|but|so|or|though|then)\b\s*)*", "", right)
        elif left.rstrip().endswith(",") and right.startswith(",") and _starts_with_verb(right[1:]):
            left, right = left.rstrip()[:-1], right[1:]  # "My ex, Jordan, was there"
    return _tidy(left, right, detail)


def _clause_start(left: str) -> int:
    return max(match.end() for match in CLAUSE_START.finditer(left))


def _is_short(detail: str) -> bool:
    return len(detail.split()) <= 3 and not re.match(r"(?:I|we|he|she|they)\b", detail, re.IGNORECASE)


def _strip(pattern: re.Pattern[str], left: str) -> str:
    while match := pattern.search(left):
        left = left[: match.start()]
    return left


def _starts_with_verb(right: str) -> bool:
    word = re.match(r" ([a-z]+)", right)
    entry = look_up(word[1]) if word else None
    return bool(entry and entry.noun < 0.5 and entry.kind != "quality")


def _starts_with_noun(right: str) -> bool:
    word = re.match(r"[ -]([a-z]+)", right)
    if not word or word[1] in f"{PREPOSITIONS} {DETERMINERS} today yesterday tonight".split():
        return False
    entry = look_up(word[1])
    return bool(entry and entry.noun > 0.2 and not word[1].endswith("ing"))


def _tidy(left: str, right: str, detail: str) -> str:
    left, right = left.rstrip(" "), right.lstrip(" -")
    if not right or right[0] in ",;:.!?)":
        left = left.rstrip(",;:—– ")
        right = right or ("." if detail.endswith(".") else "")
        joined = left + right
    else:
        if re.search(r"\b[Aa]n?$", left):
            left = left.removesuffix("n") + ("n" if right[0] in "aeio" else "")
        joined = left + ("" if not left or left[-1] in "(“" else " ") + right
    if not left or left.startswith("someone"):
        return joined[:1].upper() + joined[1:]
    return joined


def _join_japanese(left: str, right: str) -> str:
    particles = PARTICLES.match(right)
    if particles and particles[0] and (left.endswith("の") or (left.endswith(("と", "や")) and ENDS_LIST.match(right))):
        return left[:-1] + right  # 母と叔父が, 女将の和子さんが
    if copula := COPULA.match(right):
        left, right = left[: left.rfind("、") + 1], right[copula.end() :]  # nothing is left of 値段は六千円だった
    elif left.endswith(("と", "や")) and right.startswith("と"):
        left = left[:-1]  # 母や叔父と
    elif particles:
        right = right[particles.end() :]
    right = re.sub("^ながら、?", "", right)
    if not left or left.endswith("、"):
        right = re.sub(r"^(?:が|けど|ので)?、", "", right)
    if not right or right[0] in "。！？":
        left = re.sub(r"(?<=[ただいる])(?:が|けど|けれど|ものの|ので|から|し|うえ)$", "", left.rstrip("、"))
        left = re.sub(r"(?<=[んい])で$", "だ", re.sub(r"(?<!く)て$", "た", left))
    return left + right
