"""One round's request, and what this process has learnt about the server that it goes to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from diary.llm import history
from diary.llm.endpoint import Endpoint
from diary.llm.errors import Complaint, Failure
from diary.llm.types import Message, ToolSpec

# Fields that a round can do without. "store" is not one: leaving it out would let the provider keep the diary.
_OPTIONAL = ("stream_options", "tool_choice", "reasoning_content", "reasoning_details")


@dataclass
class Dialect:
    """How a model is spoken to. It starts from the profile, and changes when the server objects."""

    responses: bool
    effortless: bool
    calls_need_tools: bool
    token_limit_field: str
    omitted: set[str]


@cache
def _dialect(endpoint: Endpoint, model: str) -> Dialect:
    profile = endpoint.profile

    def among(pattern: str) -> bool:
        return bool(pattern and re.search(pattern, model))

    sent = {"stream_options": profile.asks_usage, "tool_choice": profile.can_force}
    return Dialect(
        responses=endpoint.api == "responses" if endpoint.api else among(profile.responses_models),
        effortless=among(profile.effortless_models),
        calls_need_tools=profile.calls_need_tools,
        token_limit_field=profile.token_limit_field,
        omitted={name for name, wanted in sent.items() if not wanted},
    )


@dataclass
class Request:
    endpoint: Endpoint
    model: str
    system: str
    messages: list[Message]
    tools: Sequence[ToolSpec]
    force: bool
    max_tokens: int | None

    @property
    def dialect(self) -> Dialect:
        return _dialect(self.endpoint, self.model)

    @property
    def provider(self) -> str:
        """The tag on echoed state. A router's models do not accept each other's, so it names the model too."""
        return f"{self.endpoint.host} {self.model}"

    def history(self) -> list[Message]:
        return history.prepare(
            self.messages,
            provider=self.provider,
            short_ids=self.endpoint.profile.short_ids,
            keep_calls=bool(self.tools) or not self.dialect.calls_need_tools,
        )

    def without_refused(self, fields: dict[str, Any]) -> dict[str, Any]:
        omitted = self.dialect.omitted
        return {name: value for name, value in fields.items() if name not in omitted}

    def adapt(self, complaint: Complaint, sent: dict[str, Any]) -> None:
        """Change the dialect if the server objected, by name, to something in `sent` that can be put another way."""
        if complaint.kind not in (Failure.REQUEST, Failure.NO_TOOLS, Failure.MODEL):
            return
        dialect, words = self.dialect, complaint.words.replace("include_usage", "stream_options")
        if "reasoning_effort" in words:
            if "reasoning_effort" not in sent:
                dialect.effortless = True
            elif self.endpoint.profile.responses_models and not self.endpoint.api:
                dialect.responses = True
        elif "max_tokens" in sent and "max_completion_tokens" in words:
            dialect.token_limit_field = "max_completion_tokens"
        elif named := {name for name in _OPTIONAL if re.search(rf"\b{name.replace('_', '[_ ]')}\b", words)}:
            # A server may also name a field because it misses it.
            present = set(sent).union(*sent.get("messages", ()))
            if not re.search("must be passed back|missing", words):
                dialect.omitted |= named & present
        elif not self.tools and re.search(r"\btools\b|toolconfig", words):
            dialect.calls_need_tools = True
