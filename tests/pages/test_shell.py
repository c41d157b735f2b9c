import json
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.test import Client
from PIL import Image

from tests.support.entries import entry, published


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_an_error_page_needs_no_request_and_no_database(name):
    assert 'href="/"' in render_to_string(f"{name}.html")


def test_an_expired_form_says_what_to_do(db):
    response = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert response.status_code == 403 and b"reload the page" in response.content


def test_the_manifest_names_icons_of_the_sizes_it_says():
    manifest = json.loads(Path(finders.find("manifest.json")).read_text())
    for icon in manifest["icons"]:
        with Image.open(finders.find(icon["src"])) as picture:
            assert icon["sizes"] == f"{picture.width}x{picture.height}"


def test_only_a_reviewer_is_offered_the_review(client, writer, reviewer):
    for user, offered in ((writer, False), (reviewer, True)):
        client.force_login(user)
        assert (b"/admin/diary/diary/" in client.get("/").content) == offered


def test_the_menu_tells_a_reviewer_and_nobody_else_that_an_entry_waits(client, writer, reviewer):
    def is_told(user):
        client.force_login(user)
        return "has-news" in client.get("/").text

    entry(writer)
    assert not is_told(reviewer)
    published(writer)
    assert is_told(reviewer) and not is_told(writer)
