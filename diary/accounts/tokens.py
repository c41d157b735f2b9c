"""API tokens."""

import hashlib
import secrets
from contextlib import suppress

from django.db import OperationalError
from django.utils import timezone

from diary.models import ApiToken, Scope, Writer


def issue(writer: Writer, scope: Scope, name: str = "") -> str:
    """Make a token. This is the only time that it can be read."""
    secret = "diary_" + secrets.token_urlsafe(32)
    ApiToken.objects.create(writer=writer, scope=scope, name=name, digest=digest(secret))
    return secret


def find(secret: str) -> ApiToken | None:
    try:
        token = ApiToken.objects.select_related("writer").get(digest=digest(secret))
    except ApiToken.DoesNotExist:
        return None
    if token.last_used_on != (today := timezone.now().date()):
        with suppress(OperationalError):  # A full disk must not keep a script from reading.
            ApiToken.objects.filter(pk=token.pk).update(last_used_on=today)
    return token if token.writer.is_active else None


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
