import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diary.llm.draft import FieldStream
from tests.support.model_replies import pieces

tricky = st.text(st.sampled_from('a雨😀"\\/\n\t{}[]:,u0\u2028'))


def preview(fragments):
    fields, shown = FieldStream(["title", "body"]), {}
    for fragment in fragments:
        for field, delta in fields.feed(fragment):
            assert delta.encode()
            shown[field] = shown.get(field, "") + delta
    return shown


@given(tricky, tricky, tricky, st.integers(1, 14), st.booleans())
def test_fields_read_the_same_however_they_are_split(title, body, other, size, ascii_only):
    arguments = {"tags": [other, "body"], "x": {"body": other}, "title": title, "n": 1, "y": "body", "body": body}
    shown = preview(pieces(json.dumps(arguments, ensure_ascii=ascii_only), size))
    assert shown == {field: text for field, text in {"title": title, "body": body}.items() if text}


@given(st.lists(st.text(st.sampled_from('"\\ud83{}[:,\0\ud83d\ude00'))))
def test_garbage_gives_nothing_that_cannot_be_stored(fragments):
    assert "\0" not in preview(['{"body": "', *fragments]).get("body", "")


@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        ('{"body": "half a wo', "half a wo"),
        ('{"body": "a\nb"}', "a\nb"),
        (r'{"body": "\ud83d!\u0000\ud83d"}', "\ufffd!\ufffd"),
        ('{"body": "\ud83d\ude00"}', "😀"),
        (r'{"b\u006fdy": "a", "body": "b"}', "a"),
    ],
)
def test_text_shows_as_soon_as_it_is_known(arguments, body):
    assert preview(arguments) == preview([arguments]) == {"body": body}
