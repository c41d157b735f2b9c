"""Holding a small model's rewriting against the writer's words."""

import re

from diary.chat.guided import prompts, reading
from diary.llm.endpoint import Endpoint

REQUEST_WORDS = 12  # As many as "could you please write …" may take up.
WORTH_KEEPING = 0.8  # The odds of news at which a clause may not be left out.
# Too short to be stems, but a sentence is false without them.
_SMALL_WORDS = (r"(?i)\bwe\b", r"(?i)\b(no|not|never|nothing|cannot)\b|n['’]t\b|(did|ca|do|was|could)nt\b")


def without_padding(passage: str, written: str) -> str:
    """Drop each sentence that brings words of its own, and none of the writer's that the rest lacks."""
    said = _stems(passage)
    sentences = re.split(r"(?<=[.!?]\s)", written)
    for at, sentence in enumerate(sentences):
        own = _stems(sentence) - _stems(" ".join(sentences[:at] + sentences[at + 1 :]))
        if own and not own & said:
            sentences[at] = ""
    return "".join(sentences).strip()


def keeps_to(passage: str, written: str) -> bool:
    """Whether a rewriting can stand in for the writer's words. It may drop a request, but not a number or much else."""
    before, after = _stems(reading.without_days(passage)), _stems(written)
    lost, kept = before - after, after & _stems(passage)
    lost_little = len(lost) <= max(REQUEST_WORDS, len(before) / 4) and not any(map(str.isdigit, lost))
    same_sense = all(re.search(word, written) for word in _SMALL_WORDS if re.search(word, passage))
    copied = " ".join(sentence for sentence in prompts.EXAMPLE_SENTENCES if sentence in written)
    borrows = any(not _stems(word) <= kept for word in re.findall(r"\w{5,}", copied))
    return lost_little and same_sense and not borrows and len(kept) > len(after) / 3


async def drops_news(endpoint: Endpoint, passage: str, written: str) -> bool:
    """Whether a clause that is largely gone was, by the model's own reading, more than a greeting or a request."""
    for clause in re.split(r"[.!?,:;]\s|\n", re.sub(r"(?m)^\(.*\?\) ", "", passage)):  # without our questions
        # Without the end that was kept, "write about …" is only a request, whatever news follows it.
        words = clause.split()
        while words and _stems(words[-1]) <= _stems(written):
            words.pop()
        gone = " ".join(words)
        if _is_gone(gone, written) and await reading.tells_news(endpoint, gone, WORTH_KEEPING):
            return True
    return False


async def own_words(endpoint: Endpoint, passage: str, written: str) -> str:
    """The passage, less a first or last sentence that the model both left out and finds no news in."""
    sentences = re.split(r"(?<=[.!?:]\s)", passage.strip())
    for end in (0, -1):
        sentence = sentences[end]
        doubtful = len(sentences) > 1 and sentence.isascii() and _is_gone(sentence, written)
        if doubtful and not await drops_news(endpoint, sentence, ""):
            del sentences[end]
    return "".join(sentences).strip()


def _is_gone(clause: str, written: str) -> bool:
    stems = _stems(reading.without_days(clause))
    return bool(stems) and len(stems & _stems(written)) <= len(stems) / 2


def is_drawn_from(passage: str, title: str) -> bool:
    return bool(_stems(title) & _stems(passage))


def _stems(text: str) -> set[str]:
    """Numbers, the starts of English words, and the single letters of other scripts."""
    return set(re.findall(r"\d+|(?<![a-z])[a-z]{3}|[^\W\x00-\x7f]", text.lower()))
