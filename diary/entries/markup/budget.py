"""A cap on the work that one body may cost.

It counts work rather than time, so a body always renders the same way, however busy the machine is.
"""

# Costs are in microseconds on a small server.
LIMIT = 500_000
LINE = 5
CELL = 3
PASSAGE = 25
MARK = 8


class TooCostly(Exception):
    """The body would take too long to render."""


class Budget:
    def __init__(self) -> None:
        self.left = LIMIT

    def spend(self, cost: int) -> None:
        self.left -= cost
        if self.left < 0:
            raise TooCostly
