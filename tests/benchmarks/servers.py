"""The processes that are measured. A server gets the first core; the model and the load share the rest."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.install import MANAGE, Install

CORES = sorted(os.sched_getaffinity(0))
DATABASE_URL = os.environ.get("DIARY_TEST_DATABASE_URL", "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Server:
    url: str
    process: psutil.Process
    start_up: float
    token: str = ""

    @property
    def cpu(self):
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self):
        return self.process.memory_info().rss / 2**20

    @property
    def database_connections(self):
        if DATABASE_URL:
            import psycopg

            port = int(psycopg.conninfo.conninfo_to_dict(DATABASE_URL).get("port", 5432))
            return sum(bool(each.raddr) and each.raddr.port == port for each in self.process.net_connections())
        return sum(file.path.endswith(".sqlite3-wal") for file in self.process.open_files())


@contextmanager
def running(command, env=None, cores=None):
    process = subprocess.Popen(
        [sys.executable, *map(str, command)],
        env=env,
        cwd=MANAGE.parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores)),
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def serving(command, port, env):
    began, url = time.perf_counter(), f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with running(command, env, CORES[:1]) as process:
        while True:
            assert process.poll() is None and time.perf_counter() - began < 120, "The server did not start."
            with suppress(OSError), direct.open(f"{url}/healthz"):
                break
            time.sleep(0.005)
        os.sched_setaffinity(0, CORES[1:] or CORES)
        try:
            yield Server(url, psutil.Process(process.pid), time.perf_counter() - began)
        finally:
            os.sched_setaffinity(0, CORES)


@contextmanager
def paced_model():
    port = free_port()
    with running(["-m", "tests.benchmarks.paced_model", port], cores=CORES[1:]):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def fresh_install(model_url):
    """On SQLite, or on a database of its own in the PostgreSQL that DIARY_TEST_DATABASE_URL names."""
    with tempfile.TemporaryDirectory() as folder, Install(Path(folder), model_url) as install:
        if not DATABASE_URL:
            yield install
            return
        import psycopg

        name = f"benchmark_{time.time_ns()}"
        with psycopg.connect(DATABASE_URL, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
            install.env["DATABASE_URL"] = f"{DATABASE_URL.rpartition('/')[0]}/{name}"
            try:
                yield install
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def ours(install):
    token, port = install.token("--publish"), free_port()
    with serving([MANAGE, "start", "--port", port], port, install.env) as server:
        server.token = token
        yield server


@contextmanager
def baseline(model_url):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "tests.benchmarks.baseline", port, Path(folder) / "baseline.sqlite3"]
        with serving(command, port, os.environ | {"OPENAI_BASE_URL": model_url}) as server:
            yield server
