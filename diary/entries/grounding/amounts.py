"""Which of an entry's numbers were never said."""

import datetime
import re
from collections import defaultdict

from .evidence import MONTHS, Evidence
from .numbers import MEASURES
from .words import Number

MEASURED = {f"{size} {measure}" for measure, size in MEASURES.values()} | {"clock"}


def unsaid_numbers(text: str, numbers: list[Number], evidence: Evidence, day: datetime.date | None) -> list[Number]:
    units = {value: {number.unit for number in said} for value, said in evidence.numbers.items()}
    told = {value for number in numbers for value in number.values}
    told_with_unit = {(value, number.unit) for number in numbers for value in number.values}
    # Numbers that the entry has lost, by unit: another number with that unit may have taken the place of each.
    everything = (number for said in evidence.numbers.values() for number in said)
    orphaned = {n.unit: n for n in everything if n.unit and not n.weak and told.isdisjoint(n.values)}
    repeats = _repeats(numbers, evidence, orphaned)

    def is_said(number: Number) -> bool:
        matches = [(value, unit) for value in number.values for unit in units.get(value, ())]
        if any(unit == number.unit or isinstance(value, str) for value, unit in matches):
            return True
        if day and _is_the_date(text, number, day):
            return True
        if number.unit in orphaned and all(unit for _, unit in matches):
            return number.weak and not (number.unit in MEASURED and text[number.start] != "一")
        # The 10 of "10 min" does not also vouch for "ten squats".
        return number.weak or any(not (match[1] in MEASURED and match in told_with_unit) for match in matches)

    return [number for number in numbers if number in repeats or not is_said(number)]


def _repeats(numbers: list[Number], evidence: Evidence, orphaned: dict[str, Number]) -> set[Number]:
    """Said "20 reps, then 10 reps"; written "20 reps, then 20 reps"."""
    alike = defaultdict(list)
    for number in numbers:
        if number.unit in orphaned and not number.weak:
            alike[frozenset(number.values), number.unit].append(number)
    found = set()
    for (values, unit), told in alike.items():
        said = {n for value in values for n in evidence.numbers.get(value, [])[:2]}
        if len(told) == 2 and len(said) == 1:
            kept, lost = said.pop(), orphaned[unit]
            found.add(told[(kept.message, kept.start) < (lost.message, lost.start)])
    return found


def _is_the_date(text: str, number: Number, day: datetime.date) -> bool:
    if day.year in number.values:
        return True
    before, written = text[max(0, number.start - 16) : number.start].lower(), text[number.start : number.end]
    after = text[number.end : number.end + 16].lower()
    month = MONTHS[day.month - 1][:3]
    if day.month in number.values and (after.startswith("月") or re.match(rf"[-/.]0?{day.day}\b", after)):
        return True
    if day.month in number.values and re.search(rf"\b0?{day.day}[-/]$", before):
        return True
    return day.day in number.values and bool(
        re.search(rf"(?:\b{month}\w*\.? (?:the )?|月|\b0?{day.month}[-/.])$", before)
        or re.match(rf"(?: of)? {month}|[-/]0?{day.month}\b", after)
        or (before.endswith("the ") and written.endswith(("st", "nd", "rd", "th")))
    )
