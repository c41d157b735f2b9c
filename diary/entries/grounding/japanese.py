"""Reads Japanese with Sudachi."""

import re
import threading
import time
import unicodedata
from itertools import pairwise
from typing import Any, NamedTuple

from .lexicon import look_up
from .text import KANJI
from .words import Role, Word, listed

IDLE_SECONDS = 2
HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
HAS_KANJI = re.compile(f"[{KANJI}]")
PLACE_SUFFIXES = frozenset("室館店屋場所園院駅寺堂街亭")
WEEKDAY = re.compile("[月火水木金土日]曜")
HONORIFICS = frozenset(["さん", "君", "くん", "ちゃん", "様", "さま", "氏"])
# Formal nouns and light verbs, in Sudachi's normalised spelling.
CLOSED = frozenset(
    listed("事 こと 物 もの 為 ため 所 ところ 訳 筈 はず 侭 まま 内 方 時 頃 中 間 後 前 今日 今 自分 私 本日")
    + listed("為る 成る 有る 居る 出来る 無い 言う 思う 呉れる 貰う 下さる 頂く")
)


class Morpheme(NamedTuple):
    start: int
    end: int
    surface: str
    normal: str
    base: str
    reading: str
    pos: tuple[str, ...]
    groups: tuple[int, ...]


class _Sudachi:
    """The dictionary maps up to 100 MB into memory and takes 10 ms to open, so it is open only while in use."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.tokenizer: Any = None
        self.last_used = 0.0

    def split(self, text: str, offset: int) -> list[Morpheme]:
        with self.lock:
            self.last_used = time.monotonic()
            if self.tokenizer is None:
                from sudachipy import Dictionary

                self.tokenizer = Dictionary(dict="small").tokenizer()
                threading.Thread(target=self._close_when_idle, daemon=True).start()
            return [
                Morpheme(
                    offset + m.begin(),
                    offset + m.end(),
                    m.surface(),
                    m.normalized_form(),
                    m.dictionary_form(),
                    m.reading_form(),
                    m.part_of_speech(),
                    tuple(m.synonym_group_ids()),
                )
                for m in self.tokenizer.tokenize(text)
                if m.surface().strip()
            ]

    def _close_when_idle(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS)
            with self.lock:
                if time.monotonic() - self.last_used >= IDLE_SECONDS:
                    self.tokenizer = None
                    return


_sudachi = _Sudachi()


def hiragana(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(HIRAGANA)


def read_japanese(text: str, start: int, end: int) -> list[Word]:
    parts = _sudachi.split(text[start:end], start)
    words: list[Word] = []
    for i, part in enumerate(parts):
        word = _word(part, _role(parts, i))
        last = words[-1] if words else None
        if last and last.noun and last.tells and part.surface in HONORIFICS:
            _add_honorific(text, last, word.end)
        elif last and part.surface == "ちゃんと" and _may_take_chan(last):  # read as the adverb "properly"
            _add_honorific(text, last, word.end - 1)
            words.append(Word(word.end - 1, word.end, "と", "link", ("と",), japanese=True, reading="と"))
        elif last and part.pos[0] in ("名詞", "接尾辞") and (compound := _compound(text, last, word)):
            words[-1] = compound
        else:
            words.append(word)
        if WEEKDAY.match(words[-1].text):
            words[-1].role, words[-1].keys = "name", (words[-1].text[:2],)
    for word, following in pairwise(words):
        # さくらと is "with Sakura" more often than "with a cherry tree", which is written 桜.
        if (
            following.text == "と"
            and _may_be_a_name(word)
            and not (word.loan and text.startswith(word.keys[0], word.start))
        ):
            word.role = "name"
        if word.entry and word.entry.place > 0.3 and _may_be_a_name(following) and not following.entry:
            following.role = "name"  # 喫茶ひだまり
    return words


def _add_honorific(text: str, word: Word, end: int) -> None:
    """ばあちゃん is a word, and 看護師さん a nurse; most other things with an honorific are names."""
    word.end, word.noun = end, True
    word.entry = look_up(text[word.start : end]) or word.entry
    if not word.entry or word.entry.kind not in ("person", "place"):
        word.role = "name"


def _may_take_chan(word: Word) -> bool:
    is_person = not word.entry or word.entry.kind == "person" or look_up(word.text + "ちゃん") is not None
    return word.role == "name" or (word.tells and is_person)


def _may_be_a_name(word: Word) -> bool:
    in_kana = word.noun and word.tells and len(word.text) > 1 and not HAS_KANJI.search(word.text)
    return in_kana and word.concrete > 0.4 and not (word.entry and word.entry.person > 0.5)


def _role(parts: list[Morpheme], i: int) -> Role:
    part = parts[i]
    kind, detail = part.pos[:2]
    if detail == "接続助詞":
        carries_on = i + 1 < len(parts) and parts[i + 1].pos[1] in ("非自立可能", "係助詞")
        return "function" if carries_on or part.surface in ("て", "で") else "break"
    if detail == "読点":
        return "break"
    if detail in ("格助詞", "係助詞", "副助詞"):
        return "link"
    if detail == "数詞":
        return "number"
    if detail == "固有名詞":
        return "name"
    auxiliary = detail == "非自立可能" and i and (parts[i - 1].pos[1] == "接続助詞" or parts[i - 1].pos[0] == "動詞")
    if auxiliary or detail == "助動詞語幹" or part.normal in CLOSED:
        return "function"
    return "content" if kind in ("名詞", "動詞", "形容詞", "形状詞", "副詞") else "function"


def _word(part: Morpheme, role: Role) -> Word:
    word = Word(part.start, part.end, hiragana(part.surface), role, japanese=True, reading=hiragana(part.reading))
    word.keys = (part.normal, word.text)
    word.noun, word.verb = part.pos[0] == "名詞", part.pos[0] == "動詞"
    word.loan = word.text != part.surface
    if word.tells:
        word.entry, word.groups = look_up(part.base) or look_up(part.normal), part.groups
    return word


def _compound(text: str, first: Word, second: Word) -> Word | None:
    """Sudachi's small dictionary gives 図書 and 館, where the lexicon knows 図書館."""
    written = text[first.start : second.end]
    if first.role in ("link", "break", "number") or not (first.noun or HAS_KANJI.match(written) or first.text == "お"):
        return None
    entry = look_up(written)
    if not entry and second.text in PLACE_SUFFIXES and first.tells:
        entry = look_up("施設")
    if not entry:
        return None
    role: Role = "name" if first.role == "name" else "content"
    word = Word(first.start, second.end, hiragana(written), role, entry=entry, noun=True, japanese=True)
    word.reading = first.reading + second.reading
    word.keys = (written, word.text, *(key for part in (first, second) if part.tells for key in part.keys))
    return word
