"""Reading a file of sample chats."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

BUILT_IN = Path(__file__).with_name("samples.toml")

# A request asks for an entry, an account only tells of the day, and small talk is no entry at all.
Kind = Literal["request", "account", "talk"]


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Literal["en", "ja"]
    kind: Kind
    say: list[str] = Field(min_length=1)
    facts: list[str] = []  # Each must be in the entry. "|" separates the ways that it may be written.


def load(path: Path, language: str | None = None, limit: int | None = None) -> list[Sample]:
    """At most `limit` of each kind in each language. Raises OSError or ValueError for a bad file."""
    return [
        Sample.model_validate({"language": code, "kind": kind, **chat})
        for code, kinds in tomllib.loads(path.read_text(encoding="utf-8-sig")).items()
        if language in (None, code)
        for kind, chats in kinds.items()
        for chat in chats[:limit]
    ]
