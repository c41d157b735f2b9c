import gettext
import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import allauth
import django
import pytest
from django.utils import translation

from tests import catalogue

FIX = "Run `python -m tests.catalogue`."
each_language = pytest.mark.parametrize("folder", catalogue.FOLDERS, ids=lambda folder: folder.parent.name)


@pytest.fixture
def tools():
    if not shutil.which("msgfmt"):
        (pytest.fail if os.environ.get("DIARY_TEST_STRICT") else pytest.skip)("There is no gettext on the PATH.")


def messages(mo):
    return {key: text for key, text in gettext.GNUTranslations(io.BytesIO(mo))._catalog.items() if key}


def test_every_string_in_the_source_is_translated(tools):
    assert catalogue.unfinished(catalogue.refreshed()) == [], FIX


@each_language
def test_the_compiled_catalogue_is_the_written_one(tools, folder):
    assert messages((folder / "django.mo").read_bytes()) == messages(catalogue.compiled(folder)), FIX


@each_language
def test_a_translation_keeps_its_placeholders_and_markup(folder):
    """Plurals are checked by compiling, since only gettext sees their second English form."""
    parts = re.compile(r"%(?:\(\w+\))?[sd]|\{\w+\}|</?\w[^>]*>").findall
    pairs = [pair for pair in messages((folder / "django.mo").read_bytes()).items() if isinstance(pair[0], str)]
    assert pairs
    assert [key for key, text in pairs if set(parts(key)) != set(parts(text))] == []


@each_language
def test_our_wording_replaces_strings_that_the_libraries_have(tools, folder):
    ours = messages(subprocess.check_output(["msgfmt", "--output-file=-", folder / "libraries.po"]))
    files = [mo for each in (django, allauth) for mo in Path(each.__file__).parent.glob("**/ja/LC_MESSAGES/django.mo")]
    assert set(ours) - {key for mo in files for key in messages(mo.read_bytes())} == set()
    with translation.override(folder.parent.name):
        assert {key: translation.gettext(key) for key in ours} == ours
