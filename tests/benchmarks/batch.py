"""10,000 prompts through the real command, at 1 s a round."""

import os
import re
import subprocess
import time
from pathlib import Path

from tests.benchmarks.paced_model import FIRST_CHUNK_SECONDS
from tests.benchmarks.servers import fresh_install, paced_model

PROMPTS = 10_000
CONCURRENCY = 50
ROUND_SECONDS = 1
CHUNKS = 100  # In each of a prompt's two rounds.


def measure(model_url, count):
    """From the command's start to its end, with reading the file and storing its prompts."""
    gap = (ROUND_SECONDS - FIRST_CHUNK_SECONDS) / (CHUNKS - 1)
    with fresh_install(model_url) as install:
        install.token()  # Prepares the database.
        file = install.folder / "notes.txt"
        file.write_text("".join(f"n{number} {CHUNKS} {gap}\n" for number in range(count)))
        began = time.perf_counter()
        options = ("--concurrency", CONCURRENCY, "--json")
        command = install.spawn("batch_prompts", file, *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        saved = kilobytes = 0
        for line in command.stdout:
            saved += '"success": true' in line
            # Not ru_maxrss, which starts from the size of the process that began the command.
            if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{command.pid}/status").read_text()):
                kilobytes = int(peak[1])
        _pid, status, usage = os.wait4(command.pid, 0)
        assert (status, saved) == (0, count)
        return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, kilobytes / 1024


def run(scale=1.0):
    count = max(1, round(PROMPTS * scale / CONCURRENCY)) * CONCURRENCY
    ideal = count / CONCURRENCY * 2 * ROUND_SECONDS
    with paced_model() as model_url:
        *_times, megabytes_when_short = measure(model_url, max(CONCURRENCY, count // 10))
        seconds, cpu, megabytes = measure(model_url, count)
    return [
        (f"{count:,} prompts: seconds", round(seconds, 1), None),
        ("times the ideal", round(seconds / ideal, 3), None),
        ("CPU ms a prompt", round(cpu / count * 1000, 1), None),
        ("peak MB", round(megabytes), None),
        ("peak MB with a tenth of the file", round(megabytes_when_short), None),
    ]
