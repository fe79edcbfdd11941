"""Stand-ins for what is slow on a large machine: its file system and its launcher."""
import os
from itertools import islice, permutations
from pathlib import Path

import pytest
from harness import (A2AV, APPS, MPIEXEC, NETLAB, a2av, capture, info, is_open_mpi, json_file, need_namespaces,
                     replay, run, said, table, trace_from)


def slow_launcher(seconds):
    return ["--", "sh", "-c", f'echo >>launched; sleep {seconds}; exec {MPIEXEC} -np 2 "$@"', "-"]


def test_a_shared_folder_sees_a_few_operations_for_each_host():
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("MPICH's ranks take minutes for this where they share cores")
    logs = Path("t.a2av.logs").resolve()
    slow = ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {APPS}/libfaulty_files.so" FAULT_PROGRAM=forms FAULT_PATH={logs} '
            f'FAULT_LOG={Path.cwd()}/operations exec "$@"', "-"]
    result = run(NETLAB, 2, 1000, 20, A2AV, "capture", "-o", "t.a2av", "--", MPIEXEC, "-np", 40, "--map-by", "node",
                 *slow,
                 APPS / "forms", "basic")
    assert "not compared" not in result.stderr and info()["complete"] and not logs.exists()
    operations = Path("operations").read_text().splitlines()
    assert sum("host-" in each for each in operations) < 10 and not any(".a2avlog" in each for each in operations)
    assert sum(".roll-call" in each or ".unwarned" in each for each in operations) == 6


def test_a_network_file_system_gets_few_writes():
    result = capture(2, "env", f"LD_PRELOAD={APPS}/liblike_nfs.so", "FILE_SYSTEM=nfs", "COUNT_WRITES=1",
                     APPS / "mishaps",
                     "calls", 20_000)
    assert len(table("calls")) == 20_000 and result.stderr.count("wrote\n") < 400 + 40 * info()["run_s"]


def test_communicators_that_are_not_needed_at_once_do_not_count():
    if not is_open_mpi():
        pytest.skip("MPICH's ranks take minutes for this where they share cores")
    orders = list(islice(permutations(range(7)), 1000))
    Path("members.csv").write_text("call,position,rank\n" + "".join(
        f"{call},{position},{rank}\n" for call, order in enumerate(orders) for position, rank in enumerate(order)))
    trace = trace_from("call,src,dst,bytes\n" + "".join(f"{call},0,1,8\n" for call in range(1000)), "--members",
                       "members.csv")
    assert "Payload checked: every" in replay(7, trace, "--mode", "trace", "--samples", 1, "--max-time", "280s").stdout


@pytest.mark.timed
def test_a_slow_launcher_stretches_the_default_limit_and_is_named_under_a_given_one():
    trace_from("0,64\n64,0\n")
    flags = ["t.a2av", "--samples", 3, "--launches"]
    result = a2av("replay", *flags, 1, "-o", "r", *slow_launcher(3))
    assert "to start, so this may take up to 6 min" in said(result, "note")[0] and json_file("r/1/run.json")["complete"]
    result = a2av("replay", *flags, 9, "-o", "few", "--max-time", "6s", *slow_launcher(3), status=4)
    assert "not all will fit" in said(result, "warning")[0] and os.listdir("few/1")
    assert len(Path("launched").read_text()) == 2
