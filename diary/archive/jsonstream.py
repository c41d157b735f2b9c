"""The members of a JSON object one at a time, so that a file of any size is read in little memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from django.utils.translation import gettext as _

from diary.archive.records import MAX_ENTRY_CHARS, Unreadable, too_long

# The standard decoder, unlike streaming ones, accepts the half emoji and raw newlines that real exports hold.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


class _Cursor:
    def __init__(self, text: TextIO) -> None:
        self.text, self.buffer, self.at, self.lines = text, "", 0, 1

    def _more(self) -> bool:
        self.lines += self.buffer.count("\n", 0, self.at)
        rest = self.buffer[self.at :]
        chunk = self.text.read(max(1 << 16, len(rest)))
        self.buffer, self.at = rest + chunk, 0
        return bool(chunk)

    def take(self, character: str) -> bool:
        while True:
            self.at = _SPACE.match(self.buffer, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.buffer) or not self._more():
                break
        found = self.buffer.startswith(character, self.at)
        self.at += len(character) * found
        return found

    def value(self) -> Any:
        self.take("")
        while True:
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                line = self.lines + error.lineno - 1
                if len(self.buffer) - self.at > 4 * MAX_ENTRY_CHARS:  # room for escapes, and for revisions
                    cut_short = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 10
                    raise too_long() if cut_short else _broken(line) from None
                if not self._more():
                    raise _broken(line) from None
            except (RecursionError, ValueError):
                raise self.broken() from None
            else:
                # A number at the buffer's end may go on in the next chunk.
                if isinstance(value, int | float) and len(self.buffer) - end < 3 and self._more():
                    continue
                self.at = _DECODER.raw_decode(self.buffer, self.at)[1] if isinstance(value, int | float) else end
                return value

    def each(self, closing: str) -> Iterator[None]:
        while not self.take(closing):
            yield
            self.take(",")

    def broken(self) -> Unreadable:
        return _broken(self.lines + self.buffer.count("\n", 0, self.at))


def _broken(line: int) -> Unreadable:
    return Unreadable(_("The JSON breaks off or is invalid at line %(line)d. The rest was not read.") % {"line": line})


def members(text: TextIO, *spread: str) -> Iterator[tuple[str, Any]]:
    """Yield each key with its value. A list under a key in `spread` comes item by item, as does a bare list."""
    cursor = _Cursor(text)
    if cursor.take("["):
        yield from ((spread[0], cursor.value()) for _item in cursor.each("]"))
        return
    if not cursor.take("{"):
        raise cursor.broken()
    for _member in cursor.each("}"):
        key = cursor.value()
        if not isinstance(key, str) or not cursor.take(":"):
            raise cursor.broken()
        if key in spread and cursor.take("["):
            yield from ((key, cursor.value()) for _item in cursor.each("]"))
        else:
            yield key, cursor.value()
