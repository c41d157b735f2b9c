import pytest
from django.core.cache import cache

from diary.accounts.owner import ensure_owner, setup_link


@pytest.fixture(autouse=True)
def _no_attempts_counted(db):
    """Django's flush after a test that commits does not know the cache's table."""
    cache.clear()


@pytest.fixture
def link(db, settings):
    """The path of a new site's set-up link."""
    ensure_owner()
    return setup_link().removeprefix(settings.DIARY_SITE_URL)
