import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("TIEOUT_PUBLIC_DATA")):
        pytest.skip("TIEOUT_PUBLIC_DATA does not name a folder of public traces")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """So that no test reads this checkout's params.yaml or .env by accident, or writes into it."""
    monkeypatch.chdir(tmp_path)
