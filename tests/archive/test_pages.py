import datetime as dt
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from diary.archive import uploads
from diary.models import Diary, Upload, Visibility
from tests.archive.sources import JPEG, file, movable_type, zipped
from tests.support.browser import PHONE, serious_findings
from tests.support.entries import entry
from tests.support.site import wait_until

JOURNAL = b"[2024-01-01 10:00] One.\n[2024-01-02 10:00] Two.\n"


def signed_in(writer):
    client = Client()
    client.force_login(writer)
    return client


def begin(client, name="journal.txt", size=len(JOURNAL)):  # noqa: B008
    return client.post(reverse("import_begin"), {"name": name, "size": size})


def send(client, upload, start, end):
    piece = SimpleUploadedFile("piece", JOURNAL[start:end])
    return client.post(reverse("import_piece"), {"upload": upload, "offset": start, "piece": piece}).status_code


def act(client, upload, action):
    client.post(reverse("import_act"), {"upload": upload, "action": action})
    wait_until(lambda: not client.get(reverse("import_status")).json()["running"])


def test_a_file_is_previewed_imported_and_reported_in_the_browser(visit, writer, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "PIECE_BYTES", 300)
    files = {
        "blog.txt": movable_type("Wet.", "&lt;i&gt;Rain"),
        "2024-01-01.md": "![[a.jpg]]",
        "a.jpg": JPEG,
        "Ideas.md": "x",
    }
    page = visit(writer, reverse("import"), viewport=PHONE)
    assert serious_findings(page) == []

    page.set_input_files("[type=file]", zipped(tmp_path, files))
    expect(page.get_by_text("<i>Rain")).to_be_visible()
    assert not Diary.objects.exists()
    assert serious_findings(page) == []

    page.get_by_label("Send the entry that was public").check()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("The import has finished")).to_be_visible()
    page.get_by_text("The note has no date").click()
    expect(page.get_by_text("Ideas.md")).to_be_visible()
    assert sorted(Diary.objects.values_list("visibility", flat=True)) == [Visibility.PRIVATE, Visibility.PUBLIC]
    assert not Upload.objects.get().path.exists()


def test_an_ambiguous_date_is_settled_on_the_preview(visit, writer, tmp_path):
    page = visit(writer, reverse("import"))
    page.set_input_files("[type=file]", file(tmp_path, "[01/02/2024 10:00] One."))
    expect(page.get_by_text("can be read in more than one way")).to_be_visible()
    page.get_by_label("Order of day and month").select_option("dmy")
    page.get_by_role("button", name="Preview again").click()
    expect(page.locator("time")).to_have_text("2024-02-01")


def test_one_button_downloads_the_writers_own_diary(visit, writer, outsider):
    entry(writer, title="Mine"), entry(outsider, title="Theirs")
    page = visit(writer, reverse("import"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export my diary").click()
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert (archive.testzip(), archive.namelist()) == (None, ["2026/2026-03-04 Mine.md", "diaryai.json"])


def test_an_upload_carries_on_after_a_break_and_after_its_process_died(transactional_db, writer):
    client = signed_in(writer)
    upload = begin(client).json()["upload"]
    assert [send(client, upload, *span) for span in [(0, 10), (0, 10), (20, 30)]] == [200, 200, 409]
    assert begin(client).json() == {"upload": upload, "received": 10}
    send(client, upload, 10, None)
    act(client, upload, "wait")

    Upload.objects.update(step=Upload.Step.IMPORTING, owner=1)
    assert "The import has stopped" in client.get(reverse("import")).text
    act(client, upload, "resume")
    assert Diary.objects.count() == 2


def test_an_upload_is_its_writers_alone(writer, outsider):
    upload = begin(signed_in(writer)).json()["upload"]
    other = signed_in(outsider)
    assert send(other, upload, 0, 10) == 409
    act(other, upload, "discard")
    assert Upload.objects.count() == 1
    for name in ("import", "import_status", "export"):
        assert Client().get(reverse(name)).status_code == 302


def test_a_file_past_the_limit_is_refused_before_it_is_sent(writer):
    refusal = begin(signed_in(writer), size=10**12)
    assert (refusal.status_code, refusal.json()) == (422, {"detail": "An import can hold at most 200 GB."})


@pytest.mark.parametrize("end", ["abandoned", "account deleted"])
def test_an_uploaded_file_stays_in_its_folder_and_does_not_outlive_its_use(transactional_db, writer, settings, end):
    client = signed_in(writer)
    send(client, begin(client, "../../secret_key").json()["upload"], 0, 10)
    path = Upload.objects.get().path
    assert path.exists() and path.resolve().parents[1] == settings.DIARY_DATA_DIR / "uploads"
    if end == "abandoned":
        Upload.objects.update(touched_at=dt.datetime(2020, 1, 1, tzinfo=dt.UTC))
        uploads.sweep()
    else:
        writer.delete()
    assert not path.parent.exists()
