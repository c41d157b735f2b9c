"""Several machines: processes with data folders of their own, on real PostgreSQL and Redis. See .ci/services."""

import os
import secrets
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.support.install import Install

DATABASE_URL = os.environ.get("DIARY_TEST_DATABASE_URL", "")


def need(what, found):
    if not found:
        assert not (DATABASE_URL and os.environ.get("DIARY_TEST_STRICT")), f"{what} is missing"
        pytest.skip(f"needs {what}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def postgres():
    """A connection to an empty database of the test's own, with its address as `url`."""
    need("DIARY_TEST_DATABASE_URL", DATABASE_URL)
    import psycopg

    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(DATABASE_URL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        url = f"{DATABASE_URL.rpartition('/')[0]}/{name}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.url = url
            yield connection
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def redis_url():
    """Tests that run side by side each get a database number of their own."""
    url = need("DIARY_TEST_REDIS_URL", os.environ.get("DIARY_TEST_REDIS_URL"))
    number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 16
    return urlsplit(url)._replace(path=f"/{number}").geturl()


@pytest.fixture
def machine(postgres, model, tmp_path):
    """`machine(**settings)` gives one more machine of the site."""
    shared = {"DATABASE_URL": postgres.url, "DIARY_SECRET_KEY": secrets.token_urlsafe(40)}
    with ExitStack() as stack:

        def add(**settings):
            made = stack.enter_context(Install(tmp_path / secrets.token_hex(4), model.url))
            made.env |= shared | settings
            return made

        yield add


@pytest.fixture
def bucket():
    """A private bucket on an S3-compatible server, with the settings that reach it as `settings`."""
    need("DIARY_TEST_DATABASE_URL", DATABASE_URL)
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url, name = f"http://127.0.0.1:{server.get_host_and_port()[1]}", f"diary-{secrets.token_hex(4)}"
    login = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    made = boto3.resource("s3", "us-east-1", endpoint_url=url, **login).create_bucket(Bucket=name)
    made.url = f"{url}/{name}"
    made.settings = {key.upper(): value for key, value in login.items()} | {
        "DIARY_STORAGE": f"s3://{name}/photos?endpoint_url={url}&region_name=us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    yield made
    server.stop()
