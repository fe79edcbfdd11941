"""Awkward and generated programs end the same with each preload as without."""
import itertools
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (APPS, CAPTURE_LIBRARY, EXCHANGE_LIBRARY, a2av, capture, info, is_open_mpi, mpirun, run, said,
                     table, with_exchange)

AWKWARD = APPS / "awkward"
EXCHANGES = ["sparse", "pairwise", "ialltoallv"]
each_exchange = pytest.mark.parametrize("exchange", EXCHANGES)


def run_under(preload, ranks, *command):
    if preload == "capture":
        return capture(ranks, *command, flags=["--force", "--strict"])
    return run(*mpirun(ranks), *with_exchange(preload), *command)


@pytest.mark.parametrize("preload", [*EXCHANGES, "capture"])
@pytest.mark.parametrize("scenario", ["pending_idup", "empty_rows"])
def test_correct_programs_that_are_rare(preload, scenario):
    assert not said(run_under(preload, 3, AWKWARD, scenario), "warning")


@pytest.mark.parametrize("first, ranks, threads", [(0, 2, []), (50, 2, ["threads"]), (100, 3, []), (150, 4, [])])
def test_generated_programs(first, ranks, threads):
    command = [APPS / "generated", first, 50, *threads]
    plain = run(*mpirun(ranks), *command).stdout
    assert len({line.split()[1] for line in plain.splitlines()}) == 50
    for preload in [*EXCHANGES, "capture"]:
        result = run_under(preload, ranks, *command)
        assert result.stdout == plain and not said(result, "warning"), preload


@each_exchange
@pytest.mark.parametrize("call", [1, 7, 63])
def test_counts_that_differ_at_a_check_go_back_to_the_library(exchange, call):
    if not is_open_mpi():
        pytest.skip("MPICH itself gives this program the next call's bytes")
    result = run_under(exchange, 2, AWKWARD, "roomy_receive", call)
    assert result.stdout.split() == [str(call - 1), "-1", str(call + 1)]
    assert ["expects other bytes" in warning for warning in said(result, "warning")] == [True]


@pytest.mark.parametrize("exchange, scenario", [("sparse", "roomy_receive"), ("pairwise", "roomy_receive_and_barriers"),
                                                ("ialltoallv", "roomy_receive_and_barriers")])
def test_counts_that_differ_between_checks_stop_the_job(exchange, scenario):
    result = run(*mpirun(2), *with_exchange(exchange), AWKWARD, scenario, 100, status=None)
    assert result.returncode != 0 and re.findall(r"^-?\d+$", result.stdout, re.M) == ["99"]
    assert "rank 1 expects bytes from rank 0, which sends none" in said(result, "error")[0]


@each_exchange
def test_a_sender_does_not_run_far_ahead(exchange):
    assert int(run_under(exchange, 2, AWKWARD, "running_ahead", 300).stdout) < 100 + 32


@pytest.mark.parametrize("exchange", ["sparse", "ialltoallv"])
def test_a_rank_that_is_only_late_is_waited_for(exchange):
    assert run_under(exchange, 3, AWKWARD, "late").stderr == "done\n"


@pytest.mark.parametrize("preload", ["sparse", "capture"])
@pytest.mark.parametrize("traps", [0, 1])
def test_floating_point_traps_and_flags_are_the_applications(preload, traps):
    if run(*mpirun(2), AWKWARD, "trapping", traps, status=None).returncode != 0:
        pytest.skip("the library itself raises them")
    assert not said(run_under(preload, 2, AWKWARD, "trapping", traps), "warning")


@pytest.mark.parametrize("installed_late", [0, 1])
def test_a_seccomp_filter(installed_late):
    assert not said(run_under("capture", 2, AWKWARD, "filtered", installed_late), "warning")
    assert len(table("calls")) == 120


def is_probed(trace):
    return "no probed calls" not in a2av("export", trace, "--table", "states", status=None).stderr


def test_no_probes():
    capture(2, AWKWARD, "filtered", 1, output="probed.a2av")
    capture(2, AWKWARD, "filtered", 1, flags=["--no-probes"])
    assert is_probed("probed.a2av") and not is_probed("t.a2av") and info()["complete"]


def test_a_rank_without_memory_for_probes_logs_all_the_same():
    # UCX would turn each call of mmap to itself, past the fault.
    env = {"LD_PRELOAD": APPS / "liblike_nfs.so", "FILE_SYSTEM": "no_memory_for_capture",
           "UCX_MEM_MMAP_HOOK_MODE": "none", "UCX_MEM_EVENTS": "no"}
    assert not said(capture(2, AWKWARD, "filtered", 1, env=env), "warning")
    assert len(table("calls")) == 120 and not is_probed("t.a2av")


def call_roll(folder, library, ranks, faulty_rank, fault, at):
    """Returns whether the rank got as far as that operation."""
    settings = [f"LD_PRELOAD={library}:{APPS}/libfaulty_files.so", "A2AV_EXCHANGE=sparse", "A2AV_SYNC_CLOCKS=1",
                f"A2AV_EXCHANGE_DIR={folder}", f"A2AV_OUTPUT={folder}", f"FAULT_PATH={folder}", f"FAULT={fault}",
                f"FAULT_AT={at}"]
    on_one_rank = (f'[ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" = {faulty_rank} ] && '
                   'export FAULT_PROGRAM=awkward; exec "$@"')
    result = run(*mpirun(ranks), "env", *settings, "sh", "-c", on_one_rank, "-", AWKWARD, "listening",
                 env={"TMPDIR": folder.parent})
    assert "done" in result.stderr
    return "fault injected" in result.stderr


@pytest.mark.parametrize("library", [EXCHANGE_LIBRARY, CAPTURE_LIBRARY], ids=["exchange", "capture"])
def test_no_fault_of_the_file_system_hangs_a_roll_call(library, tmp_path):
    def count_faults(rank, fault):
        """A parent makes the folder, and creates, closes and removes its file. A child opens, looks and closes."""
        own = tmp_path / f"{rank}-{fault}"
        own.mkdir()
        return sum(call_roll(own / f"shared-{at}", library, 3, rank, fault, at) for at in range(1, 5))

    cases = itertools.product([0, 2], ["fail", "lie", "outage", "stall"])
    with ThreadPoolExecutor(8) as pool:
        assert min(pool.map(count_faults, *zip(*cases))) >= 3


def test_a_roll_call_of_several_levels():
    if not is_open_mpi():
        pytest.skip("the rank without the library would not yield under MPICH")
    without_rank = '[ "$OMPI_COMM_WORLD_RANK" = %d ] && unset LD_PRELOAD; exec "$@"'
    for absent, warnings in [(-1, []), (34, ["rank 34 lacks"])]:
        result = run(*mpirun(35), *with_exchange("sparse"), "sh", "-c", without_rank % absent, "-", AWKWARD,
                     "listening")
        assert [warning[:13] for warning in said(result, "warning")] == warnings and os.listdir() == []
