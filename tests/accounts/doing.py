"""What a person does on the account pages."""

import base64
import hmac
import io
import time
from urllib.parse import urlsplit

from allauth.mfa.totp.internal.auth import TOTP
from django.core.management import call_command
from django.test import Client

from tests.support.entries import PASSWORD

APP_SECRET = "JBSWY3DPEHPK3PXP"


def join(client, link, name="Aiko", password=PASSWORD, headers=None, **more):
    form = {"name": name, "password1": password, "password2": password, **more}
    return client.post(urlsplit(link).path, form, headers=headers)


def sign_in(name, password=PASSWORD, **extra):
    client = Client(**extra)
    client.answer = client.post("/accounts/login/", {"login": name, "password": password, "remember": "on"})
    return client


def signed_in(client):
    return client.get("/settings/").status_code == 200


def client_of(writer):
    client = Client()
    client.force_login(writer)
    return client


def command(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue().strip()


def add_app(writer):
    TOTP.activate(writer, APP_SECRET)


def app_code(secret=APP_SECRET):
    """RFC 6238, as a phone computes it."""
    mac = hmac.digest(base64.b32decode(secret), (int(time.time()) // 30).to_bytes(8), "sha1")
    return f"{(int.from_bytes(mac[mac[-1] % 16 :][:4]) & 0x7FFFFFFF) % 10**6:06}"
