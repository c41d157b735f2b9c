from django.db.models import Count, QuerySet, Value
from django.http import HttpResponse
from django.shortcuts import render

from diary.entries.content import storable
from diary.models import Diary, Tag, Writer
from diary.views import paging
from diary.views.diaries import own

MOST_USED = 12


def rows_of(writer: Writer) -> QuerySet[Tag]:
    return Tag.objects.filter(author=writer, public=Value(False))  # See `paging.tagged` about the Value.


@own.writers_view("GET")
def tags(request: own.Request) -> HttpResponse:
    """All tags, or with `tag` its entries. A name can be `..` or hold a slash, so it is no part of the path."""
    if name := storable(request.GET.get("tag", "")):
        diaries = paging.tagged(own.for_list(Diary.objects.owned_by(request.user)), request.user, name)
        page = paging.page(request, diaries, paging.TAG_ORDER)
        return render(request, "entries/tag.html", {"name": name, "page": page})
    counts = sorted(rows_of(request.user).values_list("name").annotate(Count("pk")), key=lambda row: row[0].casefold())
    most_used = sorted(counts, key=lambda row: -row[1])[:MOST_USED] if len(counts) > 2 * MOST_USED else []
    return render(request, "entries/tags.html", {"counts": counts, "most_used": most_used})
