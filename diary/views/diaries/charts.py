"""The geometry of a bar chart. It is in percentages, so that a chart fits any width and its text keeps its size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

LABEL_LETTERS = 36  # About as many as fit under a chart on a phone, with space between them.


@dataclass(frozen=True)
class Bar:
    kind: str
    title: str
    x: str
    y: str
    width: str
    height: str


@dataclass(frozen=True)
class Chart:
    top: str  # The tallest column's value. Empty if there is nothing to draw.
    bars: list[Bar]
    labels: list[tuple[str, str]]


def bars(names: Sequence[str], labels: Sequence[str], columns: Sequence[Mapping[str, int]]) -> Chart:
    """Each column's values are stacked from the bottom, and their keys become classes."""
    top = max((sum(column.values()) for column in columns), default=0)
    if not top:
        return Chart("", [], [])
    step = 100 / len(columns)
    width = min(step * 0.7, 8)
    drawn = []
    for place, column in enumerate(columns):
        y = 100.0
        for kind, value in column.items():
            if value:
                y -= (height := 100 * value / top)
                box = ((place + 0.5) * step - width / 2, y, width, height)
                drawn.append(Bar(kind, f"{names[place]}: {value:,}", *map(_percent, box)))
    every = ceil(len(labels) * max(map(len, labels)) / LABEL_LETTERS)
    placed = [(_percent((place + 0.5) * step), label) for place, label in enumerate(labels)]
    return Chart(f"{top:,}", drawn, placed[every // 2 :: every])


def _percent(value: float) -> str:
    return f"{value:.2f}%"
