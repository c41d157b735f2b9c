"""Reading a long stream several times a second, instead of once for every token.

A token's way up through the HTTP client and out to the browser costs several times its decoding, and the same for one
token as for five. So bytes wait at the socket, and all streams pass theirs on together. The end of a response never
waits, so a turn takes no longer.
"""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

import aiohttp

# A lone writer sees smooth text. The more streams are open, the more each gathers.
SECONDS = 0.05
SECONDS_A_STREAM = 0.004
MOST_SECONDS = 0.25
GROUP = 64
_LAST_CHUNK = b"0\r\n\r\n"


class _Beat:
    """Streams share timers, in groups small enough that passing one on holds nothing else up for long."""

    def __init__(self) -> None:
        self._group: list[_Gatherer] = []
        self._waiting = self._streams = 0

    def add(self, gatherer: "_Gatherer") -> None:
        if not 0 < len(self._group) < GROUP:
            self._group = []
            wait = min(SECONDS + self._streams * SECONDS_A_STREAM, MOST_SECONDS)
            asyncio.get_running_loop().call_later(wait, self._strike, self._group)
        self._group.append(gatherer)
        self._waiting += 1

    def _strike(self, group: list["_Gatherer"]) -> None:
        self._streams, self._waiting = self._waiting, self._waiting - len(group)
        while group:
            group.pop().pass_on()


_beats: WeakKeyDictionary[asyncio.AbstractEventLoop, _Beat] = WeakKeyDictionary()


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
        self._beat = _beats.setdefault(asyncio.get_running_loop(), _Beat())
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
            self._beat.add(self)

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
