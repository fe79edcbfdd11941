"""`suite run`, the gate and the check of links, with real launches."""
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (A2AV, APPS, MPIEXEC, NETLAB, PATTERNS, REPLAY, a2av, capture, csv_file, environment, info,
                     is_open_mpi, json_file, need_namespaces, replay, run, said, trace_from)


def small_kit(*flags):
    a2av("suite", "create", "-o", "kit", f"a={PATTERNS}/gpaw-4.a2av", f"b={PATTERNS}/qe-4.a2av:3", *flags)
    return "kit"


def launcher(before=""):
    """It notes each launch's traces in the file `launched`. Each replay takes five samples, to end soon."""
    script = f"""
        [ "$2" = --links ] && exec {MPIEXEC} -np {{ranks}} "$@"
        names=$(for word; do case $word in *.a2av) basename "$word" .a2av ;; esac; done | sort | xargs); {before}
        for word; do shift; [ "$word" = --then ] && set -- "$@" --samples 5; set -- "$@" "$word"; done
        echo $names {{ranks}} >>launched; exec {MPIEXEC} -np {{ranks}} "$@" --samples 5"""
    return ["--", "sh", "-c", script, "-"]


def launched():
    return Path("launched").read_text().splitlines()


def test_launches_are_interleaved_and_a_killed_run_goes_on():
    command = ["suite", "run", small_kit("--ranks", "1,2", "--launches", 2), "-o", "r"]
    stalling = launcher('[ ! -f stalled ] && [ "$(wc -l <launched)" = 1 ] && touch stalled && exec sleep 1')
    with subprocess.Popen([A2AV, *command, *stalling], env=environment(), stderr=subprocess.DEVNULL) as process:
        while not Path("stalled").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert "only 1 of 2 launches" in a2av("suite", "score", "r", "r", status=4).stdout
    result = a2av(*command, *stalling)
    assert "r has 2 of the 8 launches already" in result.stderr and "efficiency" in result.stdout
    assert sorted(launched()[:2]) == sorted(launched()[2:]) == ["a b 1", "a b 2"]
    assert json.loads(a2av("suite", "score", "r", "r", "--suite", "kit", "--json").stdout)["scores"][0]["score"] == 1
    assert "time against ranks" in Path("r/report.html").read_text()
    assert "another suite" in a2av("suite", "run", "-o", "r", "--ranks", 2, *launcher(), status=1).stderr


def test_a_member_that_fails_does_not_stop_the_others():
    flags = ["-o", "r", "--ranks", 2, "--launches", 2]
    result = a2av("suite", "run", small_kit(), *flags, *launcher("case $names in a*) echo broken; exit 9; esac"),
                  status=1)
    assert "a on 2 ranks: its replay ended with status 9" in result.stderr and "| broken" in result.stderr
    assert [(member["name"], member["launches"]) for member in info("r")["members"]] == [("a", 0), ("b", 2)]


@pytest.mark.timed
def test_the_time_limit_ends_a_launch_that_hangs():
    flags = ["-o", "r", "--ranks", 2, "--max-time", "6s"]
    result = a2av("suite", "run", small_kit(), *flags, *launcher("exec sleep 600"), status=4, timeout=60)
    assert "the time ran out with 10 launches to go" in result.stderr


def test_a_launcher_that_starts_other_ranks_is_found_at_once():
    result = a2av("suite", "run", "-o", "r", "--ranks", 2, "--", MPIEXEC, "-np", 1, status=1)
    assert "the launcher started 1 rank" in result.stderr and not Path("r/wrf").exists()


@pytest.mark.parametrize("ranks, flags, cause, row", [
    (2, ["--scale-bytes", 0.25], "it moved 25.0% of the baseline's bytes", "--scale-bytes"),
    (1, ["--rescale"], "it ran on 1 rank, and the baseline on 2", "rescaled"),
])
def test_nobody_passes_the_gate_by_running_less(ranks, flags, cause, row):
    trace = trace_from("0,1048576\n1048576,0\n")
    replay(2, trace, "--samples", 10, "-o", "old/1")
    replay(ranks, trace, *flags, "--samples", 10, "-o", "results/new/1")
    result = a2av("compare", "old/1", "results/new/1", "--fail-if-slower", "1000%", status=4)
    assert cause in said(result, "error")[0] and row in result.stdout.split("What else differs:")[1]
    assert not json.loads(a2av("compare", "old", "results/new", "--json").stdout)["comparisons"][0]["like_for_like"]
    about = json_file("results/new/1/run.json")
    assert (about["label"], json_file("old/1/run.json")["label"]) == ("new/1", "old/1")
    assert about["trace"]["source_identity"] == info(trace)["identity"] != about["trace"]["identity"]


@pytest.mark.parametrize("slow, named", [("", []), ("4:100", ["node4"]), ("1,3:100", ["node1", "node3"])])
@pytest.mark.timed
def test_the_slow_links_of_six_hosts_are_named(slow, named):
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")
    check = [MPIEXEC, "-np", 6, REPLAY, "--links", "-o", "r"]
    result = run(NETLAB, 6, 400, 1, *check, env={"NETLAB_SLOW": slow}, status=3 if named else 0)
    assert [line.split()[0] for line in result.stdout.splitlines() if " is slow" in line] == named
    rates = {row["host"]: float(row["sent_bytes_per_s"]) for row in csv_file("r/hosts.csv")}
    assert rates == pytest.approx({f"node{i}": 12.5e6 if f"node{i}" in named else 50e6 for i in range(6)}, rel=0.3)


def test_capture_stores_a_grid():
    capture(2, APPS / "mishaps", "calls", 1, flags=["--grid", "1x2"])
    assert info()["grid"] == [1, 2]
    result = capture(2, APPS / "mishaps", "calls", 1, flags=["--grid", "2x2", "--force"])
    assert "is not stored" in said(result, "warning")[0] and info()["grid"] == []


def test_a_member_that_sends_next_to_nothing_between_ranks_does_not_count():
    trace_from("9000,1\n1,9000\n", output="idle.a2av")
    a2av("suite", "create", "-o", "kit", "idle.a2av", trace_from("0,9000\n9000,0\n"), "--ranks", 2, "--launches", 1)
    a2av("suite", "run", "kit", "-o", "r", *launcher())
    assert json_file("r/suite-run.json")["uncounted"] == ["idle/2"]
    entries = json.loads(a2av("suite", "score", "r", "r", "--json").stdout)["scores"][0]["members"]
    assert [each["weight"] for each in entries] == [0, 1]
    assert "do not count: idle on 2 ranks" in a2av("suite", "score", "r", "r").stdout


def test_the_first_standard_suite_is_the_traffic_that_was_released():
    a2av("suite", "run", "standard-1", "-o", "r", "--ranks", 2, "--launches", 1, *launcher())
    released = json_file(PATTERNS.parent / "results/suite-emulated-1000mbit/suite-run.json")
    assert json_file("r/suite-run.json")["traffic"] == released["traffic"]
    assert "uncounted" not in json_file("r/suite-run.json")


def test_a_shipped_trace_is_replayed_by_its_name_with_a_checked_payload():
    result = a2av("replay", "gromacs", "-o", "new", "--launches", 1, "--samples", 1, "--", MPIEXEC, "-np", 2)
    assert "Replay of gromacs-16.a2av on 2 ranks" in result.stdout and "every received byte" in result.stdout
    assert "gromacs was captured on 16 ranks, and is fitted to 2" in result.stderr
