"""Open MPI's own monitoring output, made here."""
from pathlib import Path

import pytest
from expected import WORLD, elements
from harness import APPS, a2av, calls_of, is_debian_open_mpi, mpirun, run


def monitor(*settings):
    if not is_debian_open_mpi():
        pytest.skip("the monitoring components are Open MPI's")
    flags = [word for name, value in settings for word in ("--mca", f"pml_monitoring_{name}", value)]
    return run(*mpirun(4), "--mca", "pml", "ob1,monitoring", *flags, APPS / "forms", "basic")


def test_the_files_give_the_sum_of_the_calls():
    Path("out").mkdir()
    monitor(("enable", 2), ("enable_output", 3), ("filename", "out/run"))
    sums = {(src, dst): sum(4 * elements(src, dst, tag) for tag in (0, 1, 0))
            for src in WORLD for dst in WORLD if src != dst}
    for traffic in ("collectives", "all"):
        a2av("import", "out", "--traffic", traffic, "-o", "t.a2av", "--force")
        assert calls_of() == [("MPI_Alltoallv", WORLD, sums)]
    assert "inside some collectives" in a2av("import", "out", "--traffic", "point-to-point", "-o", "p.a2av").stderr
    Path("out/run.3.prof").unlink()
    assert "no file of rank 3" in a2av("import", "out", "-o", "u.a2av", status=1).stderr


def test_the_ranks_output_in_one_stream_is_refused():
    Path("job.out").write_text(monitor(("enable", 2), ("enable_output", 1)).stdout)
    assert "pml_monitoring_filename" in a2av("import", "job.out", "-o", "t.a2av", status=1).stderr
