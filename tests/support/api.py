"""The API as a user's script sees it."""

import json
from contextlib import contextmanager

import httpx2


class Events(list):
    """(name, data) pairs."""

    def named(self, name):
        return [data for each, data in self if each == name]

    @property
    def text(self):
        shown = ""
        for name, data in self:
            shown = "" if name == "reset" else shown + data["delta"] if name == "text" else shown
        return shown

    @property
    def error(self):
        return " ".join(data["message"] for data in self.named("error"))


def parse_events(chunks):
    rest = b""
    for chunk in chunks:
        *blocks, rest = (rest + chunk).split(b"\n\n")
        for block in blocks:
            if not block.startswith(b":"):
                name, data = block.split(b"\n")
                yield name.removeprefix(b"event: ").decode(), json.loads(data.removeprefix(b"data: "))


class Api(httpx2.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=f"{url}/api", headers=headers, timeout=60, trust_env=False, verify=False)

    def ok(self, method, path, **body):
        response = self.request(method, path, json=body or None)
        assert response.status_code == 200, response.text
        return response.json()

    def new_chat(self):
        return self.ok("POST", "/chats")["id"]

    def diaries(self):
        return self.ok("GET", "/diaries?limit=1000")["items"]

    @contextmanager
    def events(self, path, **body):
        """An iterator of events, read as they come."""
        with self.stream("POST" if body else "GET", path, json=body or None) as response:
            assert response.status_code == 200, response.read()
            yield parse_events(response.iter_bytes())

    def finish(self, path, **body):
        with self.events(path, **body) as events:
            found = Events(events)
        assert found[-1][0] == "done"
        return found

    def say(self, text, chat=None, **options):
        return self.finish(f"/chats/{chat or self.new_chat()}/messages", text=text, **options)
