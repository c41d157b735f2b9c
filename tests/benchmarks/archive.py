"""Importing and exporting 100,000 entries through the real commands: python -m tests.benchmarks.archive [SCALE]"""

import html
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support import corpus

ENTRIES = 100_000
MANAGE = Path(__file__).parents[2] / "manage.py"


def write_day_one(file, entries):
    file.write('{"metadata": {"version": "1.0"}, "entries": [\n')
    for number, entry in enumerate(entries):
        fields = {
            "uuid": f"{number:032X}",
            "creationDate": f"{entry.date}T12:00:00Z",
            "timeZone": "Asia/Tokyo",
            "text": f"# {entry.title}\n{entry.body}".replace(".", "\\."),
            "tags": entry.tags,
        }
        file.write(",\n" * bool(number) + json.dumps(fields, ensure_ascii=False))
    file.write("]}")


def write_movable_type(file, entries):
    for entry in entries:
        body = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in entry.body.split("\n\n"))
        tags = "".join(f"CATEGORY: {tag}\n" for tag in entry.tags)
        file.write(f"TITLE: {entry.title}\nDATE: {entry.date:%m/%d/%Y} 21:00:00\n{tags}-----\n")
        file.write(f"BODY:\n{body}-----\n--------\n")


def measure(count, data, *arguments):
    """Start-up is included. On a busy machine the rate by CPU time is the steadier one."""
    settings = {"DIARY_DATA_DIR": str(data), "DIARY_IGNORE_DOTENV": "1", "DATABASE_URL": ""}
    started = time.perf_counter()
    command = [sys.executable, MANAGE, *arguments]
    process = subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    with closing(sqlite3.connect(data / "diary.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM diary_diary").fetchone() == (count,)
    return {
        "entries a second": round(count / (time.perf_counter() - started)),
        "entries a CPU second": round(count / (usage.ru_utime + usage.ru_stime)),
        "peak memory (MB)": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6),
    }


def run(scale=1.0):
    count = max(1, round(ENTRIES * scale))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, write in [("day-one.json", write_day_one), ("blog.txt", write_movable_type)]:
            with (folder / name).open("w", encoding="utf-8") as file:
                write(file, corpus.entries(count))
        steps = {
            "import Day One": ("first", "import_diaries", "day-one.json"),
            "export": ("first", "export_diaries", "export.zip"),
            "import the export again": ("first", "import_diaries", "export.zip"),
            "import the export": ("second", "import_diaries", "export.zip"),
            "import Movable Type (HTML)": ("third", "import_diaries", "blog.txt"),
        }
        return [
            (f"{step}: {name}", value, None)
            for step, (data, command, path) in steps.items()
            for name, value in measure(count, folder / data, command, folder / path).items()
        ]


if __name__ == "__main__":
    for name, value, _baseline in run(float(sys.argv[1]) if sys.argv[1:] else 1.0):
        print(f"{name:60}{value:>8,}")
