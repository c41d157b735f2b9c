"""The rounds of a model that was not made for tools, against a scripted one that also completes plain text."""

import datetime as dt
import json
import re
from dataclasses import replace

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from diary.chat import model as chat_model
from diary.chat.guided import reading, writing
from diary.llm.endpoint import configure
from tests.support.model_server import ModelServer, say


class SmallModel(ModelServer):
    """`gists` gives a message's kind, and whether it has news. By default it is a story, and is copied out."""

    def __init__(self):
        super().__init__()
        self.gists, self.completions, self.drops = {}, [], 0
        self.respond = self.copy

    @staticmethod
    def copy(body):
        notes = body["messages"][-1]["content"]
        return entry(notes.removeprefix("Notes: ")) if notes.startswith("Notes: ") else say("Who with?")

    @web.middleware
    async def _admit(self, request, handler):
        if request.path != "/v1/completions":
            return await handler(request)
        body = await request.json()
        if self.drops:
            self.drops -= 1
            request.transport.close()
        if "grammar" in body:
            return web.json_response({"choices": [{"text": self.completions.pop(0)}]})
        message, label = re.search(r"Message: (.*)\n(\w+):\Z", body["prompt"]).groups()
        kind, has_news = self.gists.get(message, ("story", True))
        token = kind if label == "Kind" else "something" if has_news else "none"
        odds = {"content": [{"top_logprobs": [{"token": f" {token}", "logprob": 0}]}]}
        return web.json_response({"choices": [{"logprobs": odds}]})


def entry(body, **options):
    return say(json.dumps({"title": "A day", "body": body}), **options)


@pytest.fixture
def small(monkeypatch):
    with SmallModel() as server:
        endpoint = replace(configure(server.url, "", f"small-{server.port}", "llamacpp"), guided=True)
        monkeypatch.setattr(chat_model, "configured", lambda: endpoint)
        monkeypatch.setattr("tests.support.model_rules.NEVER", ())  # llama.cpp takes a temperature.
        yield server


def bodies(api):
    return [diary["body"] for diary in api.diaries()]


def test_a_story_is_drafted_saved_and_confirmed_with_its_link(api, small):
    small.script(entry('I bought 3 "fresh" mackerel.'))
    events = api.say('bought 3 "fresh" mackerel')
    (diary,) = api.diaries()
    assert diary["body"] == 'I bought 3 "fresh" mackerel.'
    assert (
        "".join(piece["delta"] for piece in events.named("draft") if piece["field"] == "body").strip() == diary["body"]
    )
    assert events.text == f"Saved “A day”: {diary['url']}"
    assert not events.named("reset")


@pytest.mark.parametrize("kind", ["chat", "private", "command"])
def test_what_is_no_story_saves_nothing_and_never_claims_to(api, small, kind):
    small.gists["Hello"] = kind, False
    small.script(say("I have saved your entry."))
    assert api.say("Hello").text == "What else would you like to tell me?"
    assert bodies(api) == []


def test_a_dropped_connection_is_tried_again(api, small):
    small.drops = 1
    api.say("It rained.")
    assert bodies(api) == ["It rained."]


def test_more_about_the_day_goes_into_its_entry_and_asking_again_makes_no_copy(api, small):
    chat = api.new_chat()
    api.say("It rained.", chat)
    api.say("I made soup.", chat)
    assert "nothing new" in api.say("Write my diary", chat, tools="write").text
    assert bodies(api) == ["It rained.\n\nI made soup."]


def test_a_request_gathers_the_talk_since_the_first_news_but_not_what_is_private(api, small):
    small.gists = {"Hi": ("chat", False), "Sam": ("chat", False), "Secret": ("private", True), "Go": ("save", False)}
    chat = api.new_chat()
    for text in ("Hi", "I went out.", "Sam", "Secret"):
        api.say(text, chat, tools="none")
    api.say("Go", chat)
    assert bodies(api) == ["I went out.\n(Who with?) Sam"]


def test_a_request_with_nothing_told_asks_for_the_day(api, small):
    assert "Tell me something" in api.say("Write my diary", tools="write").text
    assert bodies(api) == []


def test_the_model_picks_the_day_among_those_named(api, small, owner):
    small.completions = [" yesterday", " today"]
    api.say("Yesterday I swam.")
    api.say("Booked a table for 3 March.")
    assert [diary["date"] for diary in api.diaries()] == [str(owner.today() - dt.timedelta(n)) for n in (0, 1)]


def test_a_correction_changes_the_entry_and_a_question_finds_it(api, small):
    small.gists = {"No, 4": ("fix", False), "No, 5": ("fix", False), "When did I see Mina?": ("search", False)}
    small.completions = [' replace "3" with "4"', ' replace "9" with "5"', " word Mina"]
    chat = api.new_chat()
    api.say("Mina ate 3 oysters.", chat)
    api.say("No, 4", chat)
    assert "nothing was changed" in api.say("No, 5", chat).text
    assert bodies(api) == ["Mina ate 4 oysters."]
    assert api.diaries()[0]["url"] in api.say("When did I see Mina?").text


@pytest.mark.parametrize(
    ("notes", "written", "saved"),
    [
        ("planted basil", entry("I planted basil. The garden looks wonderful."), "I planted basil."),
        ("I swam, then Jo rang", entry("I swam."), "I swam, then Jo rang"),
        ("I swam, then Jo rang. Save it", entry("I swam."), "I swam, then Jo rang."),
        ("Parents' evening. Zoe sang", entry("I had a quiet evening. Zoe sang."), "Parents' evening. Zoe sang"),
        ("We swam", entry("I swam."), "We swam"),
        ("didnt swim", entry("I did swim."), "didnt swim"),
        ("Save it that I swam", entry("I swam."), "I swam."),
        ("I swam. Save it", entry("I swam."), "I swam."),
        ("bought 3 mackerel", entry("I bought mackerel."), "bought 3 mackerel"),
        ("サバを3匹買って、夜に塩焼きにした。", entry("I bought 3 sausages."), "サバを3匹買って、夜に塩焼きにした。"),
        ("it rained", say('{"title":"Rain","body":"It rained and rained and', finish="length"), "it rained"),
    ],
)
def test_a_rewriting_may_drop_a_request_but_neither_adds_nor_loses_news(api, small, notes, written, saved):
    small.gists["Save"] = small.gists["Save it that"] = "save", False
    small.script(written)
    api.say(notes)
    assert bodies(api) == [saved]


def test_a_long_message_is_rewritten_in_passages_and_loses_nothing(api, small):
    notes = "\n\n".join(" ".join(f"Stop {n}{m} was far." for m in range(40)) for n in range(1, 4))
    api.say(notes)
    assert bodies(api) == [notes]
    assert len(small.requests) > 3


@given(st.lists(st.sampled_from(["word ", "end. ", "\n", "\n\n", "雨。", "x" * 300]), max_size=300).map("".join))
def test_passages_are_short_and_make_up_the_notes(notes):
    found = writing.passages(notes)
    assert "".join(found) == notes
    assert max(map(len, found)) <= writing.PASSAGE


def test_days_are_named_looking_back():
    found = reading.days_named("On 3rd of March, Dec 25, May 1, 2020, 30 Feb and last Friday", dt.date(2027, 3, 3))
    assert list(map(str, found.values())) == ["2027-03-03", "2026-12-25", "2020-05-01", "2027-02-26"]
