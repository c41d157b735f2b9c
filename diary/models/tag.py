from django.conf import settings
from django.db import models

from diary.models.diary import Diary


class Tag(models.Model):
    """An index of tags: the current revision's for the author, and the approved one's (`public`) for the blog."""

    diary = models.ForeignKey(Diary, models.CASCADE, related_name="tag_rows")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    public = models.BooleanField()
    name = models.TextField()
    date = models.DateField()

    class Meta:
        indexes = [models.Index(fields=["author", "public", "name", "-date"], name="tag_lookup")]

    def __str__(self) -> str:
        return self.name
