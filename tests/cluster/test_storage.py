import pytest
from django.core.exceptions import ImproperlyConfigured

from diary.checks import photo_storage as check
from diaryai.storage import photo_storage
from tests.support.entries import photo


@pytest.mark.parametrize("form", ["{}", "django.core.files.storage.FileSystemStorage?location={}"])
def test_photos_go_to_a_folder_or_to_any_storage_class(owner, settings, tmp_path, form):
    settings.STORAGES = settings.STORAGES | {"default": photo_storage(form.format(tmp_path))}
    assert (tmp_path / photo(owner).storage_name).is_file()


@pytest.mark.parametrize("setting", ["photos", "https://example.com/bucket", "s3://", "s3://key:secret@bucket"])
def test_a_storage_that_cannot_be_understood_is_refused(setting):
    with pytest.raises(ImproperlyConfigured, match="DIARY_STORAGE must be"):
        photo_storage(setting)


@pytest.mark.parametrize("setting", ["no.such.Storage", "django.core.files.storage.FileSystemStorage?colour=red"])
def test_a_storage_that_cannot_be_made_is_reported_at_the_start(settings, setting):
    settings.STORAGES = settings.STORAGES | {"default": photo_storage(setting)}
    assert [error.id for error in check()] == ["diary.E002"]
