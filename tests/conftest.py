import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of other people's sample files, which the project does not carry."""
    if not os.environ.get("DIARY_SAMPLES"):
        pytest.skip("DIARY_SAMPLES does not name a samples folder")
    return Path(os.environ["DIARY_SAMPLES"])
