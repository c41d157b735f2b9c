"""One server for each model file, shared by all of a user's processes on this machine.

Everything rests on file locks, which die with their process. In the server's folder:

- `server.lock` is held by the server for its life, and `server.json` says how to reach it;
- a `.lease` is held by each process that uses it, and the server ends when none is held;
- `gate.lock` is held to join, start or end the server, so that nobody joins one that is ending.
"""

import hashlib
import json
import os
import platform
import subprocess
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs
from filelock import BaseFileLock, FileLock

from diary.llm.errors import Failure, ModelError
from diary.llm.local.children import is_held, spawn

ALIVE, STATE, GATE = "server.lock", "server.json", "gate.lock"
SERVER_FILES = [Path(__file__).with_name(name) for name in ("server.py", "chatml.jinja")]

_leases: dict[tuple[Path, int], BaseFileLock] = {}


def folder_for(model: Path) -> Path:
    """A replaced model or an upgraded DiaryAI gets a new server, and so does another machine on a shared home."""
    identity = [platform.node(), model.resolve(), model.stat().st_mtime_ns, *map(Path.read_bytes, SERVER_FILES)]
    folder = platformdirs.user_cache_path("diaryai") / "servers" / hashlib.sha256(repr(identity).encode()).hexdigest()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def join(model: Path, name: str, loading: Callable[[], None]) -> dict[str, Any]:
    """The state of the model's server, which is started if need be and lives at least as long as this process."""
    folder = folder_for(model)
    state = folder / STATE
    if not state.exists():
        loading()
    with FileLock(folder / GATE):
        if (folder, os.getpid()) not in _leases:
            lease = FileLock(folder / f"{uuid.uuid4().hex}.lease", thread_local=False)
            lease.acquire()
            _leases[folder, os.getpid()] = lease
        while is_held(folder / ALIVE) and not state.exists():
            time.sleep(0.1)  # it is loading for a process that has since ended
        if not is_held(folder / ALIVE):
            if state.exists():  # it died
                loading()
                state.unlink()
            start(model, name, folder)
        return json.loads(state.read_bytes())


def start(model: Path, name: str, folder: Path) -> None:
    # In a session of its own, Ctrl-C in one terminal does not take the server from the others.
    arguments = str(model), name, str(folder)
    child = spawn("server", *arguments, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, start_new_session=True)
    assert child.stdout
    with child.stdout:
        output = child.stdout.read().strip().splitlines()  # it closes its output once it is ready
    if not (folder / STATE).exists():
        status = child.wait()
        causes = [line for line in output if "error" in line.lower()] or output[-1:] or [f"exit status {status}"]
        raise ModelError(Failure.NO_MODEL, f"{model} could not be loaded: {causes[0]}")
    threading.Thread(target=child.wait, daemon=True).start()


def stay_while_used(folder: Path) -> None:
    """The server's side: end the process once no lease is held."""
    while True:
        time.sleep(0.5)
        with FileLock(folder / GATE):
            for lease in folder.glob("*.lease"):
                if not is_held(lease):
                    lease.unlink(missing_ok=True)
            if not any(folder.glob("*.lease")):
                (folder / STATE).unlink(missing_ok=True)
                os._exit(0)  # an orderly exit would wait for a reply that nobody is reading
