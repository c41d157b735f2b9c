"""DiaryAI as its owner runs it: real processes on a data folder."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.support.api import Api
from tests.support.site import wait_until

MANAGE = Path(__file__).parents[2] / "manage.py"


class Install:
    def __init__(self, folder, model_url):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"} | {
            "DIARY_DATA_DIR": str(folder),
            "DIARY_IGNORE_DOTENV": "1",
            "DIARY_TURNS_PER_MINUTE": "0",
            "OPENAI_BASE_URL": model_url,
            "OPENAI_MODEL": "test-model",
            "LANGUAGE": "en",
        }
        self.program = [sys.executable, MANAGE]
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._started:
            process.kill()
            process.wait()

    def run(self, *arguments, check=True, **options):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=900, **options)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def spawn(self, *arguments, **options):
        process = subprocess.Popen([*self.program, *map(str, arguments)], env=self.env, text=True, **options)
        self._started.append(process)
        return process

    def serve(self, *arguments, port=None, **options):
        """Start the site, and give its process, with the address as `url`."""
        if port is None:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
        process = self.spawn("start", "--port", port, *arguments, **options)
        process.url, process.port = f"http://127.0.0.1:{port}", port

        def ready():
            assert process.poll() is None, "The server ended."
            with suppress(httpx2.TransportError):
                return httpx2.get(f"{process.url}/healthz", trust_env=False, verify=False).status_code == 200

        wait_until(ready, 90)
        return process

    def token(self, *arguments):
        return self.run("api_token", *arguments).stdout.strip()

    def api(self, server, *arguments):
        return Api(server.url, self.token(*arguments))
