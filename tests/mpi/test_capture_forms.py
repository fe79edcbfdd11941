"""Every form is recorded exactly once, and replayed as what it was."""
import sys
from pathlib import Path

import pytest
from expected import FORMS, IN_PLACE, call, in_any_order
from harness import (
    APPS,
    CAPTURE_LIBRARY,
    REPLAY,
    ROOT,
    a2av,
    calls_of,
    capture,
    info,
    is_debian_open_mpi,
    is_open_mpi,
    mpirun,
    pairs_of,
    replay,
    run,
    said,
    table,
    trace_from,
)


@pytest.mark.parametrize("scenario", FORMS)
def test_capture_then_replay(scenario):
    if scenario == "large_count" and is_open_mpi():
        pytest.skip("Open MPI has no large-count forms")
    arrange = in_any_order if scenario in ("threads", "persistent") else list
    result = capture(4, APPS / "forms", scenario, flags=["--collectives"])
    assert result.stdout == "done\n" and not said(result, "warning")
    assert arrange(calls_of()) == arrange(FORMS[scenario])
    assert info()["complete"] and not Path("t.a2av.logs").exists()

    # One checking pass and one timed pass, of the calls and of the whole job.
    passes = 2 if info()["timeline"] is None else 4
    assert passes == 4 or scenario == "threads"
    result = capture(
        4,
        REPLAY,
        "t.a2av",
        "--mode",
        "trace",
        "--samples",
        1,
        "--sync",
        "barrier",
        "-o",
        "result",
        flags=["--collectives"],
        output="again.a2av",
    )
    assert "every received byte of every pattern was right" in result.stdout
    assert not any("one by one" in warning for warning in said(result, "warning"))
    assert arrange(calls_of("again.a2av")) == arrange(FORMS[scenario] * passes)
    sides = [[row["first_side"] for row in table("calls", trace)] for trace in ("t.a2av", "again.a2av")]
    assert sides[1] == sides[0] * passes


@pytest.mark.parametrize("scenario", ["communicators", "inter", "persistent", "in_place", "family"])
def test_each_form_replays_as_a_pattern_under_other_exchanges(scenario):
    capture(4, APPS / "forms", scenario, flags=["--collectives"])
    result = replay(4, "t.a2av", "--samples", 1, "--exchange", "alltoallv,bruck", "--buffers", "fresh")
    assert "every received byte of every pattern was right" in result.stdout


@pytest.mark.parametrize("program", ["mpif_h", "use_mpi", "use_mpi_f08"])
def test_fortran(program):
    assert capture(4, APPS / program).stdout == "done\n"
    assert calls_of() == [call(0), IN_PLACE, call(2, [0, 2], "MPI_Ialltoallv"), call(2, [1, 3], "MPI_Ialltoallv")]
    assert pairs_of() == {(rank, (rank + 1) % 4): (4, 4 * 13) for rank in range(4)}
    assert info()["complete"]


def test_mpi4py():
    if not is_debian_open_mpi():
        pytest.skip("mpi4py is linked to Debian's Open MPI")
    assert capture(4, sys.executable, ROOT / "tests/apps/with_mpi4py.py").stdout == "done\n"
    assert calls_of() == [call(0), call(1, form="MPI_Ialltoallv")]
    assert pairs_of() == {(rank, (rank + 1) % 4): (2, 21) for rank in range(4)}


def test_mpi_in_a_locally_loaded_module():
    assert capture(4, APPS / "load_locally", APPS / "libforms_module.so", "basic").stdout == "done\n"
    assert calls_of() == FORMS["basic"]


@pytest.mark.timed
def test_the_rest_of_the_family_is_counted_and_timed_by_default():
    capture(4, APPS / "forms", "family")
    assert calls_of() == [call(2)]
    others = info()["other_collectives"]
    assert {each["function"]: each["calls"] for each in others} == {
        "MPI_Alltoall": 2,
        "MPI_Ialltoall": 1,
        "MPI_Alltoallw": 1,
        "MPI_Ialltoallw": 1,
    }
    capture(2, APPS / "mishaps", "late_for_alltoall", 500, output="late.a2av")
    assert [each["time_s"] for each in info("late.a2av")["other_collectives"]] == [pytest.approx(0.5, rel=0.3)]


@pytest.mark.parametrize("ours_first", [True, False])
def test_beside_another_pmpi_tool(ours_first):
    libraries = [str(CAPTURE_LIBRARY), str(APPS / "libother_tool.so")]
    preload = ":".join(libraries if ours_first else reversed(libraries))
    result = run(*mpirun(4), "env", f"LD_PRELOAD={preload}", "A2AV_OUTPUT=logs", APPS / "forms", "basic")
    assert "the other tool saw 3 calls" in result.stdout
    a2av("import", "logs", "-o", "t.a2av")
    assert calls_of() == FORMS["basic"]
    run(*mpirun(2), "env", f"LD_PRELOAD={preload}", "A2AV_OUTPUT=sends", APPS / "rest", "fan_out", 7)
    a2av("import", "sends", "-o", "sends.a2av")
    assert pairs_of("sends.a2av") == {(0, 1): (7, 28)}


def need_gibibytes(count):
    free = next(int(line.split()[1]) for line in open("/proc/meminfo") if line.startswith("MemAvailable"))
    if free < count << 20:
        pytest.skip(f"needs {count} GiB of memory")


def test_bytes_past_32_bits():
    need_gibibytes(10)
    assert capture(2, APPS / "forms", "huge").stdout == "done\n"
    expected = ("MPI_Alltoallv", [0, 1], {(0, 1): 4097 << 20})
    assert calls_of() == [expected]
    capture(2, REPLAY, "t.a2av", "--samples", 1, "--sync", "barrier", "--max-time", "1h", "--no-rest",
            output="again.a2av")
    assert calls_of("again.a2av") == [expected] * 2


def test_odd_sizes_past_int_displacements_go_through_alltoallw():
    need_gibibytes(6)
    result = replay(2, trace_from(f"3,{2 ** 31 + 2}\n5,0\n"), "--samples", 1, "--sync", "barrier", "--max-time", "1h")
    assert any("MPI_Alltoallw" in warning for warning in said(result, "warning"))
    assert "every received byte of every pattern was right" in result.stdout
