import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="module")
def quiet_machine(request):
    """Oversubscribed ranks yield even to an idle-priority job, such as CI's linters."""
    if "A2AV_QUIET_LOCK" in os.environ and request.path.stem in ("test_explain", "test_hosts", "test_replay"):
        subprocess.run(["flock", os.environ["A2AV_QUIET_LOCK"], "true"], check=True)
