import io
import json
from dataclasses import dataclass

import pytest
from django.core.management import CommandError, call_command


@dataclass
class Ran:
    out: str
    err: str
    ok: bool

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def batch(transactional_db, owner, model, tmp_path):
    """`batch(content, *options)` writes the file, runs the command on it, and gives what it printed."""

    def run(content, *options, name="prompts.txt", user="owner"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        out, err = io.StringIO(), io.StringIO()
        try:
            call_command("batch_prompts", str(path), "--user", user, *options, stdout=out, stderr=err)
        except CommandError as error:
            return Ran(out.getvalue(), err.getvalue() + str(error), False)
        return Ran(out.getvalue(), err.getvalue(), True)

    return run
