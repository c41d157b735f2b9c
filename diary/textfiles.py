"""Bytes to text, for every file that a person hands in."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TextIO

from django.utils.translation import gettext as _

# Guessing among everything that chardet knows goes wrong on short files.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc-jp", "cp1252"]
_BLOCK = 1 << 16
_SAMPLE = 1 << 20


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, with \\n line ends and no BOM, and the encoding that it was read in.

    Raises ValueError if the bytes are not text, or not in the given encoding.
    """
    encoding = encoding or _detect(data)
    with _reading(io.BytesIO(data), encoding) as text:
        return text.read(), encoding


@contextmanager
def stream(opener: Callable[[], IO[bytes]], encoding: str | None = None) -> Iterator[TextIO]:
    """Like `decode`, for a file too large to hold. The stream's `encoding` is the one that it is read in."""
    if not encoding:
        sample = b""
        with opener() as file:
            # Plain ASCII says nothing about the encoding, however much of it comes first.
            while len(sample) < _SAMPLE and (block := file.read(_BLOCK) + file.readline(_SAMPLE)):
                if not block.isascii() or b"\0" in block:
                    sample += block
        encoding = _detect(sample)
    with opener() as file, _reading(file, encoding) as text:
        yield text


def _detect(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise ValueError(_("This is not a text file."))
    return encoding


@contextmanager
def _reading(file: IO[bytes], encoding: str) -> Iterator[TextIO]:
    try:
        text = io.TextIOWrapper(file, encoding)
    except LookupError:
        raise ValueError(_("There is no encoding called %(encoding)s.") % {"encoding": encoding}) from None
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text
    except UnicodeError:
        message = _("The file cannot be read as %(encoding)s. Save it as UTF-8, or name its encoding.")
        raise ValueError(message % {"encoding": encoding}) from None
