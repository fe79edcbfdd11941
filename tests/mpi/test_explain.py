"""Placements by permutation, and --explain on causes that are planted."""
import json
from pathlib import Path

import pytest
from harness import (
    APPS,
    MPIEXEC,
    NETLAB,
    REPLAY,
    a2av,
    calls_of,
    capture,
    csv_file,
    is_open_mpi,
    json_file,
    launcher_version,
    need_namespaces,
    replay,
    run,
    said,
    trace_from,
)


def matrix(size_of):
    rows = [f"{a},{b},{size_of(a, b)}\n" for a in range(8) for b in range(8) if a != b]
    return trace_from("src,dst,bytes\n" + "".join(rows))


def chatty_pairs():
    return matrix(lambda a, b: 1 << 18 if a % 4 == b % 4 else 256)


def on_netlab(*command, **options):
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")
    return run(NETLAB, 4, 200, 2, MPIEXEC, "-np", 8, *command, **options)


def explain(trace, *flags, **options):
    result = on_netlab(REPLAY, trace, "--explain", "--samples", 15, "-o", "r", *flags, **options)
    return csv_file("r/explain.csv"), result.stdout


def test_a_permutation_reorders_the_communicator_and_keeps_the_matrix():
    trace = trace_from("0,5\n7,0\n", output="in.a2av")
    Path("order").write_text("1,0\n")
    capture(2, REPLAY, trace, "--placement", "order", "--samples", 1, "-o", "r")
    assert {(tuple(members), tuple(sorted(cells.items()))) for _, members, cells in calls_of()} == {
        ((1, 0), (((0, 1), 7), ((1, 0), 5)))
    }
    assert [(row["rank"], row["bytes_sent"]) for row in csv_file("r/ranks.csv")] == [("0", "5"), ("1", "7")]


@pytest.mark.parametrize("scenario", ["in_place", "inter", "crossed", "persistent", "family"])
def test_every_form_survives_every_experiment(scenario):
    capture(4, APPS / "forms", scenario, flags=["--collectives"])
    flags = ["--mode", "trace", "--placement", "launched,random", "--exchange", "alltoallv,sparse", "--samples", 1]
    result = replay(4, "t.a2av", "--explain", *flags, "-o", "r")
    assert "every received byte of every pattern was right" in result.stdout
    of_datatypes = {"contiguous"} if scenario == "family" else set()
    assert {row["traffic"] for row in csv_file("r/summary.csv")} == {"whole", "balanced", "empty"} | of_datatypes


def test_algorithms_that_cannot_differ_are_left_out():
    capture(4, APPS / "forms", "in_place")
    replay(4, "t.a2av", "--explain", "--samples", 1, "-o", "r")
    changes = {row["change"] for row in csv_file("r/explain.csv")}
    assert "sparse" in changes and "ompi-linear" not in changes


def test_a_placement_that_does_not_fit_is_one_error():
    Path("hosts").write_text("a\nb\n")
    result = replay(2, trace_from("0,1\n1,0\n"), "--placement", "hosts", "-o", "r", status=1)
    assert said(result, "error") == ["hosts cannot be used: it uses 2 hosts, and there is only 1"]


@pytest.mark.timed
def test_groups_split_across_hosts():
    rows, text = explain(chatty_pairs(), "--fabric", "star:4")
    assert (rows[0]["cause"], rows[0]["verdict"]) == ("placement", "saves") and "a2av place" in rows[0]["how"]
    assert "do not add up" in text and "Hottest links" in text
    rates = json_file("r/run.json")["explain"]["bytes_per_s"]
    assert sorted(host["sent"] for host in rates)[2] == pytest.approx(25e6, rel=0.2)


@pytest.mark.timed
def test_one_overloaded_rank():
    rows, _ = explain(matrix(lambda a, b: 1 << 17 if b == 3 else 256))
    assert (rows[0]["cause"], rows[0]["verdict"]) == ("imbalance", "saves")


@pytest.mark.timed
def test_one_late_rank():
    rows, _ = explain(matrix(lambda a, b: 1024), "--arrival", "late:5:40ms")
    assert (rows[0]["cause"], rows[0]["verdict"]) == ("arrival", "saves")


@pytest.mark.timed
def test_one_slow_link():
    rows, text = explain(matrix(lambda a, b: 1 << 13), env={"NETLAB_SLOW": "2:20"})
    assert (rows[0]["cause"], rows[0]["verdict"]) == ("slow host", "saves") and "--exclude=node2" in rows[0]["how"]
    assert [line.split()[0] for line in text.splitlines() if " is slow" in line] == ["node2"]


@pytest.mark.timed
def test_two_causes_are_both_found_by_paired_rounds():
    on_netlab(REPLAY, chatty_pairs(), "--explain", "--arrival", "late:3:40ms", "--exchange", "alltoallv,sparse",
              "--placement", "launched,spread", "--max-time", "12s", "-o", "r")
    assert {row["cause"] for row in csv_file("r/explain.csv") if row["verdict"] == "saves"} >= {"placement", "arrival"}


@pytest.mark.timed
def test_uniform_traffic_gains_nothing_from_placement():
    rows, text = explain(matrix(lambda a, b: 1 << 14))
    verdicts = [row["verdict"] for row in rows if row["cause"] == "placement"]
    assert verdicts and "saves" not in verdicts and " is slow" not in text


@pytest.mark.timed
def test_a_rankfile_puts_ranks_where_it_says_and_gains_as_a_permutation_does():
    trace = matrix(lambda a, b: (1 << 19 if a % 4 == b % 4 else 0) + (1 << 18 if b == (a + 2) % 8 else 0))
    a2av("place", trace, "--hosts", "node[0-3]:2", "-o", "ranks")
    flags = [REPLAY, trace, "--exchange", "sparse", "--samples", 15]
    on_netlab(*flags, "--placement", "launched,ranks", "-o", "permuted")
    on_netlab(
        *(["-rf", "ranks"] if " 4." in launcher_version() else ["--map-by", "rankfile:file=ranks"]),
        *flags,
        "-o",
        "real",
    )
    written = [line.split("=")[1].split()[0] for line in Path("ranks").read_text().splitlines()]
    assert [row["host"] for row in csv_file("real/ranks.csv")] == written
    assert [row["host"] for row in csv_file("permuted/ranks.csv") if row["placement"] == "ranks"] == written
    launched, permuted = (total["total_s"] for total in json_file("permuted/run.json")["totals"])
    real = json.loads(a2av("compare", "permuted", "real", "--json").stdout)["comparisons"][0]["ratio"]
    print(f"ratio to launched: permuted {permuted / launched:.3f}, relaunched {real:.3f}")
    assert real < 0.7 and real == pytest.approx(permuted / launched, abs=0.15)
