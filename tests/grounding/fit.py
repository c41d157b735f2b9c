"""Fits diary/entries/grounding/weights.json to the tuning cases: python -m tests.grounding.fit

It is a logistic regression on the signals of each unsaid word. No word has a weight of its own.
"""

import json

import numpy as np

from diary.entries.grounding.evidence import Evidence
from diary.entries.grounding.marks import WEIGHTS
from diary.entries.grounding.reading import read
from diary.entries.grounding.signals import Alignment
from diary.entries.grounding.text import prose

from .score import CASES, load

FOLDS = 8
RIDGE = 1.0
ALARMS = 0.07  # the share of faithful entries that may pass the threshold, in cross-validation


def examples(cases):
    """(case number, signals, the invention that the word lies in or None) for each word that the weights judge."""
    for number, case in enumerate(cases):
        sentences = read(prose(case.body))
        alignment = Alignment(sentences, Evidence(case.said))
        for sentence in sentences:
            for word, signals in alignment.signals(sentence).items():
                inside = next((i for i in case.invented if i[0] <= word.start < i[1]), None)
                if word.role != "name" and (inside or not case.invented):
                    yield number, signals, inside


def regress(x, y, importance):
    weights = np.zeros(x.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * importance * p * (1 - p)) @ x + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (importance * (p - y)) + RIDGE * weights)
    return weights


def fit(cases):
    numbers, signals, inventions = zip(*examples(cases), strict=True)
    names = ["bias", *signals[0]]
    x = np.array([[1, *row.values()] for row in signals], float)
    y = np.array([invention is not None for invention in inventions])
    # One mark finds an invention, so its words share one vote.
    keys = list(zip(numbers, inventions, strict=True))
    importance = np.array([2 / keys.count(key) if key[1] else 1 for key in keys])
    groups = {said: i % FOLDS for i, said in enumerate(dict.fromkeys(tuple(case.said) for case in cases))}
    folds = np.array([groups[tuple(cases[number].said)] for number in numbers])
    scores = np.zeros(len(y))
    for fold in range(FOLDS):
        rest = folds != fold
        scores[~rest] = x[~rest] @ regress(x[rest], y[rest], importance[rest])
    highest = {(number, None): -9.0 for number, case in enumerate(cases) if not case.invented}
    for key, score in zip(keys, scores, strict=True):
        highest[key] = max(highest.get(key, -9), score)
    threshold = np.quantile([score for key, score in highest.items() if not key[1]], 1 - ALARMS)
    found = np.mean([score > threshold for key, score in highest.items() if key[1] and key[1][2] == "event"])
    print(f"cross-validated: {found:.0%} of events found, at {ALARMS:.0%} false alarms")
    weights = regress(x, y, importance)
    weights[0] -= threshold
    return dict(zip(names, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    fitted = {lang: fit(list(load(CASES / f"tuning-{lang}.txt"))) for lang in ("en", "ja")}
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n")
