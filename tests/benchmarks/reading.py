"""Pages and search with 100,000 entries beside the same with 1,000, and a public entry beside a plain DetailView."""

import asyncio
import json
import statistics
import time
from contextlib import ExitStack
from urllib.parse import quote

import aiohttp
import uvloop

from tests.benchmarks import servers
from tests.benchmarks.chat import Load
from tests.support import corpus

SMALL, LARGE = 1_000, 100_000
WRITERS_PAGES = {
    "Timeline": "/diaries/",
    "Calendar": f"/diaries/{corpus.LAST_DAY.year}/{corpus.LAST_DAY.month}/",
    "Year's heat map": f"/diaries/{corpus.LAST_DAY.year}/",
    "Entry": "/d/{entry}/",
    "API list": "/api/diaries",
    "Admin list": "/admin/diary/diary/",
    "Search page, rare word": f"/diaries/search/?q={quote(corpus.RARE_WORDS[0])}",
    "Search page, common word": f"/diaries/search/?q={quote(corpus.COMMON_WORDS[0])}",
    "Tags": "/diaries/tags/",
    "Insights": "/diaries/insights/",
}
READERS_PAGES = {
    "Public entry": "/d/{entry}/",
    "Blog": "/@owner/",
    "Blog archive": "/@owner/archive/",
    "Feed": "/@owner/feed.xml",
    "Sitemap": "/sitemap.xml",
}


def inside(install, step):
    code = f"from tests.benchmarks import large_diary; large_diary.{step}"
    return json.loads(install.run("shell", "-v", 0, "-c", code).stdout)


async def fetch(http, url, session=""):
    began = time.perf_counter()
    async with http.get(
        url, headers={"Cookie": f"sessionid={session}"} if session else {}, allow_redirects=False
    ) as page:
        await page.read()
        assert page.status == 200, url
    return 1000 * (time.perf_counter() - began)


async def in_turn(*requests, times=40):
    """The median of each. They alternate, so that a noisy moment falls on all."""
    rounds = [[await request() for request in requests] for _ in range(times)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


async def rate(http, url, seconds=4):
    async def reader():
        served, until = 0, time.perf_counter() + seconds
        while time.perf_counter() < until:
            await fetch(http, url)
            served += 1
        return served

    return sum(await asyncio.gather(*(reader() for _ in range(8)))) / seconds


async def long_chat(http, server, names):
    load = Load(server)
    async with Load.session(server) as load.http:
        await load.turn(gap=0)
        fresh = await load.new_chat()
        await load.turn(fresh, gap=0)

        async def answer(chat):
            chat = chat or await load.new_chat()
            began = time.perf_counter()
            await load.turn(chat, gap=0)
            return 1000 * (time.perf_counter() - began)

        chats = (names["chat"], fresh)
        opening = await in_turn(*(lambda c=c: fetch(http, f"{server.url}/chats/{c}/", names["session"]) for c in chats))
        answering = await in_turn(lambda: answer(names["chat"]), lambda: answer(None), times=20)
    return [
        ("A chat of 2,000 messages opens (beside one of 2), ms", *opening),
        ("A chat of 2,000 messages answers (beside a new one), ms", *answering),
    ]


async def measure(sites, plain):
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http:
        rows = []
        for name, path in (WRITERS_PAGES | READERS_PAGES).items():

            def request(server, names, name=name, path=path):
                session = names["session"] if name in WRITERS_PAGES else ""
                return lambda: fetch(http, server.url + path.format(**names), session)

            rows.append((f"{name} (beside 1,000 entries), ms", *await in_turn(*(request(*site) for site in sites))))
        server, names = sites[0]
        async with http.post(f"{plain.url}/api/diaries", json={key: names[key] for key in ("title", "body")}) as made:
            urls = (f"{server.url}/d/{names['entry']}/", f"{plain.url}/d/{(await made.json())['id']}/")
        rates = await in_turn(*(lambda url=url: rate(http, url) for url in urls), times=3)
        return [
            *rows,
            ("Public entry (beside a DetailView), pages a second", *rates),
            *await long_chat(http, *sites[0]),
        ]


def run(scale=1.0):
    with ExitStack() as stack:
        model = stack.enter_context(servers.paced_model())
        installs = [stack.enter_context(servers.fresh_install(model)) for _ in range(2)]
        names = []
        for install, count in zip(installs, (max(SMALL, round(LARGE * scale)), SMALL), strict=True):
            install.token()
            names.append(inside(install, f"fill({count})"))
            if servers.DATABASE_URL:  # What autovacuum would do within a minute.
                install.run(
                    "shell", "-c", "from django.db import connection as c; c.cursor().execute('VACUUM ANALYZE')"
                )
        searches = inside(installs[0], "time_searches()")
        sites = [(stack.enter_context(servers.ours(each)), named) for each, named in zip(installs, names, strict=True)]
        rows = uvloop.run(measure(sites, stack.enter_context(servers.baseline(model))))
    for word, (ours, counted, uncounted) in searches.items():
        kind = "rare" if word in corpus.RARE_WORDS else "common"
        rows.append((f"Search for {word}, {kind} (beside icontains with its count), ms", ours, counted))
        rows.append((f"Search for {word}, {kind} (beside icontains that stops at 20), ms", ours, uncounted))
    return rows
