"""Reading a long stream ten times a second, instead of once for every token.

A token's way up through the HTTP client and out to the browser costs several times its decoding, and the same for one
token as for five. So bytes wait at the socket, and all streams pass theirs on together. The end of a response never
waits, so a turn takes no longer.
"""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

import aiohttp

SECONDS = 0.1
_LAST_CHUNK = b"0\r\n\r\n"

_waiting: WeakKeyDictionary[asyncio.AbstractEventLoop, list["_Gatherer"]] = WeakKeyDictionary()


def gather(stream: Any) -> None:
    """For the rest of the response behind one of the SDK's streams. If the SDK has moved it, reading is only slower."""
    response = getattr(getattr(stream, "_stream", None), "_aiohttp_response", None)
    if response and response.connection and (transport := response.connection.transport):
        transport.set_protocol(_Gatherer(transport, response.content))


class _Gatherer(asyncio.Protocol):
    """Stands between a socket and aiohttp, until the response has ended and the connection goes back to its pool."""

    def __init__(self, transport: asyncio.Transport, content: aiohttp.StreamReader) -> None:
        self._inner: Any = transport.get_protocol()
        self._parts: list[bytes] = []
        self._loop = asyncio.get_running_loop()
        self._due = _waiting.setdefault(self._loop, [])
        self._transport = transport
        content.on_eof(self._step_aside)

    def _step_aside(self) -> None:
        if not self._transport.is_closing():
            self._transport.set_protocol(self._inner)

    def data_received(self, data: bytes) -> None:
        self._parts.append(data)
        if data.endswith(_LAST_CHUNK):
            self.pass_on()
        elif len(self._parts) == 1:
            if not self._due:
                self._loop.call_later(SECONDS, _pass_all_on, self._due)
            self._due.append(self)

    def pass_on(self) -> None:
        if self._parts:
            data, self._parts = b"".join(self._parts), []
            self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        self.pass_on()
        return self._inner.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self.pass_on()
        self._inner.connection_lost(exc)


def _pass_all_on(due: list[_Gatherer]) -> None:
    while due:
        due.pop().pass_on()
