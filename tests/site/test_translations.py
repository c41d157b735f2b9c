import gettext
import io
import os
import re
import shutil

import pytest

from tests import catalogue

FIX = "Run `python -m tests.catalogue`."


@pytest.fixture
def po():
    if not shutil.which("msgfmt"):
        (pytest.fail if os.environ.get("DIARY_TEST_STRICT") else pytest.skip)("There is no gettext on the PATH.")
    return catalogue.PO.read_text("utf-8")


def messages(mo):
    return gettext.GNUTranslations(io.BytesIO(mo))._catalog


def test_every_string_in_the_source_is_translated(po):
    assert catalogue.unfinished(catalogue.refreshed()) == [], FIX


def test_the_compiled_catalogue_is_the_written_one(po):
    assert messages(catalogue.MO.read_bytes()) == messages(catalogue.compiled(po)), FIX


def test_a_translation_keeps_its_placeholders_and_markup():
    """gettext's own check, which compiling runs, is the one for plurals: only it sees their second English form."""
    parts = re.compile(r"%\(\w+\)[sd]|\{\w+\}|</?\w[^>]*>").findall
    pairs = [(key, text) for key, text in messages(catalogue.MO.read_bytes()).items() if key and isinstance(key, str)]
    assert len(pairs) > 500
    assert [key for key, text in pairs if set(parts(key)) != set(parts(text))] == []
