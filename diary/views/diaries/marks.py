from django.http import HttpResponse
from django.shortcuts import render

from diary.views.diaries import own


@own.writers_view("GET")
def checked(request: own.Request, uid: str) -> HttpResponse:
    """The marked body alone, for marks.js."""
    diary = own.entry(request, uid)
    context = {"diary": diary, "revision": diary.latest, "with_sources": "sources" in request.GET}
    return render(request, "entries/_checked_body.html", context)
