"""Finds what an entry says that its writer never did. Offsets are code points of the Markdown body."""

from .edits import carry, without
from .marks import find_unsupported
from .removal import remove
from .sources import find_sources
from .text import Span

__all__ = ["Span", "carry", "find_sources", "find_unsupported", "remove", "without"]
