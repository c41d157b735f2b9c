from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        """An invitation is worth only as much as its maker's right to invite."""
        vouched = Q(made_by=None) | Q(made_by__is_active=True, made_by__is_superuser=True)
        return self.filter(vouched, expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A link that makes one account. Only a digest is stored, and using the link deletes the row."""

    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(_("who it is for"), max_length=100, blank=True)
    reviewer = models.BooleanField(_("may review entries"), default=False)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+", null=True)  # Null: the command.
    expires_at = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"#{self.pk}"
