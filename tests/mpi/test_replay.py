import json
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from expected import in_any_order
from harness import (
    APPS,
    PATTERNS,
    REPLAY,
    a2av,
    calls_of,
    capture,
    csv_file,
    environment,
    info,
    is_debian_open_mpi,
    is_open_mpi,
    json_file,
    mpirun,
    replay,
    run,
    said,
    table,
    trace_from,
)

CHECKED = "every received byte of every pattern was right"
TWO_PATTERNS = "call,src,dst,bytes\n0,0,1,1000\n1,1,0,77\n1,0,0,5\n1,0,1,9\n2,0,1,1000\n"


def distinct(calls):
    return in_any_order(call for i, call in enumerate(calls) if call not in calls[:i])


@pytest.mark.parametrize("name, ranks", [("wrf-16", 16), ("gpaw-4", 4), ("qe-4", 4)])
def test_capturing_a_replay_gives_back_the_trace(name, ranks):
    trace = PATTERNS / f"{name}.a2av"
    original = calls_of(trace)
    flags = ["--samples", 1, "--sync", "barrier", "--max-time", "10min"]
    capture(ranks, REPLAY, trace, *flags, output="patterns.a2av", timeout=300)
    assert distinct(calls_of("patterns.a2av")) == distinct(original)
    capture(ranks, REPLAY, trace, *flags, "--mode", "trace", timeout=300)
    assert calls_of() == original * 2


@pytest.mark.parametrize("mode, nth", [("patterns", 1), ("patterns", 2), ("patterns", 9), ("trace", 3), ("trace", 7)])
def test_one_wrong_byte_fails_the_run(mode, nth):
    faulty = ["env", f"LD_PRELOAD={APPS / 'libother_tool.so'}", f"FLIP_CALL={nth}"]
    result = run(
        *mpirun(2), *faulty, REPLAY, trace_from(TWO_PATTERNS), "--mode", mode, "--samples", 5, "-o", "r", status=1
    )
    assert ["sender rank 0 to receiver rank 1" in error for error in said(result, "error")] == [True]
    assert not Path("r/run.json").exists() or not json_file("r/run.json")["complete"]


def test_the_result_folder():
    result = replay(2, trace_from(TWO_PATTERNS), "--samples", 25, "-o", "a/result", "--label", "=mine")
    assert CHECKED in result.stdout and "Typical total" in result.stdout
    about, summary, samples = json_file("a/result/run.json"), *(
        csv_file(f"a/result/{n}.csv") for n in ("summary", "samples")
    )
    assert ",".join(summary[0]).startswith(
        "case,pattern,weight,exchange,placement,arrival,buffers,samples,median_s,ci_low_s,ci_high_s,wait_s,transfer_s,"
    )
    assert [(row["weight"], row["samples"], row["arrival"], row["buffers"]) for row in summary] == [
        ("2", "25", "together", "rewritten"),
        ("1", "25", "together", "rewritten"),
    ]
    for row in summary:
        own = [float(sample["time_s"]) for sample in samples if sample["case"] == row["case"]]
        assert len(own) == 25 and float(row["median_s"]) == statistics.median(own)
        assert float(row["ci_low_s"]) <= float(row["median_s"]) <= float(row["ci_high_s"])
    assert about["totals"][0]["total_s"] == pytest.approx(sum(int(r["weight"]) * float(r["median_s"]) for r in summary))
    assert (about["complete"], about["label"], about["ranks"], about["format_version"]) == (True, "=mine", 2, 1)
    assert [(row["bytes_sent"], row["bytes_received"]) for row in csv_file("a/result/ranks.csv")] == [
        ("2014", "82"),
        ("77", "2009"),
    ]
    assert [(row["host"], row["bytes_sent"]) for row in csv_file("a/result/nodes.csv")] == [
        (os.uname().nodename, "2091")
    ]


def test_communicators_side_by_side_are_not_counted_twice():
    Path("members.csv").write_text("call,rank\n0,0\n1,1\n")
    trace = trace_from("call,src,dst,bytes\n0,0,0,4000\n1,1,1,9000\n", "--members", "members.csv")
    capture(
        2,
        REPLAY,
        trace,
        "--mode",
        "trace",
        "--samples",
        1,
        "--sync",
        "barrier",
        "--arrival",
        "late:0:300ms",
        "-o",
        "r",
        output="seen.a2av",
    )
    assert json_file("r/run.json")["totals"][0]["total_s"] == pytest.approx(
        max(float(r["median_s"]) for r in csv_file("r/summary.csv"))
    )
    entries = [float(row["enter_s"]) for row in table("timings", "seen.a2av")]
    assert entries[1] < entries[0], "call 1 must not wait for call 0, with which it shares no rank"


@pytest.mark.parametrize("ranks", [1, 2, 5])
@pytest.mark.parametrize("mode", ["patterns", "trace"])
def test_every_exchange_moves_the_right_bytes(ranks, mode):
    exchanges = ["alltoallv", "ialltoallv", "sparse", "pairwise", "neighbor", "bruck", "node", "two-level"]
    exchanges += ["ompi-linear", "ompi-pairwise"] if is_open_mpi() else []
    a2av("generate", "experts", "--ranks", ranks, "--tokens", 3, "--bytes", 20001, "-o", "t.a2av")
    result = replay(ranks, "t.a2av", "--mode", mode, "--exchange", ",".join(exchanges), "--samples", 1, "-o", "r")
    assert CHECKED in result.stdout and "overall" in result.stdout
    assert {row["exchange"] for row in csv_file("r/summary.csv") if row["samples"] != "0"} == set(exchanges)


def test_open_mpis_algorithm_really_switches():
    trace = trace_from(TWO_PATTERNS)
    if not is_open_mpi():
        assert "need Open MPI" in replay(2, trace, "--exchange", "ompi-linear", status=1).stderr
        return
    if not is_debian_open_mpi():
        pytest.skip("only a library that loads its algorithms as plug-ins lets them be watched")
    watched = [
        *mpirun(2),
        "env",
        f"LD_PRELOAD={APPS / 'libother_tool.so'}",
        REPLAY,
        trace,
        "--samples",
        1,
        "--exchange",
    ]
    assert "linear algorithm" in run(*watched, "ompi-linear").stdout
    assert "linear algorithm" not in run(*watched, "ompi-pairwise").stdout


@pytest.mark.timed
def test_arrivals_and_buffers_are_crossed_and_a_late_rank_shows_as_wait():
    replay(
        2,
        trace_from("0,64\n64,0\n"),
        "--arrival",
        "together,late:1:200ms,random:1ms",
        "--buffers",
        "reused,cold,fresh",
        "--samples",
        5,
        "-o",
        "r",
    )
    rows = csv_file("r/summary.csv")
    assert len({(row["arrival"], row["buffers"]) for row in rows}) == 9
    for row in rows:
        # One of two ranks waits, and the wait is their mean.
        assert (float(row["wait_s"]) == pytest.approx(0.1, rel=0.1)) == (row["arrival"] == "late:1:200ms")


@pytest.mark.timed
def test_a_capture_replays_with_its_recorded_arrivals_and_compares_with_itself():
    capture(2, APPS / "mishaps", "late", 150)
    result = replay(2, "t.a2av", "--mode", "trace", "--samples", 2, "-o", "r")
    assert "Without the waiting, the replay takes" in result.stdout
    assert [(row["arrival"], row["buffers"]) for row in csv_file("r/summary.csv")] == [("recorded", "recorded")]
    comparison = json.loads(a2av("compare", "t.a2av", "r", "--json").stdout)["comparisons"][0]
    assert comparison["statistic"] == "transfer" and comparison["wait_ratio"] == pytest.approx(1, rel=0.2)
    assert comparison["ratio"] == pytest.approx(
        float(csv_file("r/summary.csv")[0]["transfer_s"]) / info()["patterns"][0]["transfer_s"]
    )


@pytest.mark.parametrize("mode", ["patterns", "trace"])
def test_a_thousand_live_communicators(mode):
    capture(2, APPS / "mishaps", "communicators", 1000)
    flags = ["--mode", mode, "--exchange", "alltoallv,neighbor", "--buffers", "rewritten", "--samples", 1]
    assert CHECKED in replay(2, "t.a2av", *flags, "-o", "r").stdout
    assert sum(int(row["weight"]) for row in csv_file("r/summary.csv")) == 2 * 2000


@pytest.mark.timed
def test_a_busy_core_still_gives_a_total_with_an_interval():
    trace = trace_from("call,src,dst,bytes\n" + "".join(f"{n},0,1,{n + 1}\n{n},1,0,9\n" for n in range(80)))
    core = str(min(os.sched_getaffinity(0)))
    with subprocess.Popen(["taskset", "-c", core, "sh", "-c", "while :; do :; done"]) as busy:
        try:
            result = replay(2, trace, "--mode", "trace", "--buffers", "cold", "--samples", 2, "-o", "r")
        finally:
            busy.kill()
    about = json_file("r/run.json")
    total = about["totals"][0]
    assert about["complete"] and total["ci_low_s"] < total["total_s"] < total["ci_high_s"]
    fell_back = "--sync barrier. The machine is busy" in result.stderr
    assert (about["sync"] == "barrier") == (fell_back or about["oversubscribed"])


def test_a_wrong_rank_count_is_refused_with_both_remedies():
    errors = said(replay(2, PATTERNS / "wrf-160.a2av", status=1), "error")
    assert len(errors) == 1 and "-np 160" in errors[0] and "--rescale" in errors[0] and os.listdir() == []


def test_rescale_and_scale_bytes():
    result = replay(3, PATTERNS / "wrf-160.a2av", "--rescale", "--scale-bytes", 0.5, "--samples", 1, "-o", "r")
    assert CHECKED in result.stdout and "process grid" in result.stderr
    assert sum(int(row["bytes_sent"]) for row in csv_file("r/ranks.csv")) == pytest.approx(176870400 / 2, abs=300)


def test_160_ranks():
    if not is_debian_open_mpi():
        pytest.skip("160 ranks take minutes on a small machine unless the library yields")
    result = replay(160, PATTERNS / "wrf-160.a2av", "--samples", 1, "-o", "r", timeout=400)
    assert CHECKED in result.stdout
    if os.cpu_count() < 160:
        assert "ranks outnumber cores" in result.stderr and json_file("r/run.json")["sync"] == "barrier"


@pytest.mark.parametrize(
    "trace, flags, status, message",
    [
        ("absent.a2av", [], 1, "cannot read absent.a2av"),
        ("input.csv", [], 1, "not an a2av trace"),
        ("cut.a2av", [], 1, "cut off"),
        ("t.a2av", ["-o", "input.csv/r"], 1, "cannot create the folder"),
        ("t.a2av", ["-o", "."], 1, "--force"),
        ("t.a2av", ["--scale-bytes", "1e12"], 1, "of memory on"),
        ("t.a2av", ["--mode", "fast"], 2, "patterns, trace"),
        ("t.a2av", ["--arrival", "recorded"], 2, "needs arrival times"),
        ("t.a2av", ["--arrival", "late:2:1ms"], 2, "from 0 to 1"),
    ],
)
def test_a_bad_start_gives_one_message_before_any_timing(trace, flags, status, message):
    Path("cut.a2av").write_bytes(Path(trace_from(TWO_PATTERNS)).read_bytes()[:-5])
    result = replay(2, trace, *flags, status=status)
    assert [message in error for error in said(result, "error")] == [True]
    assert "first calls" not in result.stderr and sorted(os.listdir()) == ["cut.a2av", "input.csv", "t.a2av"]


def test_one_rank_short_of_memory_stops_them_all():
    command = [REPLAY, trace_from("0,1500000000\n0,0\n")]
    result = run(
        *mpirun(1), *command, ":", "-np", 1, "sh", "-c", 'ulimit -v 1200000; exec "$@"', "-", *command, status=1
    )
    assert ["memory" in error for error in said(result, "error")] == [True]


@pytest.mark.timed
def test_max_time_ends_the_launch_and_marks_it_incomplete():
    result = replay(2, trace_from(TWO_PATTERNS), "--samples", 10**9, "--max-time", "1s", "-o", "r")
    assert "raise --max-time" in result.stderr and not json_file("r/run.json")["complete"]
    a2av("compare", "r", "r", "--fail-if-slower", "1000%", status=4)


@pytest.mark.timed
def test_a_killed_replay_keeps_what_it_had_measured():
    command = [*mpirun(2), REPLAY, trace_from(TWO_PATTERNS), "--samples", 10**9, "--arrival", "late:0:100ms",
               "-o", "r"]
    with subprocess.Popen(list(map(str, command)), env=environment(), stdin=subprocess.DEVNULL) as process:
        while not Path("r/run.json").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert not json_file("r/run.json")["complete"]
    # Rank 1 waits for rank 0's bytes in both patterns.
    assert [float(row["median_s"]) for row in csv_file("r/summary.csv")] == pytest.approx([0.1, 0.1], rel=0.3)


def test_a_sweep_is_one_launch_with_its_parameters_as_columns():
    a2av("sweep", "hotspot", "--ranks", 2, "--imbalance", "1,1.5", "--bytes", "1k..4k", "-o", "t.a2av")
    result = replay(2, "t.a2av", "--samples", 2, "-o", "r")
    assert [(row["bytes"], row["imbalance"]) for row in csv_file("r/summary.csv")] == [
        (size, imbalance) for size in ("1024", "2048", "4096") for imbalance in ("1", "1.5")
    ]
    assert sum(line.split()[:3] == ["4.00", "KiB", "1.5"] for line in result.stdout.splitlines()) == 1


def test_the_trace_is_read_only_once():
    os.mkfifo("pipe")
    with subprocess.Popen(["cp", trace_from("0,1\n1,0\n"), "pipe"]):
        assert "every received byte" in replay(2, "pipe", "--samples", 1, "-o", "r").stdout
