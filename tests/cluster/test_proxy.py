"""The documented nginx configuration, with only its name, ports and certificate changed."""

import os
import shlex
import shutil
import ssl
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from tests.cluster.conftest import free_port, need
from tests.cluster.helpers import set_password, sign_in
from tests.support.api import Events, parse_events
from tests.support.model_server import say
from tests.support.site import wait_until

DOCUMENTED = Path(__file__).parents[2] / "docs/deploy/nginx.conf"


@pytest.fixture
def browser(install, tmp_path):
    nginx = need("nginx", shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"))
    certificate, key = tmp_path / "fullchain.pem", tmp_path / "privkey.pem"
    request = shlex.split("req -x509 -newkey rsa:2048 -nodes -subj /CN=diary -addext subjectAltName=IP:127.0.0.1")
    subprocess.run(["openssl", *request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    port = free_port()
    install.env["DIARY_SITE_URL"] = url = f"https://127.0.0.1:{port}"
    site = DOCUMENTED.read_text()
    for documented, here in {
        "127.0.0.1:8000": f"127.0.0.1:{install.serve().port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/diary.example.com": str(tmp_path),
    }.items():
        site = site.replace(documented, here)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
    (tmp_path / "nginx.conf").write_text(main)
    trusting = ssl.create_default_context(cafile=certificate)
    with (
        subprocess.Popen([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as proxy,
        httpx2.Client(base_url=url, verify=trusting, trust_env=False, timeout=30) as client,
    ):

        def ready():
            assert proxy.poll() is None
            with suppress(httpx2.TransportError):
                return client.get("/healthz").status_code == 200

        try:
            wait_until(ready)
            yield client
        finally:
            proxy.kill()


def test_behind_nginx_with_tls_signing_in_works_and_streams_are_not_held_back(browser, install, model):
    set_password(install)
    signed_in = sign_in(browser)
    assert (signed_in.status_code, signed_in.headers["Location"]) == (302, "/")
    assert all(cookie.secure for cookie in browser.cookies.jar)

    browser.headers.update({"X-CSRFToken": browser.cookies["csrftoken"], "Origin": install.env["DIARY_SITE_URL"]})
    messages = f"/api/chats/{browser.post('/api/chats').json()['id']}/messages"
    model.script(say("Tell me more about the rain.", hold=(go := threading.Event()), hold_after=2))
    with browser.stream("POST", messages, json={"text": "Rain"}) as response:
        events = parse_events(response.iter_bytes())
        assert next(events) == ("text", {"delta": "Tell me more"})  # The model has not said the rest yet.
        go.set()
        assert Events(events).text == " about the rain."

    (saved,) = Events(parse_events([browser.post(messages, json={"text": "Sun"}).content])).named("saved")
    assert saved["diary_url"].startswith(install.env["DIARY_SITE_URL"])
    assert browser.get(saved["diary_url"]).status_code == 200
    # Past nginx's own default limit, so this refusal is the site's.
    assert browser.post("/api/photos", files={"file": ("a.jpg", bytes(5_000_000))}).status_code == 422
