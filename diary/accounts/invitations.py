"""Invitation links: the only way for a second person to get an account from the web."""

import datetime as dt
import secrets

from django.db import transaction
from django.utils import timezone

from diary.accounts import roles
from diary.accounts.tokens import digest
from diary.models import Invitation, Writer
from diary.models.ids import absolute_url

LIFE = dt.timedelta(days=7)


def invite(made_by: Writer | None, *, note: str = "", reviewer: bool = False) -> str:
    """Make a link. This is the only time that it can be read."""
    now, secret = timezone.now(), secrets.token_hex(20)
    Invitation.objects.filter(expires_at__lte=now).delete()
    Invitation.objects.create(
        digest=digest(secret), note=note, reviewer=reviewer, made_by=made_by, expires_at=now + LIFE
    )
    return absolute_url(f"/invite/{secret}/")


def find(secret: str) -> Invitation | None:
    return Invitation.objects.open().filter(digest=digest(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, writer: Writer) -> bool:
    """Save the new writer, unless the invitation was used or revoked meanwhile."""
    spent, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not spent:
        return False
    writer.save()
    if invitation.reviewer:
        roles.make_reviewer(writer)
    return True
