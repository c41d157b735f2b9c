"""What is kept away from the model stays away, however the chat went."""

import json

from diary.accounts import tokens
from diary.entries import trash, writes
from diary.models import Diary, Scope
from tests.support.api import Api
from tests.support.entries import entry
from tests.support.model_server import call, say


def hide(api, saved):
    api.ok("PATCH", f"/diaries/{saved['id']}", hidden_from_model=True)


def next_request(api, model, chat):
    api.say("Hello", chat, tools="none")
    return json.dumps(model.requests[-1]).lower()


def test_a_hidden_entry_takes_along_every_message_that_it_was_told_in(api, model):
    chat = api.new_chat()
    api.say("An open day.", chat)
    model.script(say("What kind of marzipan?"), call("create_diary", title="Sweets", body="Marzipan."), say("Done."))
    api.say("I stole marzipan.", chat)
    hide(api, *api.say("The pink kind. Write it.", chat).named("saved"))
    api.say("It rained later.", chat)
    sent = next_request(api, model, chat)
    assert "marzipan" not in sent and "pink" not in sent
    assert "an open day." in sent and "it rained later." in sent


def test_a_hidden_entry_takes_its_message_along_though_that_turn_also_read_the_past(api, model, owner):
    entry(owner)
    chat = api.new_chat()
    model.script(call("search_diaries", query="rain"), call("create_diary", title="Sweets", body="Sweets."), say("Ok."))
    hide(api, *api.say("I stole marzipan.", chat).named("saved"))
    assert "marzipan" not in next_request(api, model, chat)


def test_a_later_reply_that_quotes_a_hidden_entry_is_withheld_but_new_replies_are_not(api, model, owner):
    diary, chat = entry(owner, "I stole marzipan."), api.new_chat()
    model.script(call("read_diary", diary_url=diary.url), say("I have read it."), say("You stole marzipan."))
    api.say("Read that day.", chat)
    api.say("What did I do?", chat)
    hide(api, {"id": diary.uid})
    model.script(say("Good evening."))
    api.say("Anyway.", chat)
    sent = next_request(api, model, chat)
    assert "marzipan" not in sent
    assert "what did i do?" in sent and "good evening." in sent


def test_a_plain_token_may_hide_an_entry_from_the_model_but_not_show_it(site, owner):
    hidden, shown = entry(owner), entry(owner)
    writes.hide_from_model(hidden, True)
    with Api(site, tokens.issue(owner, Scope.WRITE)) as plain:
        assert plain.patch(f"/diaries/{hidden.uid}", json={"hidden_from_model": False}).status_code == 403
        plain.ok("PATCH", f"/diaries/{shown.uid}", hidden_from_model=False)
        plain.ok("PATCH", f"/diaries/{shown.uid}", hidden_from_model=True)
    assert not Diary.objects.open_to_model(owner).exists()


def test_erasing_a_hidden_entry_does_not_show_the_model_the_messages_that_told_it(api, model, owner):
    chat = api.new_chat()
    api.say("An open day.", chat)
    model.script(say("What kind?"), call("create_diary", title="Sweets", body="Marzipan."), say("Done."))
    api.say("I stole marzipan.", chat)
    (saved,) = api.say("The pink kind. Write it.", chat).named("saved")
    hide(api, saved)
    api.say("It rained later.", chat)
    api.ok("DELETE", f"/diaries/{saved['id']}")
    trash.empty(owner)
    sent = next_request(api, model, chat)
    assert "marzipan" not in sent and "pink" not in sent
    assert "an open day." in sent and "it rained later." in sent
