"""Capture loses nothing to a kill, and never harms the application."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from expected import call
from harness import (
    A2AV,
    APPS,
    BUILD,
    CAPTURE_LIBRARY,
    MPIEXEC,
    REPLAY,
    a2av,
    calls_of,
    capture,
    environment,
    info,
    mpirun,
    need_namespaces,
    run,
    said,
    table,
    trace_from,
)

MISHAPS = APPS / "mishaps"
PAIR = [0, 1]
FIVE_CALLS = [call(tag, PAIR) for tag in range(5)]


def by_hand(*command, launcher=(), **variables):
    settings = [f"{name}={value}" for name, value in {"A2AV_OUTPUT": "logs", **variables}.items()]
    return run(*launcher, *mpirun(2), "env", f"LD_PRELOAD={CAPTURE_LIBRARY}", *settings, *command)


@pytest.mark.parametrize("ending", [("signal", 9), ("signal", 15), ("abort",), ("exit",)])
def test_a_rank_dies(ending):
    result = capture(2, MISHAPS, *ending, status=None)
    assert result.returncode == 42 if ending == ("abort",) else result.returncode != 0
    assert calls_of() == FIVE_CALLS
    assert not info()["complete"] and len(list(Path("t.a2av.logs").glob("*.a2avlog"))) == 2


def start_stalled_capture():
    """Returns a2av, once the application has made five calls, and the process id of rank 0."""
    command = [A2AV, "capture", "-o", "t.a2av", "--", *mpirun(2), MISHAPS, "stall"]
    process = subprocess.Popen(
        list(map(str, command)), env=environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    return process, int(process.stdout.readline().split()[1])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_is_forwarded_and_the_logs_still_joined(number):
    process, _ = start_stalled_capture()
    process.send_signal(number)
    process.communicate(timeout=30)
    assert calls_of() == FIVE_CALLS and not info()["complete"]


def test_import_recovers_the_logs_of_a_killed_capture():
    process, rank = start_stalled_capture()
    process.kill()
    os.kill(rank, signal.SIGKILL)
    process.communicate(timeout=30)
    assert not Path("t.a2av").exists()
    a2av("import", "t.a2av.logs", "-o", "t.a2av")
    assert calls_of() == FIVE_CALLS and not info()["complete"]


def test_errors_and_signal_handlers_are_as_without_capture():
    plain = run(*mpirun(2), MISHAPS, "errors").stdout
    assert "handled 3" in plain and "error class 0" not in plain
    assert capture(2, MISHAPS, "errors").stdout == plain
    assert calls_of() == [call(0, PAIR)]


def test_an_unwritable_folder():
    Path("file").touch()
    for sync in (0, 1):
        result = by_hand(MISHAPS, "calls", 3, A2AV_OUTPUT="file/logs", A2AV_SYNC_CLOCKS=sync)
        assert result.stdout == "done\n" and len(said(result, "warning")) == 1
        assert "cannot write a log in" in result.stderr


def test_an_unwritable_log_dir_falls_back_to_beside_the_trace():
    Path("file").touch()
    result = capture(2, MISHAPS, "calls", 5, flags=["--log-dir", "file/logs"])
    assert len(said(result, "warning")) == 1 and calls_of() == FIVE_CALLS


def check_stopped_early(result, reason):
    assert result.stdout.endswith("done\n")
    assert [reason in warning for warning in said(result, "warning")] == [True]
    assert reason in a2av("import", "logs", "-o", "t.a2av").stderr
    calls = calls_of()
    assert 100 < len(calls) < 20000 and not info()["complete"]
    assert [cells.get((0, 1), 0) + 1000 * cells.get((0, 0), 0) for _, _, cells in calls] == list(range(len(calls)))


def test_the_size_limit():
    check_stopped_early(by_hand(MISHAPS, "distinct", 20000, A2AV_MAX_LOG_BYTES=30000), "size limit")
    assert all(log.stat().st_size <= 30000 for log in Path("logs").iterdir())


def test_ulimit_on_file_size():
    check_stopped_early(by_hand(MISHAPS, "small_file_limit", 20000), "size limit")


def test_a_full_disk():
    need_namespaces()
    Path("disk").mkdir()
    on_small_disk = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=200k none disk && "$@" && cp -r disk logs',
        "-",
    ]
    check_stopped_early(
        by_hand(MISHAPS, "distinct", 20000, launcher=on_small_disk, A2AV_OUTPUT="disk"), "No space left"
    )


def test_an_mpi_of_unknown_abi_is_only_forwarded():
    result = run(APPS / "unknown_mpi_app", env={"LD_PRELOAD": CAPTURE_LIBRARY})
    assert result.stdout == "7 45\n"
    assert ["Some Other MPI" in warning for warning in said(result, "warning")] == [True]


def test_a_locally_loaded_stand_in_for_mpi_is_still_reached():
    result = run(APPS / "load_locally", APPS / "libserial_module.so", env={"LD_PRELOAD": CAPTURE_LIBRARY})
    assert result.stdout == "7 45\n"


def test_a_missing_recorder():
    shutil.copy(CAPTURE_LIBRARY, ".")
    result = by_hand(MISHAPS, "calls", 3, LD_PRELOAD=Path.cwd() / CAPTURE_LIBRARY.name)
    assert result.stdout == "done\n"
    assert ["not built for this MPI" in warning for warning in said(result, "warning")] == [True]


@pytest.mark.parametrize("command", [["ls"], ["sh", "-c", "true"], [MPIEXEC, "-np", 2, "true"]])
def test_programs_without_mpi_are_left_alone(command):
    result = run(*command, env={"LD_PRELOAD": CAPTURE_LIBRARY, "A2AV_OUTPUT": "logs"})
    assert (result.stdout, result.stderr, os.listdir()) == ("", "", [])


def test_the_preload_needs_only_the_c_library_and_exports_only_mpi():
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", CAPTURE_LIBRARY).stdout)
    assert needed and all(re.match(r"libc\.|libdl|libpthread|ld-", name) for name in needed)
    symbols = {line.split()[-1] for line in run("nm", "-D", "--defined-only", CAPTURE_LIBRARY).stdout.splitlines()}
    plain = {symbol for symbol in symbols if symbol.startswith("MPI")}
    assert "MPI_Alltoallv" in plain and symbols == plain | {"P" + symbol for symbol in plain}
    for recorder in (BUILD / "lib/a2av").glob("*recorder*"):
        assert run("nm", "-D", "--defined-only", recorder).stdout.split()[2::3] == ["a2av_find_hook"]


def test_memory_is_bounded_when_every_matrix_differs():
    def peak_kib(calls, no_timeline):
        settings = {"A2AV_OUTPUT": f"logs-{calls}-{no_timeline}", "A2AV_NO_TIMELINE": no_timeline}
        return int(by_hand(MISHAPS, "distinct", calls, **settings).stdout.split()[1])

    few = peak_kib(40000, 1)
    assert peak_kib(400000, 1) - few < 4096 and peak_kib(400000, 0) - few < 2 * 4096


def test_pcontrol():
    result = capture(2, MISHAPS, "pcontrol")
    assert calls_of() == [call(0, PAIR), call(3, PAIR)] and info()["complete"]
    assert any("MPI_Pcontrol" in warning for warning in said(result, "warning"))
    capture(2, MISHAPS, "pcontrol", flags=["--start-paused", "--force"])
    assert calls_of() == [call(3, PAIR)]


@pytest.mark.parametrize("window, kept", [("1..3", slice(1, 4)), ("..1", slice(2)), ("3..", slice(3, None))])
def test_the_call_window(window, kept):
    capture(2, MISHAPS, "calls", 5, flags=["--calls", window])
    assert calls_of() == FIVE_CALLS[kept]


def test_an_existing_preload_is_kept():
    tool = APPS / "libother_tool.so"
    for output, command, env in (("a.a2av", [], {"LD_PRELOAD": tool}), ("b.a2av", ["env", f"LD_PRELOAD={tool}"], {})):
        assert "the other tool saw 5 calls" in capture(2, *command, MISHAPS, "calls", 5, env=env, output=output).stdout
        assert calls_of(output) == FIVE_CALLS


def test_only_some_ranks_preloaded_does_not_hang_and_names_the_others():
    command = [MISHAPS, "calls", 3]
    result = capture(1, *command, ":", "-np", 1, "env", "-u", "LD_PRELOAD", *command)
    assert result.stdout == "done\n" and "rank 1 left no log" in result.stderr and not Path("t.a2av").exists()


def test_a_sender_and_receiver_that_disagree_are_named():
    result = capture(2, MISHAPS, "mismatch")
    assert "rank 0 sent 4 bytes to rank 1, but rank 1 received 8 bytes from rank 0" in result.stderr
    assert not Path("t.a2av").exists()
    a2av("import", "t.a2av.logs", "-o", "t.a2av", status=1)
    a2av("import", "t.a2av.logs", "-o", "t.a2av", "--trust-senders")
    assert calls_of()[0][2][0, 1] == 4


def test_nothing_captured_gives_the_causes_and_the_applications_status():
    result = a2av("capture", "-o", "t.a2av", "--", "sh", "-c", "exit 7", status=7)
    assert "nothing was captured" in result.stderr and "linked statically" in result.stderr
    assert "nothing was captured" in capture(2, MISHAPS, "calls", 0).stderr
    assert "cannot run" in a2av("capture", "-o", "t.a2av", "--", "./absent", status=127).stderr
    assert os.listdir() == []


def test_several_launches_are_kept_apart():
    for count in (2, 5):
        by_hand(MISHAPS, "calls", count)
    assert "--job 2" in a2av("import", "logs", "-o", "t.a2av", status=1).stderr
    a2av("import", "logs", "-o", "t.a2av", "--job", 2)
    assert calls_of() == FIVE_CALLS
    capture(2, MISHAPS, "calls", 1, flags=["--log-dir", "logs", "--force"])
    assert calls_of() == FIVE_CALLS[:1] and len(os.listdir("logs")) == 6


def test_call_sites_and_what_else_is_recorded():
    capture(2, MISHAPS, "sites")
    rows = table("calls")
    assert [("to_nest" in row["site"], "to_parent" in row["site"]) for row in rows] == [
        (step % 2 == 0, step % 2 == 1) for step in range(5)
    ]
    about = info()
    assert sorted(site["calls"] for site in about["sites"]) == [2, 3]
    frame = next(frame for frame in about["sites"][0]["frames"] if "to_" in frame["function"])
    assert "shared_line(" in Path(frame["file"]).read_text().splitlines()[frame["line"] - 1]
    assert about["provenance"]["command"].endswith("mishaps sites") and "MPI" in about["provenance"]["mpi"]
    assert all(row["host"] == os.uname().nodename and row["cpus"] for row in table("ranks"))


def test_freshly_mapped_receive_buffers_are_seen_and_replayed():
    def receiving_faults(trace):
        """Those of a replay's last call, which has no start-up in it."""
        return [int(row["page_faults"]) for row in table("faults", trace)][-1]

    trace_from("0,1048576\n0,0\n", output="plain.a2av")
    flags = ["--mode", "trace", "--samples", 2, "--sync", "barrier", "--arrival", "late:1:1ms"]
    for buffers in ("fresh", "rewritten"):
        capture(2, REPLAY, "plain.a2av", *flags, "--buffers", buffers, output=f"{buffers}.a2av")
    capture(2, REPLAY, "fresh.a2av", *flags, output="again.a2av")
    pages = 1048576 // os.sysconf("SC_PAGE_SIZE")
    assert receiving_faults("rewritten.a2av") < pages / 4
    assert [receiving_faults(trace) for trace in ("fresh.a2av", "again.a2av")] == pytest.approx([pages] * 2, rel=0.1)


def test_an_installation_in_a_path_with_a_space():
    run("cmake", "--install", BUILD, "--prefix", Path.cwd() / "my tools")
    run("my tools/bin/a2av", "capture", "-o", "t.a2av", "--", *mpirun(2), MISHAPS, "calls", 5)
    assert calls_of() == FIVE_CALLS and Path("my tools/share/a2av/patterns/wrf-160.a2av").exists()
