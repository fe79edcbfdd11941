import tempfile

import pytest
from harness import APPS, MPIEXEC


def pytest_configure(config):
    config.addinivalue_line("markers", "timed: it measures a planted effect or has a time limit, and so runs alone")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def sessions_folder():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield folder


@pytest.fixture(autouse=True)
def sharing_the_machine(request, monkeypatch, sessions_folder):
    """Untimed tests run side by side. One launch of Open MPI may remove the folder that another has just made."""
    monkeypatch.setenv("TMPDIR", sessions_folder)
    if not request.node.get_closest_marker("timed"):
        monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "1")
        monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
        if MPIEXEC.endswith(".mpich") and request.path.parent.name == "mpi":
            monkeypatch.setenv("LD_PRELOAD", str(APPS / "libyielding.so"))
