from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Scope(models.TextChoices):
    WRITE = "write", _("Read and write")
    PUBLISH = "publish", _("Read, write, publish and delete")
    MCP = "mcp", _("Another assistant (MCP)")


class ApiToken(models.Model):
    """Only a digest is stored, so a copy of the database opens no API."""

    writer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100, blank=True)
    scope = models.CharField(_("what it may do"), max_length=16, choices=Scope, default=Scope.WRITE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name or self.get_scope_display()
