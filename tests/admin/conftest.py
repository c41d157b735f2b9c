import pytest


@pytest.fixture
def as_reviewer(client, reviewer):
    client.force_login(reviewer)
    return client


@pytest.fixture
def as_owner(client, owner):
    client.force_login(owner)
    return client
