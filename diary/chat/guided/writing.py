"""The model rewrites notes as an entry, a passage at a time: given a long text, it would summarise."""

import re
from dataclasses import replace
from typing import Any

import orjson

from diary.chat import chats
from diary.chat import prompts as shared_prompts
from diary.chat.calls import Conversation
from diary.chat.guided import fidelity, prompts
from diary.llm import client
from diary.llm.draft import FieldStream
from diary.llm.types import Answer, Deaf, Listener, Message, parse_object
from diary.models import Rewrite

PASSAGE = 350  # characters
_ENTRY = r"""root ::= "{\"title\":\"" letter{1,60} "\",\"body\":\"" (letter | "\\n")+ "\"}"
letter ::= [^"\\\x00-\x1f] | "\\\""
"""


async def generate(
    talk: Conversation, system: str, messages: list[Message], listener: Listener, max_tokens: int, **fields: Any
) -> Answer:
    """One request, with `fields` that only llama.cpp takes. Its tokens count towards the turn."""
    endpoint = replace(talk.endpoint, profile=replace(talk.endpoint.profile, body=fields))
    answer = await client.ask(
        endpoint, system=system, messages=messages, tools=(), listener=listener, max_tokens=max_tokens
    )
    talk.turn.input_tokens += answer.usage.input_tokens
    talk.turn.output_tokens += answer.usage.output_tokens
    return answer


def passages(notes: str) -> list[str]:
    """The notes in order, cut at paragraphs, else sentences, else words. Each ends with the space that followed it."""
    found = []
    while len(notes) > PASSAGE:
        cuts = (
            match.end()
            for pattern in (r"\n\s*\n", r"[.!?]\s+|[。！？\n]", r"\s")
            if (match := re.match(rf"(?s).{{{PASSAGE // 5},}}(?:{pattern})", notes[:PASSAGE]))
        )
        cut = next(cuts, PASSAGE)
        found.append(notes[:cut])
        notes = notes[cut:]
    return [*found, notes]


class Preview(Deaf):
    """Hears each passage's JSON, and shows them all to `live` as the arguments of one call."""

    def __init__(self, live: Listener, tool: str, body_field: str) -> None:
        self._live, self._tool, self._body_field = live, tool, body_field
        self._settled = self._shown = {"title": "", "body": ""}
        self._fields = FieldStream(("title", "body"))
        self._sent = ""

    def text(self, delta: str) -> None:
        for field, piece in self._fields.feed(delta):
            if field == "body" or not self._settled["title"]:
                self._show({**self._shown, field: self._shown[field] + piece})

    def reset(self) -> None:
        self.settle(**self._settled)

    def settle(self, title: str, body: str) -> None:
        """This much stands, whatever was shown. What is heard next is a new passage."""
        self._settled, self._fields = {"title": title, "body": body}, FieldStream(("title", "body"))
        self._show(self._settled)

    def _show(self, entry: dict[str, str]) -> None:
        self._shown = entry
        fields = {"title": entry["title"]} | ({self._body_field: entry["body"]} if entry["body"] else {})
        unfinished = orjson.dumps(fields).decode().removesuffix('"}')
        if not unfinished.startswith(self._sent):
            self._live.reset()
            self._sent = ""
        self._live.arguments(0, self._tool, unfinished[len(self._sent) :])
        self._sent = unfinished


async def write(talk: Conversation, notes: str, preview: Preview) -> tuple[str, str]:
    """A title and a body."""
    writer = talk.turn.writer
    degree = Rewrite(writer.rewrite)
    system = "\n".join([prompts.REWRITE, *shared_prompts.style(writer)])
    title, body = "", ""
    for passage in passages(notes):
        if not passage.strip():
            continue
        most_tokens = 60 + len(passage.encode())
        messages = prompts.rewrite(passage.strip(), degree)
        answer = await generate(talk, system, messages, preview, most_tokens, grammar=_ENTRY, temperature=0)
        entry = parse_object(answer.text) or {"title": "", "body": ""}
        written = fidelity.without_padding(passage, entry["body"])
        if not fidelity.keeps_to(passage, written) or await fidelity.drops_news(talk.endpoint, passage, written):
            written = await fidelity.own_words(talk.endpoint, passage, written)
            if not fidelity.is_drawn_from(passage, entry["title"]):
                entry["title"] = ""
        title = title or entry["title"].strip() or chats.title_from(written)
        gap = "\n\n" if passage[len(passage.rstrip()) :].count("\n") else " "
        body += written + gap
        preview.settle(title, body)
    return title, body.strip()
