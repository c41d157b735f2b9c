from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def pages(rows: QuerySet[Row], size: int = 200) -> Iterator[list[Row]]:
    """The rows in the order in which they were made. No cursor stays open while a slow download waits."""
    keys = list(rows.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        yield list(rows.model._default_manager.filter(pk__in=keys[start : start + size]).order_by("pk"))
