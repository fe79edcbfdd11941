"""A program behaves under capture as it does without, and none of its calls is lost silently."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from expected import call
from harness import (A2AV, APPS, BUILD, CAPTURE_LIBRARY, MPIEXEC, ROOT, a2av, calls_of, capture, environment, info,
                     is_open_mpi, mpirun, run, said)

MISHAPS = APPS / "mishaps"
PAIR = [0, 1]
FIVE_CALLS = [call(tag, PAIR) for tag in range(5)]


def exported_names():
    return run("nm", "-D", "--defined-only", CAPTURE_LIBRARY).stdout.split()[2::3]


@pytest.mark.parametrize("program", ["probing", "probing_in_library", "libprobing_module.so"])
def test_a_program_finds_only_the_functions_that_its_mpi_has(program):
    # A locally loaded module looks names up in its own scope too.
    command = [*([APPS / "load_locally"] if program.endswith(".so") else []), APPS / program, *exported_names()]
    plain = run(*mpirun(2), *command).stdout
    assert re.fullmatch(r"weak %s, dlsym [01]*0[01]*\n" % ("0 0 0" if is_open_mpi() else "1 1 1"), plain)
    result = capture(2, *command)
    assert result.stdout == plain and "IFUNC" not in result.stderr
    assert calls_of() == [call(0, PAIR, "MPI_Alltoallv" if is_open_mpi() else "MPI_Alltoallv_c")]


def test_a_program_without_mpi_finds_none():
    names = exported_names()
    result = run(APPS / "probing_without_mpi", *names, env={"LD_PRELOAD": CAPTURE_LIBRARY})
    assert result.stdout == f"weak 0 0 0, dlsym {'0' * len(names)}, MPI 0\n"


def test_a_program_built_with_the_address_sanitizer():
    flags = ["-std=c++20", "-fsanitize=address", f"-I{ROOT}", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
    run(MPIEXEC.replace("mpiexec", "mpicxx"), *flags, ROOT / "tests/apps/mishaps.cpp")
    capture(2, "./a.out", "calls", 5, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert calls_of() == FIVE_CALLS


@pytest.mark.parametrize("place", ["call", "wait", "group"])
@pytest.mark.parametrize("way", ["throw", "longjmp"])
def test_calls_after_an_error_handler_has_left_one(way, place):
    result = capture(2, APPS / "escapes", way, place)
    assert result.stdout == "done\n"
    calls = [call(tag, PAIR) for tag in range(13)]
    lost = (way, place) == ("longjmp", "wait")
    if (way, place) == ("throw", "wait"):
        calls.insert(3, call(3, PAIR, "MPI_Ialltoallv"))
    assert calls_of() == calls
    assert info()["complete"] != lost
    assert ("no Wait or Test was seen" in result.stderr) == lost


def as_named(name, **variables):
    preload = f"LD_PRELOAD={CAPTURE_LIBRARY}:{APPS}/librenamed_mpi.so"
    settings = [f"{key}={value}" for key, value in {"MPI_NAME": name, "A2AV_OUTPUT": "logs", **variables}.items()]
    result = run(*mpirun(2), "env", preload, *settings, MISHAPS, "calls", 5)
    assert result.stdout == "done\n"
    return said(result, "warning")


FUJITSU = "FUJITSU MPI Library 4.0.0 (4.0.1fj4.0.0)"
HMPT = "HPE HMPT 2.23  08/26/20 02:59:48-root"


def test_a_library_that_shares_an_abi_under_another_name_is_recorded():
    assert as_named(FUJITSU if is_open_mpi() else HMPT) == []
    a2av("import", "logs", "-o", "t.a2av")
    assert calls_of() == FIVE_CALLS


@pytest.mark.parametrize("case", ["the other family's name", "an adapter", "a later standard ABI"])
def test_an_abi_is_never_guessed(case):
    own, other = ("Open MPI", "MPICH Version: 4") if is_open_mpi() else ("MPICH Version: 4", "Open MPI")
    name, variables = {
        "the other family's name": (other, {}),
        "an adapter": (f"MPIwrapper 2.2.2 over {own}", {}),
        "a later standard ABI": (own, {"MPI_ABI": 2}),
    }[case]
    assert ["does not know" in warning for warning in as_named(name, **variables)] == [True]
    assert not Path("logs").exists()


def test_capture_refuses_an_application_that_it_has_no_recorder_for():
    result = a2av("capture", "-o", "t.a2av", "--", APPS / "unknown_mpi_app", status=1)
    assert result.stdout == "" and "Some Other MPI" in result.stderr
    shutil.copytree(BUILD / "lib", "own/lib", symlinks=True, ignore=shutil.ignore_patterns("*recorder*"))
    Path("own/bin").mkdir()
    shutil.copy(A2AV, "own/bin")
    result = run("own/bin/a2av", "capture", "-o", "t.a2av", "--", *mpirun(2), MISHAPS, "calls", 1, status=1)
    assert result.stdout == "" and "no recorder" in result.stderr
    assert os.listdir() == ["own"]


@pytest.mark.parametrize("hidden", [0, 2])
def test_a_script_that_hides_the_preload_from_one_rank(hidden):
    script = f'[ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" = {hidden} ] && unset LD_PRELOAD; exec "$@"'
    result = capture(4, "sh", "-c", script, "-", MISHAPS, "calls", 3, timeout=30)
    assert result.stdout == "done\n" and f"rank {hidden} left no log" in result.stderr
    assert all(name.endswith(".a2avlog") for name in os.listdir("t.a2av.logs"))


def test_launches_side_by_side_do_not_answer_for_each_other():
    launch = " ".join(map(str, mpirun(2)))
    hide = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && unset LD_PRELOAD; exec "$@"'
    script = f"{launch} sh -c '{hide}' - {MISHAPS} calls 1 & sleep 1; {launch} {MISHAPS} calls 5; wait"
    assert a2av("capture", "-o", "t.a2av", "--", "sh", "-c", script, timeout=30).stdout == "done\n" * 2
    assert calls_of() == FIVE_CALLS


@pytest.mark.parametrize("file_system", ["nfs", "unmappable"])
def test_a_kill_loses_nothing_where_logs_are_not_mapped(file_system):
    like = ["env", f"LD_PRELOAD={APPS}/liblike_nfs.so", f"FILE_SYSTEM={file_system}"]
    capture(2, *like, MISHAPS, "signal", 9, status=None)
    assert calls_of() == FIVE_CALLS
    result = capture(2, *like, MISHAPS, "small_file_limit", 20000, output="limited.a2av")
    assert result.stdout.endswith("done\n") and "size limit" in result.stderr


def stalled(*command):
    """a2av, once the application has made five calls, and the process id of rank 0."""
    process = subprocess.Popen(list(map(str, [A2AV, "capture", "-o", "t.a2av", "--", *command])), env=environment(),
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    return process, int(process.stdout.readline().split()[1])


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def test_the_log_is_open_when_a_rank_is_killed():
    """NFS sends a file's cached pages when it is closed, and not when it is unmapped."""
    process, rank = stalled(*mpirun(2), MISHAPS, "stall")
    files = [os.readlink(link) for link in Path(f"/proc/{rank}/fd").iterdir()]
    process.terminate()
    process.communicate(timeout=30)
    assert sum(name.endswith(".a2avlog") for name in files) == 1


@pytest.mark.parametrize("script", ['"$@"; echo', '"$@" & wait', 'trap "exit 1" TERM; "$@"; echo',
                                    """sh -c '"$@"; echo' - "$@" | cat"""])
def test_sigterm_reaches_the_launcher_inside_a_script(script):
    process, rank = stalled("sh", "-c", script, "-", *mpirun(2), MISHAPS, "stall")
    process.terminate()
    process.wait(timeout=20)
    running = is_running(rank)
    if running:
        os.kill(rank, signal.SIGKILL)
    assert not running
    assert calls_of() == FIVE_CALLS


def test_a_failed_capture_does_not_leave_the_old_trace_under_its_name():
    for shipped in ("wrf-16", "wrf-64"):
        shutil.copy(ROOT / f"patterns/{shipped}.a2av", "t.a2av")
        assert "t.a2av.old" in a2av("capture", "--force", "-o", "t.a2av", "--", "true").stderr
    assert {name: info(name)["ranks"] for name in os.listdir()} == {"t.a2av.old": 64, "t.a2av.old.2": 16}


def test_strict():
    a2av("capture", "--strict", "-o", "t.a2av", "--", "true", status=1)
    a2av("capture", "--strict", "-o", "t.a2av", "--", "sh", "-c", "exit 7", status=7)
    capture(2, MISHAPS, "calls", 1, flags=["--strict"])
