"""One round, from what the turn has done so far and what kind of message began it."""

import datetime as dt
import re
import secrets
from typing import Any

import orjson
from django.utils.translation import gettext as _

from diary.chat import history, replies, turns
from diary.chat.calls import Conversation
from diary.chat.guided import notes, prompts, reading, writing
from diary.chat.live import cards
from diary.llm import client
from diary.llm.local.completion import complete
from diary.llm.types import Answer, Call, Message
from diary.models import Mode, Revision
from diary.site.threads import in_database

TURNS_SHOWN = 3
FIXABLE = 2000  # The characters at the end of an entry that the model is shown for a correction.
_TWO_SENTENCES = r"""root ::= sentence (" " sentence)?
sentence ::= [^.!?\n<{]+ [.!?]
"""
_DIARY_TOOLS = ("create_diary", "update_diary", "search_diaries", "read_diary")


async def ask(talk: Conversation) -> Answer:
    turn = talk.turn
    if turn.transcript:
        return await _report(talk)
    if turn.mode == Mode.NONE:
        return await _chat(talk)
    if turn.chat_id is None:
        return await _save(talk, turn.text)

    kind = "save" if turn.mode == Mode.WRITE else (await reading.gist(talk.endpoint, turn.text)).kind
    entry = await in_database(_last_entry, talk)
    if kind == "fix" and entry:
        return await _fix(talk, entry)
    if kind == "search":
        return await _search(talk)
    if kind == "command" and (others := [tool.spec for name, tool in talk.tools.items() if name not in _DIARY_TOOLS]):
        return await client.ask(
            talk.endpoint, system=prompts.ACT, messages=talk.current.messages(), tools=others, max_tokens=300
        )
    if kind in ("chat", "command", "private"):
        return await _chat(talk)

    if told := await notes.gather(talk, asked=kind == "save"):
        return await _save(talk, told, entry if turn.mode == Mode.AUTO else None, adding=kind == "add")
    if entry and kind == "add":
        return Answer(_not_done())
    if entry:
        return Answer(_("I found nothing new to add to your entry: %(link)s") % {"link": entry.diary.url})
    if turn.mode == Mode.WRITE and not turns.is_button(turn.text):
        return await _save(talk, turn.text)
    return Answer(_("Tell me something about your day first, and I will write it down."))


def _call(name: str, **arguments: Any) -> Answer:
    return Answer(calls=[Call(f"call_{secrets.token_hex(8)}", name, orjson.dumps(arguments).decode())])


def _last_entry(talk: Conversation) -> Revision | None:
    """The chat's latest entry as it stands now, among those that the model may see."""
    wrote = [pk for exchange in talk.earlier for message in exchange.transcript for pk in message.get("wrote", ())]
    written = Revision.objects.filter(pk__in=wrote[-1:]).select_related("diary__current__diary").first()
    return written.diary.latest if written else None


async def _save(talk: Conversation, told: str, entry: Revision | None = None, *, adding: bool = False) -> Answer:
    """More about the day of `entry` goes into it."""
    turn = talk.turn
    stated = None if turn.preset.get("date") else await reading.day_of(talk.endpoint, told, turn.day)
    day = stated or (entry.date if entry and adding else turn.day)
    if entry and day == entry.date:
        _title, body = await writing.write(talk, told, writing.Preview(talk.live, "update_diary", "append"))
        return _call("update_diary", append=body)
    title, body = await writing.write(talk, told, writing.Preview(talk.live, "create_diary", "body"))
    return _call("create_diary", title=title, body=body, date=day.isoformat())


async def _fix(talk: Conversation, entry: Revision) -> Answer:
    grammar = r"""root ::= " title " text | " replace " text " with " (text | "\"\"")
text ::= "\"" [^"\n]{1,200} "\""
"""
    prompt = prompts.fix(entry.body[-FIXABLE:], reading.glance(talk.turn.text))
    match re.findall(r'"([^"]*)"', await complete(talk.endpoint, prompt, grammar)):
        case [old, new]:
            return _call("update_diary", old_text=old, new_text=new)
        case [title]:
            return _call("update_diary", title=title)
    return Answer(_not_done())


async def _search(talk: Conversation) -> Answer:
    question, today = reading.glance(talk.turn.text), talk.turn.day
    named = list(reading.days_named(question, today).values())
    ways = ['" days " [1-9] [0-9]{0,2}', *['" date"'] * bool(named)]
    if words := re.findall(r"\w+", question):
        ways.append(f'" word " {reading.one_of(words)}')
    way, _space, value = (
        await complete(talk.endpoint, prompts.search(question), f"root ::= {' | '.join(ways)}")
    ).partition(" ")
    if way == "word":
        return _call("search_diaries", query=value)
    start, end = (min(named), max(named)) if way == "date" else (today - dt.timedelta(int(value) - 1), today)
    return _call("search_diaries", date_from=start.isoformat(), date_to=end.isoformat())


async def _chat(talk: Conversation) -> Answer:
    messages: list[Message] = [*prompts.TALK_EXAMPLES]
    for exchange in talk.earlier[-TURNS_SHOWN:]:
        # Shown a confirmation, it would imitate it.
        reply = exchange.transcript[0]["content"] if len(exchange.transcript) == 1 else "I see."
        messages += [
            {"role": "user", "content": reading.glance(exchange.text)},
            {"role": "assistant", "content": reply},
        ]
    messages.append({"role": "user", "content": reading.glance(talk.turn.text)})
    answer = await writing.generate(talk, prompts.TALK, messages, talk.live, 80, grammar=_TWO_SENTENCES, temperature=0)
    honest = answer.text and not replies.pretends_to_save(answer.text, "")
    return Answer(answer.text if honest else _("What else would you like to tell me?"))


async def _report(talk: Conversation) -> Answer:
    """Say what came of the call. We word what concerns the diary, since the model garbles links and dates."""
    turn = talk.turn
    if turn.written:
        return Answer(replies.own_confirmation(await in_database(cards, turn)))
    *_earlier, (_round, call, message) = history.results(turn.transcript)
    result = history.result_of(message)
    if not result["success"]:
        return Answer(_not_done())
    if call.name != "search_diaries":
        answer = await writing.generate(talk, prompts.ACT, talk.current.messages(), talk.live, 120)
        return Answer(_("Done.") if replies.is_garbage(answer.text, message["content"]) else answer.text)
    found = ["- {date}, {title}: {diary_url}".format(**entry) for entry in result["entries"]]
    return Answer(
        "\n".join([_("I found these entries, newest first:"), "", *found]) if found else _("I found no such entry.")
    )


def _not_done() -> str:
    return _("That did not work, and nothing was changed. Try saying it another way.")
