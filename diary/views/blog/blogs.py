"""Finding a blog, and what its pages have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse

from diary.entries.content import storable
from diary.models import Diary, Writer

# The columns of a writer that readers' pages depend on.
SHOWN = ("id", "blog_changed_at", "username", "display_name", "blog_title", "language", "time_zone")


@dataclass
class Blog:
    author: Writer
    is_own: bool  # Its author is the one reading.

    @property
    def state(self) -> tuple[object, ...]:
        return self.is_own, *(getattr(self.author, column) for column in SHOWN)

    @cached_property
    def entries(self) -> QuerySet[Diary]:
        return Diary.objects.published().filter(author=self.author)

    @cached_property
    def is_empty(self) -> bool:
        return not self.entries.exists()

    @property
    def byline(self) -> str:
        """With nothing public, a blog shows no more than its address already does."""
        return self.author.username if self.is_empty else self.author.get_full_name()

    @property
    def title(self) -> str:
        return self.byline if self.is_empty else self.author.blog_title or self.byline

    @cached_property
    def path(self) -> str:
        return reverse("blog", kwargs={"name": self.author.username})

    def render(self, template: str, **context: Any) -> str:
        """Without the request, so that nothing of one reader's can reach a page that is kept for all."""
        return render_to_string(f"blog/{template}.html", {"blog": self, **context})


def find(request: HttpRequest, name: str) -> Blog:
    """To others, an account that has never published does not exist. One that has keeps its address and feed."""
    writers = Writer.objects.filter(is_active=True).only(*SHOWN, "has_published")
    author = get_object_or_404(writers, username=Writer.normalize_username(storable(name)))
    blog = Blog(author, request.user.pk == author.pk)
    if not (author.has_published or blog.is_own) and blog.is_empty:
        raise Http404
    return blog
