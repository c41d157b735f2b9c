"""The main job on the built-in model itself. The first run downloads it: `./run test -m real_model`."""

import json
from pathlib import Path

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from diary.models import Diary

pytestmark = pytest.mark.real_model

NOTES = Path(__file__).parents[2] / "docs" / "examples" / "notes.txt"
FACTS = ["mackerel", "Priya", "penguins", "8:15", "scarf"]
PATIENCE = 600_000  # milliseconds


@pytest.fixture(autouse=True)
def _no_endpoint(settings):
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""


def test_five_notes_become_five_entries(transactional_db, owner, capsys):
    call_command("batch_prompts", NOTES, "--json")
    results = sorted(map(json.loads, capsys.readouterr().out.splitlines()), key=lambda result: result["line"])
    bodies = {diary.url: diary.latest.body for diary in Diary.objects.all()}
    assert len(bodies) == 5
    for result, fact in zip(results, FACTS, strict=True):
        assert fact in bodies[result["diary_url"]]
    assert Diary.objects.get(current__body__contains="penguins").date < owner.today()


def test_a_message_becomes_an_entry_a_confirmation_and_a_row_in_the_admin(visit, owner):
    page = visit(owner)
    page.get_by_label("Message", exact=True).fill("I cycled to Ely with Noor and we ate scones. Please write my diary.")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("link", name="Open the entry")).to_be_visible(timeout=PATIENCE)

    diary = Diary.objects.get()
    assert "Noor" in diary.latest.body
    expect(page.locator(".turn .reply").last).to_contain_text("saved", ignore_case=True, timeout=PATIENCE)
    page.goto("/admin/diary/diary/")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    expect(page.locator("#result_list")).to_contain_text(diary.latest.title)
