"""The built-in model, with a tiny random model, a stand-in hub on loopback, and a real process for each user."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gguf
import numpy as np
import pytest

from diary.llm.local.catalog import FIRST, SECOND, choose_gguf
from diary.llm.local.children import is_held
from diary.llm.local.convert import convert

ROOT = Path(__file__).parents[2]
WIDTH, HEADS = 64, 2

# Answers each line "describe CHOICE" or "ensure CHOICE" with a line of JSON.
USER = """
import dataclasses, json, sys
from diary.llm import local
from diary.llm.errors import ModelError
for line in sys.stdin:
    action, choice = line[:-1].split(" ", 1)
    steps = []
    try:
        answer = dataclasses.asdict(local.describe(choice)) if action == "describe" else {
            "url": local.ensure(choice, steps.append).base_url
        }
    except ModelError as error:
        answer = {"kind": error.kind.name, "detail": error.detail}
    print(json.dumps({**answer, "steps": [dataclasses.astuple(step) for step in steps]}), flush=True)
"""


@pytest.fixture(scope="module")
def weights():
    shapes = {"model.embed_tokens.weight": (260, WIDTH), "model.norm.weight": (WIDTH,)}
    for part in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"model.layers.0.{part}.weight"] = (WIDTH,)
    for part in [f"self_attn.{letter}" for letter in "qkvo"] + ["mlp.gate", "mlp.up", "mlp.down"]:
        shapes[f"model.layers.0.{part}_proj.weight"] = (WIDTH, WIDTH)
    random = np.random.default_rng(1)
    return {name: random.normal(0, 0.1, shape).astype(np.float16) for name, shape in shapes.items()}


@pytest.fixture(scope="module")
def repository(weights):
    """The files of a one-layer Llama whose tokens are single bytes."""
    header, data = {}, b""
    for name, array in weights.items():
        header[name] = {"dtype": "F16", "shape": array.shape, "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    letters = [*gguf.vocab.bytes_to_unicode().values(), "ab"]
    special = ["<|im_start|>", "<|im_end|>"]
    documents = {
        "config.json": {
            "model_type": "llama",
            "num_hidden_layers": 1,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": HEADS,
            "max_position_embeddings": 2048,
            "rms_norm_eps": 1e-5,
            "vocab_size": 260,
            "bos_token_id": 257,
            "eos_token_id": 258,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"type": "ByteLevel"},
            "model": {"vocab": {letter: number for number, letter in enumerate(letters)}, "merges": ["a b"]},
            "added_tokens": [{"id": 257 + n, "content": text, "special": True} for n, text in enumerate(special)],
        },
        "tokenizer_config.json": {
            "chat_template": "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}"
        },
    }
    head = json.dumps(header).encode()
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return {**files, "model.safetensors": len(head).to_bytes(8, "little") + head + data}


@pytest.fixture(scope="module")
def tiny(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, content in repository.items():
        (folder / name).write_bytes(content)
    convert(folder, folder / "tiny.gguf", "Q8_0", lambda done, total: None)
    return folder / "tiny.gguf"


class Hub(BaseHTTPRequestHandler):
    """Serves `server.repos`, each a dict of files or a status to answer with."""

    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        repo, _, name = self.path.removeprefix("/api/models").strip("/").partition("/resolve/main/")
        files = self.server.repos.get(repo, 404)
        if isinstance(files, int) or (name and name not in files):
            self.send_error(files if isinstance(files, int) else 404)
            return
        body = files[name] if name else json.dumps({"id": repo, "siblings": [{"rfilename": f} for f in files]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "1" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repos, server.requests = {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class User(subprocess.Popen):
    def ask(self, action, choice=""):
        print(action, choice, file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())


@pytest.fixture
def user(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache"), "NO_PROXY": "127.0.0.1"}
    environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
    started = []

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started.append(User([sys.executable, "-c", USER], cwd=ROOT, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def stages(answer):
    return list(dict.fromkeys(step[0] for step in answer["steps"]))


def server_state(home):
    (file,) = home.rglob("server.json")
    return file, json.loads(file.read_text())


def call(state, path, body=None, key=None):
    request = urllib.request.Request(
        state["url"] + path, body and json.dumps(body).encode(), {"Authorization": f"Bearer {key or state['key']}"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def wait_until_ended(file):
    deadline = time.monotonic() + 30
    while is_held(file.with_name("server.lock")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_first_choice_is_announced_offline_then_downloaded_once_for_all_processes(user, hub, tiny):
    hub.repos[FIRST.repo] = {FIRST.variant: tiny.read_bytes()}
    users = [user(), user()]
    plan = users[0].ask("describe")
    assert (plan["name"], plan["downloaded"], plan["english_only"]) == ("Qwen3.5 4B", False, False)
    assert plan["size_bytes"] > 2e9
    assert hub.requests == []

    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda each: each.ask("ensure"), users)
    size = tiny.stat().st_size
    assert one["url"] == other["url"]
    assert ["download", "Qwen3.5 4B", size, size] in one["steps"] + other["steps"]
    assert [path for method, path in hub.requests if method == "GET"] == [f"/{FIRST.repo}/resolve/main/{FIRST.variant}"]
    assert users[0].ask("describe")["downloaded"]
    assert users[0].ask("ensure")["steps"] == []


def test_a_refused_first_choice_gives_the_second_which_then_needs_no_hub(user, hub, repository):
    hub.repos.update({FIRST.repo: 403, SECOND.repo: repository})
    assert stages(user().ask("ensure")) == ["fallback", "download", "convert", "load"]

    hub.requests.clear()
    later = user()
    plan = later.ask("describe")
    assert (plan["name"], plan["downloaded"], plan["english_only"]) == ("SmolLM2 1.7B", True, True)
    assert "url" in later.ask("ensure")
    assert hub.requests == []


@pytest.mark.parametrize(("choice", "status"), [("", 500), (FIRST.repo, 403)])
def test_neither_a_failing_hub_nor_a_named_model_settles_for_the_second_choice(user, hub, repository, choice, status):
    hub.repos.update({FIRST.repo: status, SECOND.repo: repository})
    answer = user().ask("ensure", choice)
    assert (answer["kind"], answer["steps"]) == ("NO_MODEL", [])
    assert str(status) in answer["detail"]


def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(user, hub, repository):
    hub.repos["some/other"] = {**repository, "config.json": b'{"model_type": "mamba"}'}
    assert "name a GGUF repository" in user().ask("ensure", "some/other")["detail"]
    assert not any("safetensors" in path for _, path in hub.requests)


def test_a_bad_file_is_a_clear_error(user, hub, tiny, tmp_path):
    (tmp_path / "text.gguf").write_text("<html>")
    (tmp_path / "cut.gguf").write_bytes(tiny.read_bytes()[:-9000])
    writer = user()
    for name, cause in [("text", "not a GGUF file"), ("cut", "incomplete"), ("missing", "neither a file nor")]:
        answer = writer.ask("ensure", tmp_path / f"{name}.gguf")
        assert answer["kind"] == "NO_MODEL"
        assert cause in answer["detail"]
    assert hub.requests == []


def test_the_server_is_private_shows_tools_to_the_model_and_answers_several_at_once(user, tiny, tmp_path):
    user().ask("ensure", tiny)
    file, state = server_state(tmp_path)
    assert file.stat().st_mode & 0o777 == 0o600
    assert state["url"].startswith("http://127.0.0.1:")
    chat = {"messages": [{"role": "user", "content": "x" * 1500}], "max_tokens": 1, "logit_bias": [[258, 100]]}
    with pytest.raises(urllib.error.HTTPError, match="401"):
        call(state, "/v1/chat/completions", chat, key="wrong")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        call(state, "/")

    tool = {"type": "function", "function": {"name": "water_plants", "parameters": {"type": "object"}}}
    assert "water_plants" in call(state, "/apply-template", {**chat, "tools": [tool]})["prompt"]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: call(state, "/v1/chat/completions", chat), range(4)))
    assert all(answer["usage"]["prompt_tokens"] > 1500 for answer in answers)


def test_the_server_restarts_outlives_its_starter_and_ends_with_its_last_user(user, tiny, tmp_path):
    first, second = user(), user()
    first.ask("ensure", tiny)
    file, dead = server_state(tmp_path)
    os.kill(dead["pid"], signal.SIGKILL)
    wait_until_ended(file)
    assert stages(first.ask("ensure", tiny)) == ["load"]

    assert second.ask("ensure", tiny)["steps"] == []
    first.kill()
    while len(list(file.parent.glob("*.lease"))) > 1:  # until the server has noticed
        time.sleep(0.02)
    assert call(server_state(tmp_path)[1], "/health") == {"status": "ok"}

    second.kill()
    wait_until_ended(file)
    assert not file.exists()


def test_conversion_keeps_the_weights_and_pairs_the_rotated_rows(tiny, weights):
    read = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(tiny).tensors}
    half = WIDTH // HEADS // 2
    order = [head * 2 * half + row + side * half for head in range(HEADS) for row in range(half) for side in (0, 1)]
    for letter, rows in [("q", order), ("k", order), ("v", slice(None))]:
        original = weights[f"model.layers.0.self_attn.{letter}_proj.weight"]
        np.testing.assert_allclose(read[f"blk.0.attn_{letter}.weight"], original[rows], atol=0.003)


def test_an_interrupted_conversion_leaves_nothing(tiny, tmp_path):
    def disk_fills(done, total):
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        convert(tiny.parent, tmp_path / "model.gguf", "Q8_0", disk_fills)
    assert list(tmp_path.iterdir()) == []


SHARDS = ["big/m-Q5_0-00001-of-00002.gguf", "big/m-Q5_0-00002-of-00002.gguf"]
FILES = ["mmproj-F16.gguf", "m-BF16.gguf", "m-f16.gguf", "m-Q4_K_M.gguf", "m-Q6_K_L.gguf", "README.md", *SHARDS]


@pytest.mark.parametrize(
    ("files", "variant", "chosen"),
    [
        (FILES, "", ["m-Q4_K_M.gguf"]),
        (FILES, "F16", ["m-f16.gguf"]),
        (FILES, "m-BF16.gguf", ["m-BF16.gguf"]),
        (FILES, "q5_0", SHARDS),
        (FILES, "Q6_K", []),
        (SHARDS[:1], "Q5_0", []),
        (["only.gguf"], "", ["only.gguf"]),
    ],
)
def test_a_variant_names_one_whole_model(files, variant, chosen):
    assert choose_gguf(files, variant) == chosen
