import datetime as dt
import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from diary.entries import sharing, trash
from diary.models import NEWEST_FIRST, Diary, Visibility
from tests.support.entries import DAY, entry, photo

LISTS = [
    "/diaries/",
    "/diaries/on-this-day/",
    "/diaries/2026/",
    "/diaries/2026/3/",
    "/diaries/2026/3/4/",
    "/diaries/2026/book/",
    "/diaries/2026/3/book/",
    "/diaries/tags/",
    "/diaries/tags/?tag=walks",
    "/diaries/search/?q=rained",
    "/diaries/search/?q=rained&tag=walks&from=2020-01-01",
    "/diaries/search/?tag=walks",
    "/diaries/insights/?year=2026",
    "/diaries/insights/?year=all",
    "/diaries/trash/",
    "/diaries/trash/empty/",
]


@pytest.fixture(autouse=True)
def _signed_in(client, owner):
    client.force_login(owner)


@pytest.fixture
def now(monkeypatch, client, owner):
    def set_clock(instant):
        monkeypatch.setattr(timezone, "now", lambda: dt.datetime.fromisoformat(instant))
        client.force_login(owner)

    return set_clock


def listed(response):
    return [diary.uid for diary in response.context["page"].items]


def follow(client, response, rel):
    link = re.search(rf'rel="{rel}" href="([^"]+)"', response.text)
    return link and client.get(response.request["PATH_INFO"] + unescape(link[1]))


@pytest.mark.parametrize("path", ["/diaries/", "/diaries/tags/?tag=walks", "/diaries/search/?tag=walks"])
def test_paging_reaches_every_entry_once_in_both_directions(client, owner, path):
    for number in range(45):
        entry(owner, date=DAY - dt.timedelta(number % 2), tags=["walks", "rain"])
    Diary.objects.filter(pk__in=Diary.objects.order_by("pk").values("pk")[:30]).update(written_at=timezone.now())
    pages = [client.get(path)]
    while older := follow(client, pages[-1], "next"):
        pages.append(older)
    everything = list(Diary.objects.order_by(*NEWEST_FIRST).values_list("uid", flat=True))
    assert [uid for page in pages for uid in listed(page)] == everything
    back = follow(client, pages[2], "prev")
    assert listed(back) == listed(pages[1])
    assert listed(follow(client, back, "prev")) == listed(pages[0])


def test_no_entry_is_skipped_when_the_one_that_a_link_names_has_gone(client, owner):
    oldest, *_ = [entry(owner, date=DAY + dt.timedelta(number)) for number in range(21)]
    first = client.get("/diaries/")
    trash.move_to_trash(Diary.objects.get(uid=listed(first)[-1]))
    assert listed(follow(client, first, "next")) == [oldest.uid]


def test_no_list_shows_another_writers_entry_or_opens_to_a_stranger(client, writer, now):
    now("2027-03-04T12:00Z")
    sharing.set_visibility(entry(writer, "It rained secretly.", title="Secret", tags=["secret"]), Visibility.PUBLIC)
    trash.move_to_trash(entry(writer, title="Secret"))
    for path in LISTS:
        assert "secret" not in client.get(path, follow=True).text.lower(), path
    client.logout()
    for path in LISTS:
        assert client.get(path).url.startswith("/accounts/login/"), path


def test_a_trashed_entry_is_only_in_the_trash(client, owner, now):
    now("2027-03-04T12:00Z")
    trash.move_to_trash(entry(owner, title="Binned", tags=["walks", "binned"]))
    for path in LISTS:
        assert ("binned" in client.get(path).text.lower()) == ("trash" in path), path


def test_query_counts_do_not_grow_with_rows(client, owner, now):
    now("2027-03-04T12:00Z")

    def add(count):
        for number in range(count):
            made = entry(owner, tags=["walks", f"t{number}"], mood="good", photo_ids=[photo(owner).pk])
            sharing.set_visibility(made, Visibility.LINK)
            entry(owner, date=DAY.replace(year=2025 - number))
            trash.move_to_trash(entry(owner))
        return made

    def counts(diary):
        found = {}
        for name, path in [*zip(LISTS, LISTS, strict=True), ("entry", diary.get_absolute_url())]:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            found[name] = len(queries)
        return found

    first = add(1)
    assert counts(first) == (add(8) and counts(first))


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("day", [dt.date.min, dt.date.max])
def test_the_first_and_last_dates_have_working_pages(client, owner, day, language):
    owner.language = language
    owner.save()
    url = entry(owner, title="", date=day, tags=["walks"], mood="low").get_absolute_url()
    entry(owner)
    year, month = f"/diaries/{day.year}/", f"/diaries/{day.year}/{day.month}/"
    own = [url, f"{url}edit/", f"{url}history/", year, month, f"{month}{day.day}/", f"{year}book/", f"{month}book/"]
    for path in [*own, f"/diaries/insights/?year={day.year}", f"/diaries/?before={day}", *LISTS]:
        assert client.get(path, follow=True).status_code == 200, path


@pytest.mark.parametrize("path", ["0/", "10000/", "2026/0/", "2026/13/", "2026/2/30/", "2026/3/0/", "9" * 30 + "/"])
def test_a_date_that_does_not_exist_is_a_404(client, path):
    assert client.get(f"/diaries/{path}").status_code == 404


JUNK = ["\0", "-1", "0", "²", "٣", "9" * 5000, "999999999", "0000-00-00", "2026-02-30.a", "0001-01-01", "9999 days ago"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(JUNK) | st.text(), st.sampled_from(["", "rain"]))
def test_junk_in_a_query_string_never_breaks_a_page(client, owner, junk, words):
    Diary.objects.exists() or entry(owner)
    query = dict.fromkeys(["before", "after", "tag", "year", "page", "date", "share"], junk)
    for page in ("", "tags/", "calendar/", "insights/", "new/", "trash/", "search/"):
        assert client.get(f"/diaries/{page}", {**query, "q": words or junk}, follow=True).status_code == 200
    assert client.get("/diaries/search/", {"q": words, "from": junk, "to": junk}).status_code == 200
    assert client.get("/photos/none.jpg", query).status_code == 404


def test_what_a_writer_typed_stays_text_on_every_page(client, owner):
    sly = '"><script>x</script>'
    url = entry(owner, f"It rained {sly}", title=sly, tags=["walks", sly]).get_absolute_url()
    trash.move_to_trash(entry(owner, sly, title=sly))
    for path in [*LISTS, url, f"{url}edit/", f"{url}history/", f"/diaries/search/?q={sly}&tag={sly}&to={sly}"]:
        assert "<script>x" not in client.get(path).text, path


def test_an_entry_with_no_title_shows_its_date(client, owner):
    made = entry(owner, title="")
    assert ">Wednesday, March 4, 2026</a>" in client.get("/diaries/").text
    assert "<title>Wednesday, March 4, 2026" in client.get(made.get_absolute_url()).text


def test_on_this_day_goes_by_the_writers_day_and_keeps_the_leap_day(client, owner, now):
    owner.time_zone = "Asia/Tokyo"
    owner.save()
    days = ["2026-02-28", "2024-02-29", "2026-03-01", "2027-02-28"]
    last_year, leap, *_ = (entry(owner, date=dt.date.fromisoformat(day)) for day in days)
    now("2027-03-01T01:30+09:00")
    assert client.get("/diaries/").context["memories"] == [last_year, leap]
    assert listed(client.get("/diaries/on-this-day/")) == [last_year.uid, leap.uid]
    assert client.get("/diaries/calendar/").url == "/diaries/2027/2/"
    now("2028-02-29T12:00+09:00")
    assert client.get("/diaries/").context["memories"] == [leap]


def test_a_calendar_day_leads_to_its_entry_its_list_or_the_editor(client, owner):
    single = entry(owner, date=DAY.replace(day=5))
    entry(owner), entry(owner)
    weeks = client.get("/diaries/2026/3/").context["weeks"]
    assert weeks[0][0].day == 1  # A Sunday.
    assert [cell.url for cell in weeks[0][3:6]] == [
        "/diaries/2026/3/4/",
        single.get_absolute_url(),
        "/diaries/new/?date=2026-03-06",
    ]
    march = client.get("/diaries/2026/").context["months"][2]
    assert (march["days"], march["paths"][1:]) == (2, ["M4 0h0", "M3 0h0", ""])


@pytest.mark.parametrize("name", ["a/b", "..", "C++ & 100%", "散歩"])
def test_any_tag_links_to_its_entries(client, owner, name):
    tagged = entry(owner, tags=[name])
    entry(owner)
    link = re.search(r'href="(\?tag=[^"]+)"', client.get("/diaries/tags/").text)[1]
    assert listed(client.get(f"/diaries/tags/{link}")) == [tagged.uid]


def test_search_ranks_highlights_and_filters(client, owner):
    titled = entry(owner, "We walked.", title="Café day", date=DAY - dt.timedelta(30))
    mentioned = entry(owner, "Far off. " * 100 + "Then **ｶﾌｪ** and a café.", tags=["town"])
    found = client.get("/diaries/search/?q=cafe")
    assert listed(found) == [titled.uid, mentioned.uid]
    assert "<mark>Café</mark> day" in found.text
    assert "and a <mark>café</mark>" in found.text
    for narrowed in ("q=カフェ", "q=cafe&tag=%23town", "q=cafe&from=2026-03-04", "from=2026/3/1"):
        assert listed(client.get(f"/diaries/search/?{narrowed}")) == [mentioned.uid]
    assert listed(client.get("/diaries/search/?q=cafe&to=2026-03-03")) == [titled.uid]
    assert "“soon” is not a date" in client.get("/diaries/search/?q=cafe&to=soon").text


def test_search_pages_reach_every_hit(client, owner):
    made = {entry(owner).uid for _ in range(21)}
    first = client.get("/diaries/search/?q=rain")
    assert {*listed(first), *listed(follow(client, first, "next"))} == made


def test_insights_count_days_words_moods_and_tags(client, owner, now):
    now("2026-12-20T12:00Z")
    for day, mood in [("2026-02-28", "good"), ("2026-03-01", "good"), ("2026-03-01", "low"), ("2025-12-31", "")]:
        entry(owner, "one two three", date=dt.date.fromisoformat(day), mood=mood, tags=["walks"])
    year = client.get("/diaries/insights/").context
    assert dict(year["totals"]) == {"Days written": "2", "Entries": "3", "Words": "9", "Most days in a row": "2"}
    assert [(bar.kind, bar.title, bar.y) for bar in year["moods"].bars] == [
        ("good", "February 2026: 1", "50.00%"),
        ("low", "March 2026: 1", "50.00%"),
        ("good", "March 2026: 1", "0.00%"),
    ]
    name, count, chart = client.get("/diaries/insights/?year=all").context["tags"][0]
    assert (name, count, [bar.title for bar in chart.bars]) == ("walks", 4, ["2025: 1", "2026: 3"])


def test_the_book_has_the_whole_period_oldest_first_with_its_photos(client, owner):
    placed, attached = photo(owner), photo(owner)
    entry(owner, "Later. " * 100 + "The end.", date=DAY.replace(day=31), photo_ids=[attached.pk])
    entry(owner, f"Earlier. ![]({placed.get_absolute_url()})", date=DAY.replace(day=1))
    entry(owner, "Outside.", date=DAY.replace(month=4, day=1))
    book = client.get("/diaries/2026/3/book/").text
    assert book.index("Earlier.") < book.index(placed.pk) < book.index("The end.") < book.index(attached.pk)
    assert "Outside." not in book
    assert "lazy" not in book
