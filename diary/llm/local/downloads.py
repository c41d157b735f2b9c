"""Get a hub model into the cache. One caller on the machine downloads; the others watch its progress."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from diary.llm.errors import Failure, ModelError
from diary.llm.local import catalog
from diary.llm.local.children import spawn
from diary.llm.local.progress import Progress, Report


def obtain(choice: str, report: Report) -> None:
    folder = catalog.assets_folder()
    folder.mkdir(parents=True, exist_ok=True)
    latest = folder / "progress.json"
    while True:
        try:
            turn = FileLock(folder / "download.lock").acquire(timeout=0.5)
            break
        except Timeout:
            with suppress(FileNotFoundError, ValueError):  # not written yet, or half written
                report(Progress(**json.loads(latest.read_text())))
    with turn:
        if not catalog.locate(catalog.resolve(choice)):
            try:
                download(choice, report, latest)
            finally:
                latest.unlink(missing_ok=True)


def download(choice: str, report: Report, latest: Path) -> None:
    with spawn("hub", choice, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        for line in child.stdout or ():
            message = json.loads(line)
            if "error" in message:
                raise ModelError(Failure.NO_MODEL, message["error"])
            latest.write_text(line)
            report(Progress(**message))
    if not catalog.locate(catalog.resolve(choice)):
        raise ModelError(Failure.NO_MODEL, "the download stopped before it was complete")
