"""Chat turns, beside a plain Django view that relays the SDK's stream."""

import asyncio
import itertools
import re
import statistics
import time
from dataclasses import dataclass

import aiohttp
import uvloop

from tests.benchmarks import servers
from tests.benchmarks.paced_model import FIRST_CHUNK_SECONDS, STORY, body_of

GAP = 0.02
IDEAL_SECONDS = 2 * FIRST_CHUNK_SECONDS + (299 + 99) * GAP
names = itertools.count()


@dataclass
class Timing:
    added: float
    draft_delay: float | None


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


class Load:
    def __init__(self, server):
        self.server, self.expected = server, []

    @staticmethod
    def session(server):
        return aiohttp.ClientSession(
            server.url,
            headers={"Authorization": f"Bearer {server.token}"},
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            timeout=aiohttp.ClientTimeout(total=300),
            raise_for_status=True,
        )

    async def __aenter__(self):
        self.http = self.session(self.server)
        await self.turns(2, gap=0)  # Whatever loads on first use.
        return self

    async def __aexit__(self, kind, *error):
        """Every turn must have saved the right entry, once."""
        async with self.http:
            saved = []
            for offset in range(0, 0 if kind else len(self.expected) + 1, 1000):
                async with self.http.get(f"/api/diaries?limit=1000&offset={offset}") as response:
                    saved += [diary["body"] for diary in (await response.json())["items"]]
            assert kind or sorted(saved) == sorted(self.expected)

    async def new_chat(self):
        async with self.http.post("/api/chats") as response:
            return (await response.json())["id"]

    async def turn(self, chat=None, *, after=0.0, chunks=300, gap=GAP):
        await asyncio.sleep(after)
        name, chat = f"n{next(names)}", chat or await self.new_chat()
        self.expected.append(body_of(name, chunks))
        began, draft_delay, parts = time.perf_counter(), None, []
        message = {"text": f"{name} {chunks} {gap} {STORY}"}
        async with self.http.post(f"/api/chats/{chat}/messages", json=message) as response:
            async for part in response.content.iter_any():
                if not parts and (due := re.search(rb'"title","delta":"([\d.]+)', part)):
                    draft_delay = time.time() - float(due[1])
                parts.append(part)
        events = b"".join(parts)
        assert b"event: saved" in events and b"event: error" not in events and b"event: done" in events
        return Timing(time.perf_counter() - began - IDEAL_SECONDS, draft_delay)

    async def turns(self, count, *, over=0.0, **options):
        """The time and CPU of `count` turns, whose starts are spread `over` so many seconds."""
        chats = [await self.new_chat() for _ in range(count)]
        cpu = self.server.cpu
        timings = await asyncio.gather(*(self.turn(c, after=over * n / count, **options) for n, c in enumerate(chats)))
        return timings, (self.server.cpu - cpu) / count


async def compared(server, scale):
    figures = {"Start-up, s": server.start_up}
    async with Load(server) as load:
        figures["Idle after its first turns, MB"] = server.megabytes
        rounds = [await load.turns(50, over=1) for _ in range(3)]
        figures["CPU a turn, 50 at once, ms"] = 1000 * statistics.median(cpu for _timings, cpu in rounds)
        count = int(200 * max(1, 3 * scale))
        timings, _cpu = await load.turns(count, over=count * IDEAL_SECONDS / 200)
        figures["p95 added, 200 open and arriving steadily, ms"] = 1000 * p95([each.added for each in timings])
    return figures


async def burst(load):
    turns, waits, connections = asyncio.ensure_future(load.turns(500, over=1)), [], 0
    while not turns.done():
        began = time.perf_counter()
        async with load.http.get("/accounts/login/") as response:
            await response.read()
        waits.append(time.perf_counter() - began)
        connections = max(connections, await asyncio.to_thread(lambda: load.server.database_connections))
        await asyncio.sleep(0.5)
    timings, _cpu = turns.result()
    return {
        "500 turns in one second: succeeded": len(timings),
        "500 turns in one second: p95 added, ms": 1000 * p95([each.added for each in timings]),
        "500 turns in one second: database connections": connections,
        "500 turns in one second: slowest page, ms": 1000 * max(waits),
    }


async def alone(server, scale):
    async with Load(server) as load:
        timings, _cpu = await load.turns(50, over=2)
        figures = {"Draft after the first chunk, p95, ms": 1000 * p95([each.draft_delay for each in timings])}
        for characters in (10_000, 100_000):
            _timings, cpu = await load.turns(5, chunks=characters // 4, gap=0)
            figures[f"CPU for an entry of {characters:,} characters, ms"] = 1000 * cpu
        figures |= await burst(load)
        for tenth in range(1, 11):
            for _ in range(max(1, int(20 * scale))):
                await load.turns(50, gap=0)
            if tenth in (1, 10):
                figures[f"Memory after {tenth * 50 * max(1, int(20 * scale)):,} more turns, MB"] = server.megabytes
    return figures


def run(scale=1.0):
    with servers.paced_model() as model:
        with servers.baseline(model) as server:
            plain = uvloop.run(compared(server, scale))
        with servers.fresh_install(model) as install, servers.ours(install) as server:
            own = uvloop.run(compared(server, scale))
        with servers.fresh_install(model) as install, servers.ours(install) as server:
            more = uvloop.run(alone(server, scale))
    return [(name, own[name], plain[name]) for name in own] + [(name, value, None) for name, value in more.items()]
