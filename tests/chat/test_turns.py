import json

from tests.support.model_server import call


def test_a_message_becomes_a_private_entry_and_a_confirmation_with_its_link(api, model):
    model.script(call("create_diary", title="Rain", body="It **rained** all day."))
    events = api.say("It rained all day.")

    (diary,) = api.diaries()
    assert (diary["title"], diary["visibility"], diary["review"]) == ("Rain", "private", "pending")
    assert "<strong>rained</strong>" in diary["html"]
    assert [saved["diary_url"] for saved in events.named("saved")] == [diary["url"]]
    assert "".join(piece["delta"] for piece in events.named("draft") if piece["field"] == "body") == diary["body"]
    assert events.text == f"Saved: {diary['url']}"
    assert json.loads(model.requests[1]["messages"][-1]["content"]) == {"success": True, "diary_url": diary["url"]}
    assert not events.named("reset")


def test_errors_come_in_the_writers_language(api, model, owner):
    import asyncio

    from django.utils import translation

    from diary.site.threads import in_database

    async def go():
        with translation.override("ja"):
            return await in_database(translation.get_language)

    assert asyncio.run(go()) == "ja"
