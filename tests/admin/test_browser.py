import pytest
from playwright.sync_api import expect

from diary.admin.diary import DiaryAdmin
from diary.models import Diary, Turn
from tests.admin.pages import LIST, LOG, USAGE, review_page
from tests.support.browser import PHONE, serious_findings
from tests.support.entries import DAY, photo, published


def test_a_reviewer_works_through_the_queue_and_then_in_bulk(visit, reviewer, writer, monkeypatch):
    monkeypatch.setattr(DiaryAdmin, "list_per_page", 2)
    for title in ("One", "Two", "Three", "Four"):
        published(writer, title=title)
    page = visit(reviewer, LIST)
    page.get_by_role("link", name="Review the queue (4)").click()
    page.get_by_label("Note for the author").fill("Too short")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator("h1")).to_have_text("Two")

    page.goto(f"{LIST}?waiting=yes")
    page.locator("#action-toggle").check()
    page.get_by_role("button", name="Select those on every page").click()
    page.locator("[name=action]").select_option("approve")
    page.locator("[name=index]").click()
    page.get_by_role("checkbox", name="Three").uncheck()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("2 entries were approved.")).to_be_visible()
    assert {diary.approved.title for diary in Diary.objects.published()} == {"Two", "Four"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_are_accessible_and_fit_a_phone(visit, owner, writer, scheme):
    published(owner)
    Turn.objects.create(writer=owner, day=DAY, state="done")
    diary = published(writer, "It rained in Zanzibar.", said=["It rained."], photo_ids=[photo(writer).id])
    page = visit(owner, "/admin/", viewport=PHONE, color_scheme=scheme)
    for path in (LIST, review_page(diary), LOG, USAGE):
        page.goto(path)
        assert serious_findings(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
