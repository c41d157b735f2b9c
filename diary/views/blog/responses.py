"""Pages that are kept once made, and that a browser asks about again each time.

A page is kept under all that it depends on, which is read from the database for every request. So a change needs no
message to this process or any other: the old page is simply never looked up again.
"""

import datetime as dt
import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import http_date
from django.utils.translation import get_language

KEPT_BYTES = 4_000_000


class Body(NamedTuple):
    content: bytes
    etag: str

    @classmethod
    def of(cls, text: str) -> "Body":
        content = text.encode()
        return cls(content, f'"{hashlib.blake2b(content, digest_size=12).hexdigest()}"')


class _Shelf:
    """Bounded by size, since an entry can be long. The page that was made first goes first."""

    def __init__(self) -> None:
        self.bodies: dict[Hashable, Body] = {}
        self.size = 0
        self.lock = threading.Lock()

    def add(self, key: Hashable, body: Body) -> None:
        with self.lock:
            if self.bodies.setdefault(key, body) is body:
                self.size += len(body.content)
            while self.size > KEPT_BYTES:
                self.size -= len(self.bodies.pop(next(iter(self.bodies))).content)


_shelf = _Shelf()


def kept(state: Hashable, make: Callable[[], str]) -> Body:
    """`state` names the page, and changes whenever its content would."""
    key = state, get_language(), settings.DIARY_SITE_URL
    if (body := _shelf.bodies.get(key)) is None:
        _shelf.add(key, body := Body.of(make()))
    return body


def respond(
    request: HttpRequest, body: Body, kind: str = "text/html", changed_at: dt.datetime | None = None
) -> HttpResponse:
    """The body, or 304 if the reader has it."""
    response = HttpResponse(body.content, content_type=f"{kind}; charset=utf-8")
    response["ETag"] = body.etag
    response["Cache-Control"] = "private, no-cache" if request.user.is_authenticated else "no-cache"
    # An HTTP date has whole seconds. It is given only once its second is over, so that no later change can share it.
    second = int(changed_at.timestamp()) if changed_at else None
    if second is not None and second + 1 < dt.datetime.now(dt.UTC).timestamp():
        response["Last-Modified"] = http_date(second)
    else:
        second = None
    return get_conditional_response(request, body.etag, second, response) or response
