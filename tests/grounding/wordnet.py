"""Reads WordNet 3.0's database files for build_lexicon."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y oes:o",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
# Lexicographer files, by their numbers in lexnames(5WN).
KINDS = {
    "person": {18},
    "thing": {5, 6, 13, 17, 19, 20, 27},
    "body": {8},
    "activity": {4, 11},
    "deed": {29, 33, 34, 35, 36, 38, 43},
    "dealing": {32, 39, 40, 41},
    "time": {28, 23},
    "feeling": {12, 37},
}
# A noun under one of these senses (lemma, sense number) is a place.
PLACES = [
    ("building", 1), ("establishment", 4), ("facility", 1), ("housing", 1), ("room", 1), ("area", 5), ("road", 1),
    ("geographical_area", 1), ("district", 1), ("geological_formation", 1), ("body_of_water", 1), ("workplace", 1),
    ("building_complex", 1), ("educational_institution", 1), ("path", 2), ("bridge", 1), ("forest", 1), ("porch", 1),
    ("stadium", 1), ("land", 4), ("balcony", 2), ("platform", 1), ("tower", 1), ("place_of_business", 1),
    ("passageway", 1), ("shop", 1), ("way", 6), ("pier", 1), ("bathhouse", 1), ("tract", 1), ("yard", 2),
]  # fmt: skip


class WordNet:
    def __init__(self, folder: Path):
        self.synsets, self.senses, self.irregular = {}, {}, defaultdict(list)
        for pos, name in PARTS.items():
            for fields in rows(folder / f"data.{name}"):
                end = 4 + 2 * int(fields[3], 16)
                links = fields[end + 1 : end + 1 + 4 * int(fields[end])]
                words = [word.split("(")[0] for word in fields[4:end:2]]
                pointers = [(links[i], (links[i + 2], links[i + 1]), links[i + 3]) for i in range(0, len(links), 4)]
                self.synsets[pos, fields[0]] = int(fields[1]), words, pointers
            for fields in rows(folder / f"index.{name}"):
                self.senses[fields[0], pos] = [(pos, offset) for offset in fields[-int(fields[2]) :]]
            for fields in rows(folder / f"{name}.exc"):
                self.irregular[fields[0], pos] += fields[1:]
        self.counts = {
            (key.split("%")[0], ("nvara"[int(key.split("%")[1][0]) - 1], offset)): int(count)
            for key, offset, _, count in rows(folder / "index.sense")
        }
        self.places = {self.senses[lemma, "n"][number - 1] for lemma, number in PLACES}
        self.kind = cache(self.kind)

    def uses(self, form, parts="nvar"):
        """Each (lemma, synset) that a form may stand for as a common word, with its share of the form's use."""
        found = Counter()
        for pos in parts:
            rules = [rule.split(":") for rule in ENDINGS[pos].split()]
            stems = [form.removesuffix(old) + new for old, new in rules if form.endswith(old) and len(form) > 3]
            for lemma in dict.fromkeys([form, *self.irregular[form, pos], *stems]):
                for rank, synset in enumerate(self.senses.get((lemma, pos), []), 1):
                    if lemma in self.synsets[synset][1] and (lemma == form or not form.endswith("ss")):
                        found[lemma, synset] = self.counts.get((lemma, synset), 0) + (2 if pos == "n" else 1) / rank**2
        total = found.total()
        return Counter({use: count / total for use, count in found.items()})

    def is_place(self, synset):
        parents = (target for symbol, target, _ in self.synsets[synset][2] if symbol == "@")
        return synset in self.places or any(map(self.is_place, parents))

    def kind(self, synset):
        if synset[0] in "ar":
            return "quality"
        if synset[0] == "n" and self.is_place(synset):
            return "place"
        return next((kind for kind, files in KINDS.items() if self.synsets[synset][0] in files), "notion")

    def synonyms(self, lemma, synset):
        """The synset's words, and those derived from this lemma."""
        _, words, pointers = self.synsets[synset]
        found = list(words)
        for symbol, target, ends in pointers:
            if symbol in "+\\" and ends != "0000" and words[int(ends[:2], 16) - 1] == lemma:
                found.append(self.synsets[target][1][int(ends[2:], 16) - 1])
        return [word for word in found if word.isalpha() and word.islower()]


def rows(path):
    return (line.split("|")[0].split() for line in path.read_text().splitlines() if not line.startswith(" "))
