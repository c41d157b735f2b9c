import base64
import secrets

from django.conf import settings


def random_id() -> str:
    """80 random bits, in letters and digits that survive any link detector."""
    return base64.b32encode(secrets.token_bytes(10)).decode().lower()


def absolute_url(path: str) -> str:
    """Links come from the settings, never from a request's Host header."""
    return settings.DIARY_SITE_URL + path
