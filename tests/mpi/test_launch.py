"""`a2av doctor`, and replays that are launched wrongly or side by side."""
import json
import os
import shutil
from pathlib import Path

import pytest
from harness import (A2AV, APPS, MPIEXEC, NETLAB, REPLAY, a2av, capture, is_open_mpi, json_file, mpirun,
                     need_namespaces, run, said, trace_from)


def doctor(*launcher, around=(), flags=(), status=0):
    about = json.loads(run(*around, A2AV, "doctor", "--json", *flags, "--", *launcher, status=status).stdout)
    assert about["ok"] == (status == 0)
    assert not list(Path().glob("a2av-doctor-*"))
    return {check["name"]: check for check in about["checks"]}


def failed(checks):
    return [name for name, check in checks.items() if not check["ok"]]


def other_launcher():
    launcher = shutil.which("mpiexec.mpich" if is_open_mpi() else "mpiexec.openmpi")
    if launcher is None:
        pytest.skip("needs Debian's other MPI")
    return [launcher, "-np", 2]


def test_doctor_describes_the_build():
    about = json.loads(a2av("doctor", "--json").stdout)
    family = "openmpi" if is_open_mpi() else "mpich"
    assert {family, "standard"} <= set(about["recorders"])
    assert about["replay_mpi"]["abi"] == family
    assert about["simgrid"] == A2AV.with_name("a2av-simgrid").exists()
    assert about["replay_mpi"]["version"] in a2av("doctor").stdout


def test_doctor_passes_a_sound_launcher():
    checks = doctor(*mpirun(2))
    assert list(checks) == ["launcher", "installation", "preload", "folder", "replay", "capture"]
    assert checks["launcher"]["detail"] == "starts 2 processes on 1 host"


def test_doctor_names_a_launcher_that_is_missing_wrong_or_stuck():
    assert failed(doctor("no-such-launcher", status=1)) == ["launcher"]
    assert "did not end" in doctor("sh", "-c", "sleep 20", flags=["--timeout", "0.2s"], status=1)["launcher"]["detail"]
    checks = doctor(*other_launcher(), status=1)
    assert failed(checks) == ["replay"]
    assert ("Open MPI" if is_open_mpi() else "MPICH") in checks["replay"]["remedy"]


@pytest.mark.parametrize("fault, on_node1", [("preload", "unset LD_PRELOAD"), ("folder", 'mount -t tmpfs none "$PWD"')])
def test_doctor_names_the_host_at_fault(fault, on_node1):
    need_namespaces()
    script = f'[ "$(hostname)" = node1 ] && {on_node1}; exec "$@"'
    checks = doctor(MPIEXEC, "-np", 2, "unshare", "--mount", "sh", "-c", script, "-",
                    around=[NETLAB, 2, 1000, 1], status=1)
    assert failed(checks) == [fault]
    assert checks[fault]["detail"].endswith(" node1") and "node0" not in checks[fault]["detail"]


def test_a_replay_under_another_mpis_launcher_fails_and_says_why():
    result = run(*other_launcher(), REPLAY, trace_from("0,64\n64,0\n"), "--rescale", status=1)
    assert ["2 jobs of one rank" in error for error in said(result, "error")] == [True]
    assert not Path("results").exists()


def test_replays_that_start_together_get_folders_of_their_own():
    trace = trace_from("400000000\n")  # its buffers take a while to fill
    run("sh", "-c", 'for i in 1 2 3 4; do "$@" --label $i & done; wait', "-", *mpirun(1), REPLAY, trace, "--samples", 1)
    assert sorted(json_file(path)["label"] for path in Path("results").glob("*/run.json")) == ["1", "2", "3", "4"]


def test_a_placement_file_need_exist_only_for_rank_0():
    trace = Path(trace_from("0,64\n64,0\n")).resolve()
    Path("hosts.txt").write_text(f"{os.uname().nodename}\n" * 2)
    Path("elsewhere").mkdir()
    script = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || cd elsewhere; exec "$@"'
    run(*mpirun(2), "sh", "-c", script, "-", REPLAY, trace, "--placement", "hosts.txt", "--samples", 1, "-o", "r")
    assert json_file("r/run.json")["complete"]


def test_open_mpis_algorithms_leave_its_thread_level_alone():
    if not is_open_mpi():
        pytest.skip("these are Open MPI's")
    capture(4, APPS / "forms", "threads")
    flags = ["--mode", "trace", "--exchange", "ompi-linear", "--samples", 1]
    result = run(*mpirun(4), "env", f"LD_PRELOAD={APPS}/libother_tool.so", REPLAY, "t.a2av", *flags)
    assert "every thread may call MPI" in result.stdout
