from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from diary.tools import registry
from tests.chat.test_turns import results
from tests.support.model_server import call, say

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def lamp(settings, monkeypatch):
    monkeypatch.syspath_prepend(DOCS / "examples")
    settings.DIARY_TOOLS = ["lights"]
    import lights

    lights.lamp.update(power="OFF", brightness=100)
    return lights.lamp


def test_the_manual_shows_the_example_that_is_tested():
    assert (DOCS / "examples" / "lights.py").read_text() in (DOCS / "api.md").read_text()


def test_the_example_runs_once_the_writer_confirms_and_only_once_for_a_double_click(api, model, lamp):
    chat = api.new_chat()
    model.script(call("light_control", power="ON", brightness=40), call("light_control", power="OFF"), say("Done."))
    (question,) = api.say("Dim the lamp", chat, key="k").named("confirm")
    assert (question["arguments"], lamp["power"]) == ({"power": "ON", "brightness": 40}, "OFF")
    for _click in range(2):
        (second,) = api.finish(f"/chats/{chat}/confirm", key="k", step=question["step"], allow=True).named("confirm")
    assert api.finish(f"/chats/{chat}/confirm", key="k", step=second["step"], allow=False).text == "Done."
    assert (lamp["power"], lamp["brightness"]) == ("ON", 40)
    assert [result["success"] for result in results(model.requests[-1])] == [True, False]


def test_bad_arguments_never_reach_the_writer_or_the_tool(api, model, lamp):
    model.script(call("light_control", brightness=101, color=[1, 2]), say("Sorry."))
    assert not api.say("Brighter").named("confirm")
    error = results(model.requests[1])[0]["error"]
    assert "brightness" in error and "color" in error


def test_an_unanswered_question_does_not_block_the_chat(api, model, lamp):
    chat = api.new_chat()
    model.script(call("light_control", power="ON"))
    api.say("Lamp on", chat)
    assert api.say("Never mind. It rained.", chat).named("saved")
    assert lamp["power"] == "OFF"


@pytest.mark.parametrize("module", ["no_such_module", "json"])
def test_a_module_with_no_tool_is_named(settings, module):
    settings.DIARY_TOOLS = [module]
    with pytest.raises(ImproperlyConfigured, match=module):
        registry()


def test_a_tool_that_recalls_is_still_confirmed_if_it_asks_to_be(api, model, settings, tmp_path, monkeypatch):
    (tmp_path / "digest.py").write_text(
        "from pydantic import BaseModel\nfrom diary.tools import Context, tool\n"
        "class Nothing(BaseModel): ...\n"
        "@tool(recalls=True, confirm=True)\ndef digest(context: Context, nothing: Nothing): ...\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings.DIARY_TOOLS = ["digest"]
    model.script(call("digest"))
    assert [question["message"] for question in api.say("Sum it up").named("confirm")] == ["Run digest?"]
