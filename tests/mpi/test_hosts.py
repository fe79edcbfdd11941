"""Jobs across the emulated hosts of netlab, whose clocks are thousands of seconds apart."""
import itertools
import json
import statistics
from pathlib import Path

import pytest
from expected import call
from harness import (
    A2AV,
    APPS,
    BUILD,
    CAPTURE_LIBRARY,
    MPIEXEC,
    NETLAB,
    PATTERNS,
    REPLAY,
    a2av,
    calls_of,
    csv_file,
    info,
    is_open_mpi,
    json_file,
    need_namespaces,
    run,
    said,
    table,
    trace_from,
)

MISHAPS = APPS / "mishaps"


@pytest.fixture(autouse=True)
def namespaces():
    need_namespaces()


def on_hosts(hosts, slots, *command, mbit=1000, **options):
    return run(NETLAB, hosts, mbit, slots, *command, **options)


def need_shaped_links():
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")


def capture_on(hosts, *command, launcher=(), program=A2AV, **options):
    return on_hosts(
        hosts, 1, program, "capture", "-o", "t.a2av", "--", MPIEXEC, *launcher, "-np", hosts, *command, **options
    )


@pytest.mark.parametrize("hosts", [2, 3])
def test_a_delayed_rank_shows_as_that_late(hosts):
    capture_on(hosts, MISHAPS, "late", 300)
    about = info()
    assert about["hosts"] == [f"node{i}" for i in range(hosts)] and calls_of() == [call(1, list(range(hosts)))] * 9
    entries, exits = ([float(row[column]) for row in table("timings")] for column in ("enter_s", "exit_s"))
    assert statistics.median(b - a for a, b in zip(entries[0::hosts], entries[1::hosts])) > 0.15
    # Whatever the machine's speed, no receiver leaves a call before its sender has entered it.
    for first, (src, dst) in itertools.product(range(0, len(entries), hosts), calls_of()[0][2]):
        assert entries[first + src] < exits[first + dst] + 2 * about["clock_error_s"]
    assert 0 < about["clock_error_s"] < 0.02 and about["late_hosts"][0]["host"] == "node1"


def test_a_preload_by_hand_withholds_wait_and_transfer_across_hosts():
    on_hosts(
        2,
        1,
        MPIEXEC,
        "-np",
        2,
        "env",
        f"LD_PRELOAD={CAPTURE_LIBRARY}",
        f"A2AV_OUTPUT={Path.cwd()}/logs",
        MISHAPS,
        "late",
        20,
    )
    assert "not compared" in a2av("import", "logs", "-o", "t.a2av").stderr
    pattern = info()["patterns"][0]
    assert pattern["wait_s"] is None and pattern["transfer_s"] is None and pattern["median_s"] > 0.015


def test_a_rank_that_cannot_log_still_takes_part_and_is_named():
    breaks_node1 = ["sh", "-c", '[ "$(hostname)" = node1 ] && export A2AV_OUTPUT=/dev/null/logs; exec "$@"', "-"]
    result = capture_on(2, *breaks_node1, APPS / "forms", "in_finalize")
    assert result.stdout == "done\n" and "rank 1 left no log" in result.stderr
    assert ["rank 1 cannot write a log" in warning for warning in said(result, "warning")] == [True]


@pytest.mark.parametrize("way", ["-x", "variable", "flag", "tune file"])
def test_the_users_own_forwarding_still_works(way):
    if not is_open_mpi():
        pytest.skip("these are Open MPI's ways")
    Path("mine.conf").write_text("-x MINE=1\n")
    launcher = {
        "-x": ["-x", "MINE"],
        "flag": ["--mca", "mca_base_env_list", "MINE"],
        "tune file": ["--tune", Path.cwd() / "mine.conf"],
    }
    env = {"MINE": 1, **({"OMPI_MCA_mca_base_env_list": "MINE"} if way == "variable" else {})}
    capture_on(
        2, "sh", "-c", '[ "$MINE" = 1 ] && exec "$@"', "-", MISHAPS, "calls", 1, launcher=launcher.get(way, []), env=env
    )
    assert calls_of() == [call(0, [0, 1])]


@pytest.mark.parametrize("with_x", [False, True])
def test_the_applications_arguments_are_its_own(with_x):
    launcher = ["-x", "HOME"] if with_x and is_open_mpi() else []
    arguments = ["--tune", "fast", "--export=NONE", "-envlist", "A", "mca_base_env_list", "B", "LD_PRELOAD=x"]
    result = capture_on(2, "sh", "-c", f'echo "$@"; exec {MISHAPS} calls 1', "-", *arguments, launcher=launcher)
    assert result.stdout.count(" ".join(arguments) + "\n") == 2
    assert calls_of() == [call(0, [0, 1])]


def test_narrowed_or_replaced_exports_still_carry_the_preload():
    tool = APPS / "libother_tool.so"
    launcher = ["-x", f"LD_PRELOAD={tool}"] if is_open_mpi() else ["-genvnone", "-genv", "LD_PRELOAD", tool]
    assert "the other tool saw 1 calls" in capture_on(2, MISHAPS, "calls", 1, launcher=launcher).stdout
    assert calls_of() == [call(0, [0, 1])]
    assert 0 < info()["clock_error_s"] < 0.02


def test_a_library_path_with_a_space_reaches_remote_ranks():
    run("cmake", "--install", BUILD, "--prefix", Path.cwd() / "my tools")
    capture_on(2, MISHAPS, "calls", 1, program="my tools/bin/a2av")
    assert calls_of() == [call(0, [0, 1])]


def test_a_replay_across_four_hosts():
    result = on_hosts(
        4,
        2,
        MPIEXEC,
        "-np",
        8,
        REPLAY,
        PATTERNS / "wrf-16.a2av",
        "--rescale",
        "--scale-bytes",
        0.05,
        "--samples",
        1,
        "--exchange",
        "alltoallv,node",
        "-o",
        "r",
    )
    assert "every received byte of every pattern was right" in result.stdout
    assert json_file("r/run.json")["hosts"] == ["node0", "node1", "node2", "node3"]
    nodes = [row for row in csv_file("r/nodes.csv") if row["exchange"] == "node"]
    a2av("derive", PATTERNS / "wrf-16.a2av", "--ranks", 8, "--scale-bytes", 0.05, "-o", "t.a2av")
    messages = [(int(row["src"]) // 2, int(row["dst"]) // 2, int(row["bytes"])) for row in table("messages")]
    assert [(int(row["off_node_bytes_sent"]), int(row["off_node_bytes_received"])) for row in nodes] == [
        (sum(size for a, b, size in messages if a == host != b), sum(size for a, b, size in messages if b == host != a))
        for host in range(4)
    ]


@pytest.mark.timed
def test_deadlines_hold_across_clocks_and_a_wait_within_their_error_is_withheld():
    flags = ["--sync", "clock", "--arrival", "together,late:1:200ms", "--samples", 9, "-o", "r"]
    on_hosts(2, 1, MPIEXEC, "-np", 2, REPLAY, trace_from("0,64\n64,0\n"), *flags)
    together, late = csv_file("r/summary.csv")
    assert together["wait_s"] == "" and float(late["wait_s"]) == pytest.approx(0.1, rel=0.1)
    assert [row["wait_s"] == "" for row in csv_file("r/ranks.csv")] == [True, False] * 2


@pytest.mark.timed
def test_half_the_link_rate_compares_as_slower():
    need_shaped_links()
    trace = trace_from("src,dst,bytes\n1,0,1048576\n2,0,1048576\n")
    for mbit in (200, 100):
        flags = ["--samples", 3, "--launches", 3, "-o", mbit]
        on_hosts(3, 1, A2AV, "replay", trace, *flags, "--", MPIEXEC, "-np", 3, mbit=mbit)
    comparison = json.loads(a2av("compare", 200, 100, "--json", "--fail-if-slower", "5%", status=3).stdout)[
        "comparisons"
    ][0]
    assert comparison["verdict"] == "slower"


@pytest.mark.timed
def test_the_node_unbalanced_pattern_is_slower():
    need_shaped_links()
    for name in ("balanced", "unbalanced"):
        a2av("generate", f"node-{name}", "--ranks", 8, "--ranks-per-node", 2, "--bytes", "512KiB", "-o", f"{name}.a2av")
        # On these links some calls take twice as long as the others, so the median needs many.
        flags = ["--samples", 15, "--launches", 4, "--exchange", "sparse", "-o", name]
        on_hosts(4, 2, A2AV, "replay", f"{name}.a2av", *flags, "--", MPIEXEC, "-np", 8, mbit=200)
    comparison = json.loads(a2av("compare", "balanced", "unbalanced", "--match", "position", "--json").stdout)[
        "comparisons"
    ][0]
    assert comparison["verdict"] == "slower"
