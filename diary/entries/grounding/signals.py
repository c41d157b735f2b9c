"""For each word of an entry that was not said, the signs that it is an invention and not a paraphrase.

A paraphrase stands in for something: it is close in meaning to a word that was said, or sits where a said word went
missing. An invention is concrete, has neither, and tends to come with others of its kind.
"""

from .alignment import Novelty
from .words import Sentence, Word

PLACE_LINKS = {"at", "in", "to", "from", "into", "near", "along", "through", "outside", "inside", "by", "across", "on"}
PLACE_LINKS |= {"で", "へ", "に", "から", "まで"}
COMPANY_LINKS = {"with", "alongside", "for", "と", "や"}
GOING = {"go", "stop", "visit", "head", "attend", "行く", "寄る", "立ち寄る", "出掛ける", "向かう", "訪れる", "参加"}
NEXT = {"then", "later", "afterward", "afterwards", "after", "also", "後", "帰り", "食後", "途中"}
STATES = {"is", "was", "are", "were", "am", "feel", "seem", "だ", "です", "たい", "感じる"}
DENIALS = {"not", "no", "never", "ない", "ず", "無い"}


def signals_of(sentence: Sentence, novel: dict[Word, Novelty]) -> dict[Word, dict[str, float]]:
    found: dict[Word, dict[str, float]] = {}
    if novel.keys().isdisjoint(sentence.words):
        return found
    in_sentence = _tally("sentence", sentence.words, novel)
    for clause in sentence.clauses():
        if novel.keys().isdisjoint(clause):
            continue
        around = in_sentence | _tally("clause", clause, novel)
        for i, word in enumerate(clause):
            if word in novel:
                found[word] = around | _own(novel[word], clause, i, novel)
    return found


def _tally(scope: str, words: list[Word], novel: dict[Word, Novelty]) -> dict[str, float]:
    new = [novel[word] for word in words if word in novel]
    said = sum([word.tells or word.role == "number" for word in words]) - len(new)
    kept = said + sum([n.rewords is not None for n in new])
    keys = {key for word in words for key in word.keys}
    is_state = not keys.isdisjoint(STATES)
    signals = {
        f"{scope} comes next": not kept and not keys.isdisjoint(NEXT),
        f"{scope} is denied": not keys.isdisjoint(DENIALS) or any(word.text.endswith("n't") for word in words),
        f"{scope} new act": not kept and not is_state and any(word.is_past for word in words),
        f"{scope} detail": min(2.5, sum([n.detail for n in new])),
        f"{scope} noun detail": max([n.detail for n in new if n.word.noun], default=0),
        f"{scope} verb detail": max([n.detail for n in new if n.word.verb], default=0),
        f"{scope} said share": kept / (said + len(new)),
    }
    if scope == "clause":
        signals |= {"clause is a state": is_state, "clause near lost": max([n.near_lost for n in new])}
    return signals


def _own(novelty: Novelty, clause: list[Word], i: int, novel: dict[Word, Novelty]) -> dict[str, float]:
    word, entry = novelty.word, novelty.word.entry
    around = clause[i + 1 : i + 4] if word.japanese else clause[max(0, i - 3) : i][::-1]
    beside = clause[max(0, i - 1) : i + 2]
    link = next((other.text for other in around[: 2 if word.japanese else 3] if other.role == "link"), "")
    known_to_writer = any(other.text in ("my", "our", "と", "や", "も", "が") for other in around[:1])
    place, person = (entry.place * word.noun, entry.person * word.noun) if entry else (0, 0)
    return {
        "detail": novelty.detail,
        "concrete": word.concrete,
        "unknown": not entry,
        "common": (entry.zipf - 4) if entry else -1,
        "noun": word.noun,
        "near": novelty.near,
        "near lost": novelty.near_lost,
        "kin": novelty.kin,
        "rewords": novelty.rewords is not None,
        "fills a gap": min(1, novelty.gap / novelty.run),
        "gap detail": novelty.gap_detail,
        "added detail": novelty.detail * (not novelty.gap),
        "place": place * (novelty.rewords is None),
        "person": person * (novelty.rewords is None),
        "at a place": novelty.fresh * place * (link in PLACE_LINKS),
        "somewhere": novelty.detail * (word.noun and link in PLACE_LINKS),
        "somebody new": person * (known_to_writer and not novelty.kin and novelty.rewords is None),
        "went there": novelty.fresh * (word.noun and any(not GOING.isdisjoint(other.keys) for other in around)),
        "with someone": (person if entry else 1) * (link in COMPANY_LINKS),
        "ends the clause": all(other in novel or not other.tells for other in clause[i : i + 8]),
        "loanword": word.loan,
        "in a compound": word.noun and any(o.noun and o.tells and o not in novel for o in beside),
        "introduced": word.noun and any(other.text in ("a", "an", "some", "を") for other in around[:2]),
        "done by someone": word.verb and any(other.text in ("i", "we", "he", "she", "they") for other in around[:1]),
    }
