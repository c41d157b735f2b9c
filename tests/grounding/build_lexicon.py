"""Builds diary/entries/grounding/lexicon.bin. It takes a few minutes.

apt install wordnet-base wordnet-sense-index edict wamerican
pip install wordfreq onnxruntime huggingface_hub "tokenizers<1"
python -m tests.grounding.build_lexicon /usr/share
"""

import re
import sqlite3
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from wordfreq import get_frequency_dict

from .wordnet import WordNet

OUT = Path(__file__).parents[2] / "diary/entries/grounding/lexicon.bin"
MODEL = "Xenova/all-MiniLM-L6-v2"
ENGLISH_FLOOR, JAPANESE_FLOOR = 10**-6.7, 10**-6.2  # the rarest words kept, as a share of running text
GRADES, NEIGHBOURS = ("concrete", "person", "place"), 12
AFTER_HEAD = r" (?:of|for|in|with|at|on|from|to|by|that|which|who|where|made|sold|bought|\w+ed|\w+ing) (?=\w+ )| of "
CONCRETE = {"person": 1, "place": 1, "thing": 1, "body": 0.7, "deed": 0.7, "activity": 0.5, "dealing": 0.3}


def embed(texts):
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    ids = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    vectors = np.zeros((len(texts), 384), np.float32)
    for length in set(map(len, ids)):
        alike = [i for i, row in enumerate(ids) if len(row) == length]
        for batch in np.array_split(alike, len(alike) // 128 + 1):
            x = np.array([ids[i] for i in batch])
            feed = {"input_ids": x, "attention_mask": np.ones_like(x), "token_type_ids": np.zeros_like(x)}
            vectors[batch] = model.run(None, feed)[0].mean(1)
    return vectors


def describe(wordnet, uses):
    """The commonest kind among these uses, how concrete they are, and how many of the nouns are people or places."""
    kinds = Counter()
    for (_, synset), share in uses.items():
        kinds[wordnet.kind(synset)] += share
    nouns = max(0.3, sum(share for (_, synset), share in uses.items() if synset[0] == "n"))
    return {
        "kind": max(kinds, key=kinds.get, default="notion"),
        "concrete": sum(CONCRETE.get(kind, 0) * share for kind, share in kinds.items()) if kinds else 0.5,
        "person": kinds["person"] / nouns,
        "place": (kinds["place"] / nouns) ** 0.5,  # "at the market" needs only one sense that is a place
    }


def english(wordnet, share):
    frequency = get_frequency_dict("en")
    names = {word.lower() for word in (share / "dict/american-english").read_text().split() if word.istitle()}
    for form, rate in frequency.items():
        if rate < ENGLISH_FLOOR or not re.fullmatch("[a-z]{2,}", form) or not (uses := wordnet.uses(form)):
            continue
        lemmas, parts = Counter(), Counter()
        for (lemma, synset), part in uses.items():
            lemmas[lemma] += part
            parts[synset[0]] += part
        lemma = lemmas.most_common(1)[0][0]
        senses = [use for use, part in uses.most_common(5) if part > 0.04]
        related = [*lemmas, *(word for use in senses for word in wordnet.synonyms(*use))]
        related = [word for word in dict.fromkeys(related) if frequency.get(word, 0) > 3e-6 and word != lemma]
        row = {"word": form, "lemma": lemma, "text": lemma, "rate": rate, "related": related[:8]}
        yield row | describe(wordnet, uses) | {"noun": parts["n"], "name": form in names}


def japanese(wordnet, share):
    frequency = get_frequency_dict("ja")
    entries = defaultdict(list)
    for line in (share / "edict/edict").read_text("euc_jp").splitlines()[1:]:
        match = re.fullmatch(r"(\S+) (?:\[(\S+)\] )?/(?:\((?:ateji|gikun|[io][kK]|io)[^)]*\) )*(\(([^)]*)\).*)/", line)
        if not match or match[4].startswith(("suf", "pref", "ctr", "n-suf", "n-pref", "prt", "aux")):
            continue
        word, reading, glosses, tags = match.groups()
        common = glosses.endswith("(P)")
        kana = "(uk)" in glosses.split("/")[0]
        entries[word].append((common, 1, tags, glosses))
        if reading and (kana or common):
            entries[reading].append((common and kana, 0, tags, glosses))
    for word, options in entries.items():
        common, _, tags, glosses = max(options, key=lambda option: option[:2])
        if not (common or frequency.get(word, 0) > JAPANESE_FLOOR) or re.fullmatch("[ぁ-ヶ]", word):
            continue
        for _ in range(3):  # notes in brackets, innermost first; sense numbers stay
            glosses = re.sub(r"\((?!\d+\))[^()]*\)|\{[^{}]*\}", "", glosses)
        senses = [list(filter(None, map(str.strip, sense.split("/")))) for sense in re.split(r"\(\d+\)", glosses)]
        if not (senses := [sense for sense in senses if sense]):
            continue
        phrases = [g.removeprefix("to ") for g in senses[0][:3] + [sense[0] for sense in senses[1:2]]]
        part = "v" if tags.startswith("v") else "n" if re.search(r"(?:^|,)n\b", tags) and "adj-na" not in tags else "ar"
        uses = Counter()
        for rank, phrase in enumerate(phrases, 1):
            words = re.split(AFTER_HEAD, phrase.lower())[0].split()
            head = wordnet.uses("_".join(words), part) or wordnet.uses(words[0 if part == "v" else -1], part)
            uses.update({use: weight / rank**1.5 for use, weight in head.items()})
        total = uses.total()
        related = [g.removeprefix("to ").removeprefix("be ").lower() for sense in senses[:4] for g in sense[:4]]
        related = [gloss.replace(" ", "_") for gloss in dict.fromkeys(related) if gloss.count(" ") < 2]
        row = {"word": word, "lemma": word, "text": ", ".join(phrases), "related": related[:6]}
        row |= {"rate": frequency.get(word, JAPANESE_FLOOR), "noun": part == "n", "name": False}
        yield row | describe(wordnet, {use: weight / total for use, weight in uses.items()})


def unit_vectors(texts):
    distinct = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    vectors = embed(list(distinct))[[distinct[text] for text in texts]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors - vectors.mean(0)


def add_meanings(rows):
    """Gives each row the signs of its vector, and evens out WordNet's quirks by its neighbours' grades."""
    vectors = unit_vectors([row["text"] for row in rows])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    grades = np.array([[row[grade] for grade in GRADES] for row in rows])
    sample = vectors[[row["word"] == row["lemma"] for row in rows]]
    known = grades[[row["word"] == row["lemma"] for row in rows]]
    batches = np.array_split(vectors, 100)
    neighbours = (n for batch in batches for n in np.argpartition(-batch @ sample.T, NEIGHBOURS)[:, :NEIGHBOURS])
    for row, vector, own, nearest in zip(rows, vectors, grades, neighbours, strict=True):
        row |= dict(zip(GRADES, 0.6 * own + 0.4 * known[nearest].mean(0), strict=True))
        row["meaning"] = np.packbits(vector > 0).tobytes()
    return rows


def build(share):
    wordnet = WordNet(share / "wordnet")
    rows = add_meanings(list(english(wordnet, share))) + add_meanings(list(japanese(wordnet, share)))
    lemmas = {row["word"] for row in rows if row["word"] == row["lemma"]}
    OUT.unlink(missing_ok=True)
    with closing(sqlite3.connect(OUT)) as db:
        db.execute(
            "CREATE TABLE words (word PRIMARY KEY, lemma, kind, concrete, person, place, noun, zipf, name, related,"
            " meaning) WITHOUT ROWID"
        )
        for row in sorted(rows, key=lambda row: row["word"]):
            own = row["word"] == row["lemma"]
            borrows = not own and row["lemma"] in lemmas  # an inflected form takes these from its lemma's row
            values = (
                row["word"], None if own else row["lemma"], row["kind"],
                *(round(100 * row[grade]) for grade in (*GRADES, "noun")),
                round(10 * np.log10(row["rate"]) + 90), row["name"],
                None if borrows else " ".join(row["related"]), None if borrows else row["meaning"],
            )  # fmt: skip
            db.execute("INSERT INTO words VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        db.commit()
        db.execute("VACUUM")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
