import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from diary.models.ids import random_id


class Upload(models.Model):
    """A file on its way from the import page into a diary. Any server process can show how far it is."""

    class Step(models.TextChoices):
        RECEIVING = "receiving"
        PREVIEWING = "previewing"
        READY = "ready"
        IMPORTING = "importing"
        DONE = "done"

    uid = models.CharField(max_length=32, unique=True, default=random_id, editable=False)
    writer = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="upload")
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    modified_at = models.DateTimeField(null=True)  # The file's own, for a note that has no other date.
    touched_at = models.DateTimeField(default=timezone.now)

    step = models.CharField(max_length=16, choices=Step, default=Step.RECEIVING)
    owner = models.BigIntegerField(null=True)  # The process that is working on it: see diary.site.process.
    options = models.JSONField(default=dict)
    read = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)  # Of entries, as the preview counted them.
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.uid

    @property
    def path(self) -> Path:
        return Path(settings.DIARY_DATA_DIR, "uploads", self.uid, self.name)


@receiver(post_delete, sender=Upload)
def _delete_file(instance: Upload, **kwargs: Any) -> None:
    """Also when the row goes with its account."""
    transaction.on_commit(lambda: shutil.rmtree(instance.path.parent, ignore_errors=True))
