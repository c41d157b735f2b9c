"""Turns under random cuts, errors, disconnects, stops and kills: python -m tests.chat.fault_run [TURNS] [SEED]"""

import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.support.install import Install
from tests.support.model_server import ModelServer, as_chat, call, diarist, fail, raw, sse


def body_of(text):
    return f"{text}. " + "雨の日だった。It rained. " * 12 + "The end."


class FaultRun:
    def __init__(self, install, model, seed):
        self.install, self.random, self.faults = install, random.Random(seed), Counter()
        model.respond = self.respond

    def respond(self, request):
        last = as_chat(request)[-1]
        arguments = {"title": last["content"], "body": body_of(last["content"])}
        reply = diarist(request) if last["role"] == "tool" else call("create_diary", arguments)
        reply.delay = 0.002
        fault = self.random.choice(["cut", "error", "rate limit", "error in a 200", "token limit"] + [None] * 12)
        self.faults[fault] += 1
        if fault == "cut":
            reply.cut_after = self.random.randrange(4 if last["role"] == "tool" else 25)
        elif fault == "token limit" and reply.calls:
            reply.calls, reply.finish = [(name, text[:-20]) for name, text in reply.calls], "length"
        return {
            "error": fail(503, headers={"Retry-After": "0"}),
            "rate limit": fail(429, headers={"Retry-After": "0"}),
            "error in a 200": raw(sse({"error": {"message": "Overloaded", "code": 502}})),
        }.get(fault, reply)

    def see_through(self, api, chat, text):
        """As the chat page does: the same key, until the turn has finished."""
        for _attempt in range(600):
            mishap = self.random.choice(["disconnect", "stop"] + [None] * 10)
            at, names = self.random.randrange(20), []
            with suppress(httpx2.TransportError), api.events(f"/chats/{chat}/messages", text=text, key=text) as events:
                for name, _data in events:
                    names.append(name)
                    if mishap and len(names) == at:
                        self.faults[mishap] += 1
                        if mishap == "disconnect":
                            break
                        api.ok("POST", f"/chats/{chat}/stop")
            if names[-1:] == ["done"] and names.count("saved") and not {"error", "stopped"} & set(names):
                return
            time.sleep(0.1)
        raise AssertionError(f"{text} never finished")

    def run(self, turns, *, chats=8, kill_every=60):
        """Counts what was lost, doubled or cut short."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = self.install.serve("--workers", 2, **quiet)
        api = self.install.api(server)
        texts = [f"Day {number}" for number in range(turns)]
        shares = {api.new_chat(): texts[start::chats] for start in range(chats)}
        finished = threading.Semaphore(0)

        def talk(chat):
            for text in shares[chat]:
                self.see_through(api, chat, text)
                finished.release()

        with ThreadPoolExecutor(chats) as pool:
            talking = [pool.submit(talk, chat) for chat in shares]
            for _kill in range((turns - 1) // kill_every):
                assert all(finished.acquire(timeout=240) for _ in range(kill_every))
                time.sleep(self.random.random() / 10)
                server.kill()
                server.wait()
                time.sleep(0.5)  # Its workers follow it.
                self.faults["kill -9"] += 1
                server = self.install.serve("--workers", 2, port=server.port, **quiet)
            for each in talking:
                each.result()

        saved = [
            d for at in range(0, turns + 1, 1000) for d in api.ok("GET", f"/diaries?limit=1000&offset={at}")["items"]
        ]
        copies = Counter(diary["title"] for diary in saved)
        stored = [
            m["text"] for chat in shares for m in api.ok("GET", f"/chats/{chat}")["messages"] if m["role"] == "user"
        ]
        return {
            "lost": sum(text not in copies or text not in stored for text in texts),
            "doubled": sum(copies.values()) - len(copies) + len(stored) - len(set(stored)),
            "partial": sum(diary["body"] != body_of(diary["title"]) for diary in saved),
        }


if __name__ == "__main__":
    turns, seed = map(int, [*sys.argv[1:], *("1000", "1")[len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, Install(Path(folder), model.url) as install:
        faulty = FaultRun(install, model, seed)
        print(faulty.run(turns), {name: count for name, count in faulty.faults.items() if name}, model.refusals)
