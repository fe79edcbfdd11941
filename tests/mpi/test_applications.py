"""Real applications give the same answer under capture and with each exchange, and make the shipped calls."""
import re
import sys

import pytest
from harness import PATTERNS, ROOT, calls_of, capture, info, is_debian_open_mpi, mpirun, run, said, with_exchange

APPLICATIONS = {
    "gpaw": ([sys.executable, ROOT / "tests/apps/gpaw-silicon.py"], r"energy (\S+)", 280, 3430560),
    "qe": (["pw.x", "-nt", 2, "-in", ROOT / "tests/apps/qe-silicon.in"], r"! +total energy += +(\S+)", 548, 25547248),
}


@pytest.mark.parametrize("name", APPLICATIONS)
def test_application(name):
    if not is_debian_open_mpi():
        pytest.skip("the applications are linked to Debian's Open MPI")
    command, energy, calls_per_rank, total_bytes = APPLICATIONS[name]
    plain = re.search(energy, run(*mpirun(4), *command).stdout)[1]
    assert re.search(energy, capture(4, *command).stdout)[1] == plain
    calls = calls_of()
    assert [sum(rank in members for _, members, _ in calls) for rank in range(4)] == [calls_per_rank] * 4
    assert info()["total_bytes"] == total_bytes
    assert calls == calls_of(PATTERNS / f"{name}-4.a2av")


@pytest.mark.parametrize("command, energy", [
    *(application[:2] for application in APPLICATIONS.values()),
    (["lmp", "-in", PATTERNS / "lammps-salt.in"], r"\n +30 +(.*)\n"),
], ids=[*APPLICATIONS, "lammps"])
def test_each_exchange_gives_the_same_energy(command, energy):
    if not is_debian_open_mpi():
        pytest.skip("the applications are linked to Debian's Open MPI")
    plain = re.search(energy, run(*mpirun(2), *command).stdout)[1]
    for exchange in ("sparse", "pairwise", "ialltoallv"):
        result = run(*mpirun(2), *with_exchange(exchange), *command)
        assert re.search(energy, result.stdout)[1] == plain and not said(result, "warning")
