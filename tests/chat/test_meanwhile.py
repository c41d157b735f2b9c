"""A body is rendered and checked with no lock held, and what happens meanwhile is not overwritten."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from diary.entries import revisions
from diary.models import Revision
from tests.chat.test_turns import create, results
from tests.support.model_server import call


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs a request while the next revision is being built. It could not finish if a lock were held."""
    build, waiting = revisions.build, []

    def interrupted(*arguments, **fields):
        if waiting:
            pool.submit(waiting.pop()).result(timeout=15)
        return build(*arguments, **fields)

    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(revisions, "build", interrupted)
        yield waiting.append
    assert not waiting


def test_others_can_write_while_the_models_entry_is_checked(api, model, meanwhile):
    meanwhile(lambda: api.ok("POST", "/diaries", title="Typed", body="By hand."))
    assert not api.say("It rained.").error
    assert len(api.diaries()) == 2


@pytest.mark.parametrize(
    ("method", "change"), [("DELETE", {}), ("PATCH", {"hidden_from_model": True}), ("PATCH", {"body": "Mine."})]
)
def test_the_model_does_not_edit_what_was_trashed_hidden_or_rewritten_meanwhile(api, model, meanwhile, method, change):
    chat = api.new_chat()
    model.script(create())
    (saved,) = api.say("It rained.", chat).named("saved")
    meanwhile(lambda: api.ok(method, f"/diaries/{saved['id']}", **change))
    model.script(call("update_diary", append="I swam."))
    assert not api.say("Add that I swam.", chat).named("saved")
    assert not results(model.requests[-1])[-1]["success"]
    assert not Revision.objects.filter(body__contains="swam").exists()


def test_two_patches_at_once_both_count_unless_one_names_its_revision(api, meanwhile):
    path = f"/diaries/{api.ok('POST', '/diaries', title='Rain', body='It rained.')['id']}"
    meanwhile(lambda: api.ok("PATCH", path, title="Snow"))
    diary = api.ok("PATCH", path, body="It snowed.")
    assert (diary["title"], diary["body"]) == ("Snow", "It snowed.")

    meanwhile(lambda: api.ok("PATCH", path, title="Hail"))
    assert api.patch(path, json={"body": "It hailed.", "revision": diary["revision"]}).status_code == 409
