"""Scores the grounding check: python -m tests.grounding.score [-v] FILE...

A .jsonl file has a case a line: {"lang", "said", "body", "invented": [{"text", "kind"}]}.
A .txt file's lines are `message / message > body`, where `[kind:invented text|faithful text]` makes two cases of one.
"""

import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from diary.entries.grounding import find_unsupported

CASES = Path(__file__).with_name("cases")
KINDS = {"n": "name", "p": "place", "#": "number", "e": "event"}
CHOICE = re.compile(r"\[([np#e]):([^|\]]*)\|?([^\]]*)\]")


class Case(NamedTuple):
    lang: str
    said: list[str]
    body: str
    invented: list[tuple[int, int, str]]


def load(path):
    for line in Path(path).read_text("utf-8").splitlines():
        if Path(path).suffix == ".jsonl":
            row = json.loads(line)
            found = [(row["body"].index(item["text"]), item) for item in row["invented"]]
            yield Case(row["lang"], row["said"], row["body"], [(i, i + len(x["text"]), x["kind"]) for i, x in found])
            continue
        said, body = line.split(" > ")
        lang, invented = Path(path).stem[-2:], []
        yield Case(lang, said.split(" / "), CHOICE.sub(r"\3", body), [])
        while match := CHOICE.search(body):
            invented.append((match.start(), match.start() + len(match[2]), KINDS[match[1]]))
            body = body[: match.start()] + match[2] + body[match.end() :]
        if invented:
            yield Case(lang, said.split(" / "), body, invented)


def tally(cases, verbose=False):
    """An invention is found when a mark overlaps it, and covered when marks hold half of it."""
    counts = Counter()
    for case in cases:
        began = time.process_time()
        spans = find_unsupported(case.body, case.said)
        counts["seconds"] += time.process_time() - began
        marked = {i for span in spans for i in range(*span)}
        counts.update(entries=1, text=len(case.body), marked=len(marked))
        counts.update(faithful=int(not case.invented), alarms=int(bool(spans) and not case.invented))
        if verbose and spans and not case.invented:
            print("ALARM", [case.body[a:b] for a, b in spans], case.said)
        for start, end, kind in case.invented:
            overlap = len(marked.intersection(range(start, end)))
            counts.update({"inventions": 1, kind: 1, "found": int(overlap > 0), f"found {kind}": int(overlap > 0)})
            counts["covered"] += 2 * overlap >= end - start
            if verbose and not overlap:
                print("MISS", kind, repr(case.body[start:end]), case.said)
    return counts


def report(lang, counts):
    def share(part, whole):
        return f"{counts[part]}/{counts[whole]} ({counts[part] / (counts[whole] or 1):.0%})"

    kinds = ", ".join(f"{kind} {counts[f'found {kind}']}/{counts[kind]}" for kind in KINDS.values())
    return (
        f"{lang}: found {share('found', 'inventions')} [{kinds}], covered {share('covered', 'inventions')},"
        f" faithful entries marked {share('alarms', 'faithful')}, text marked {share('marked', 'text')},"
        f" {1000 * counts['seconds'] / counts['entries']:.1f} ms an entry"
    )


if __name__ == "__main__":
    everything = [case for name in sys.argv[1:] if name != "-v" for case in load(name)]
    for language in sorted({case.lang for case in everything}):
        print(report(language, tally([case for case in everything if case.lang == language], "-v" in sys.argv)))
