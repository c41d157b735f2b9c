from django.http import HttpResponse
from django.shortcuts import render

from diary.models import NEWEST_FIRST
from diary.views.diaries import own, periods


@own.writers_view("GET")
def book(request: own.Request, year: int, month: int | None = None) -> HttpResponse:
    """A month or a year on one page, oldest first, for the browser to print."""
    period = periods.named(year, month)
    diaries = own.for_list(period.entries_of(request.user), "html").order_by(*NEWEST_FIRST).reverse()
    for diary in diaries:  # A photo that was never scrolled to would print as a gap.
        diary.latest.html = diary.latest.html.replace(' loading="lazy" src="/photos/', ' src="/photos/')
    return render(request, "entries/book.html", {"period": period, "diaries": diaries, "is_year": month is None})
