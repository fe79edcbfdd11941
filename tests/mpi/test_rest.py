"""The rest of MPI is summed up exactly, and the model predicts the whole job from that."""
import json
import re
from pathlib import Path

import pytest
from harness import APPS, PATTERNS, a2av, capture, csv_file, info, is_open_mpi, pairs_of, replay, said, table

REST = APPS / "rest"
QUICK = ["--samples", 2, "--sync", "barrier"]


def test_every_kind_of_send_is_counted_in_world_ranks():
    assert capture(4, REST, "sends").stdout == "done\n"
    expected = {}
    for rank in range(4):
        expected[rank, (rank - 1) % 4] = (15, 4 * sum(range(15)))
        expected[rank, rank] = (3, 3 * 40)
        expected[rank, (rank + 2) % 4] = (1, 400)
    assert pairs_of() == expected
    about = info()
    assert (about["calls"], about["total_bytes"], about["patterns"], about["complete"]) == (0, 0, [], True)
    assert [about["rest"]["point_to_point"][key] for key in ("calls", "bytes")] == [4 * 19, 4 * (420 + 120 + 400)]
    assert a2av("info", "t.a2av").stdout.splitlines()[2].startswith("Where the run of")


def test_the_sends_of_mpi_4():
    if is_open_mpi():
        pytest.skip("Open MPI 4 lacks them")
    capture(3, REST, "newer_sends")
    assert pairs_of() == {(rank, (rank + 1) % 3): (4, 4 * 20) for rank in range(3)}


def test_threads_lose_no_message():
    capture(2, REST, "threads", 500)
    assert pairs_of() == {(0, 1): (2000, 500 * 40), (1, 0): (2000, 500 * 40)}


def test_collectives_by_function_ranks_and_size():
    def collectives(trace):
        return sorted((row["function"][4:], row["members"], int(row["calls"]), int(row["bytes"]))
                      for row in table("rest", trace) if row["members"])

    capture(4, REST, "collectives")
    blocks = [("Barrier", 0), ("Bcast", 4), ("Reduce", 8), ("Allreduce", 12), ("Allreduce", 4000), ("Scan", 16),
              ("Exscan", 20), ("Gather", 24), ("Scatter", 28), ("Gatherv", 12), ("Scatterv", 12), ("Allgather", 32),
              ("Allgatherv", 59), ("Reduce_scatter", 59), ("Reduce_scatter_block", 36), ("Alltoall", 40)]
    assert collectives("t.a2av") == sorted([(name, "0-3", 1, size) for name, size in blocks]
                                           + [("Allreduce", half, 5, 5 * 44) for half in ("0,2", "1,3")])
    neighbours = {(int(row["src"]), int(row["dst"]), int(row["bytes"])) for row in table("rest") if row["src"]}
    assert neighbours == {(a, b, 64 + 68) for a in range(4) for b in range(4) if abs(a - b) == 1} and not pairs_of()


@pytest.mark.parametrize("like", [[], ["env", f"LD_PRELOAD={APPS}/liblike_nfs.so", "FILE_SYSTEM=nfs"]],
                         ids=["mapped", "written"])
def test_a_kill_keeps_the_summary(like):
    capture(2, *like, REST, "killed", 1000, status=None)
    assert pairs_of() == {(0, 1): (1001, 4004)}
    assert not info()["complete"] and info()["run_s"] > 1


def test_a_summary_does_not_grow_with_the_calls():
    for sends in (10, 100_000):
        capture(2, REST, "fan_out", sends, flags=["--log-dir", sends, "--no-timeline"], output=f"{sends}.a2av")
        assert pairs_of(f"{sends}.a2av") == {(0, 1): (sends, 4 * sends)}
    few, many = (max(log.stat().st_size for log in Path(folder).iterdir()) for folder in ("10", "100000"))
    assert many < few + 64


@pytest.mark.timed
def test_a_wait_counts_as_what_it_waits_for():
    capture(2, REST, "waits", 150)
    about = info()
    spent = [about["rest"][name]["spent_s"] for name in ("point_to_point", "collectives", "one_sided", "io")]
    for turn, seconds in enumerate(spent, 1):
        assert 0.15 * turn - 0.07 < seconds <= about["run_s"] - 0.15 * (10 - turn) + 0.21
    rest_s = sum(each["mean_s"] for each in about["rest"].values())
    assert about["computing_s"] + rest_s == pytest.approx(about["run_s"])
    replay(2, "t.a2av", *QUICK, "-o", "r")
    assert "one-sided calls are not replayed" in a2av("compare", "r", "r", "--application", "t.a2av").stdout


def predicted(here, there, *flags, trace="t.a2av"):
    return json.loads(a2av("compare", here, there, "--application", trace, "--json", *flags).stdout)["comparisons"][0]


def test_the_model_runs_the_timeline():
    capture(2, REST, "halos", 20)
    a2av("simulate", "t.a2av", "--ranks-per-node", 1, "--link-rate", "1Mbit/s", "-o", "there")
    job = json.loads(a2av("compare", "t.a2av", "there", "--json").stdout)["comparisons"][0]
    assert job["predicted_run_s"] == pytest.approx(10.5 + 0.66 + info()["computing_s"], rel=0.1)
    a2av("simulate", "t.a2av", "--ranks-per-node", 1, "--link-rate", "1Mbit/s", "--explain", "-o", "why")
    first = next(row for row in csv_file("why/explain.csv") if row["cause"] != "two changes")
    assert first["cause"] == "links" and float(first["saved_s"]) == pytest.approx((10.5 + 0.66) / 2, rel=0.1)
    assert "placement" not in {row["cause"] for row in csv_file("why/explain.csv")}


def test_without_a_timeline_a_simulated_side_gives_a_range_from_all_hidden_to_none():
    capture(2, REST, "halos", 20, flags=["--no-timeline"])
    a2av("simulate", "t.a2av", "-o", "here")
    same = predicted("here", "here")
    assert same["predicted_run_s"] == pytest.approx(same["application_run_s"])
    assert same["predicted_spent_s"] == pytest.approx(info()["spent_s"])

    # 20 halos of 64 KiB need 10.5 s at 1 Mbit/s, and the calls 0.66 s.
    a2av("simulate", "t.a2av", "--ranks-per-node", 1, "--link-rate", "1Mbit/s", "-o", "there")
    replay(2, "t.a2av", "--mode", "trace", *QUICK, "-o", "replayed")
    alone = json.loads(a2av("compare", "t.a2av", "there", "--json").stdout)["comparisons"][0]
    for job in (predicted("here", "there"), predicted("replayed", "there"), alone):
        there = [job["parts"][name]["there_s"] for name in ("point_to_point", "all_to_all")]
        assert there == pytest.approx([10.5, 0.66], rel=0.1)
        assert job["predicted_run_s_ci_low"] < sum(there) < job["predicted_run_s_ci_high"] - info()["run_s"]
        assert sum(part["predicted_s"] for part in job["parts"].values()) == pytest.approx(job["predicted_run_s"],
                                                                                           rel=0.01)
    more = predicted("here", "there", "--compute-ratio", 3)["predicted_run_s"] - predicted("here",
                                                                                           "there")["predicted_run_s"]
    assert 2 * info()["computing_s"] * 0.5 < more <= 2 * same["predicted_run_s"]
    text = a2av("compare", "here", "there", "--application", "t.a2av").stdout
    assert re.match(r"The whole run of t.a2av is predicted to take [\d.]+ s on there", text)
    assert "the same computing speed" in text


def test_no_figure_for_the_whole_run_where_it_cannot_be_told():
    released = PATTERNS / "lammps-2.a2av"
    replay(2, released, *QUICK, "-o", "old")
    job = predicted("old", "old", trace=released)
    assert job["predicted_spent_s"] == pytest.approx(info(released)["spent_s"]) and info(released)["rest"] is None
    assert job["predicted_run_s"] is job["predicted_run_s_ci_low"] is job["predicted_run_s_ci_high"] is None
    assert "cannot tell what else the job sent" in job["prediction"][-1]

    capture(2, REST, "halos", 5)
    replay(2, "t.a2av", *QUICK, "--no-rest", "-o", "bare")
    assert "has not played it" in predicted("bare", "bare")["prediction"][-1]
    assert "is not of the calls of" in a2av("compare", "old", "old", "--application", "t.a2av", status=1).stderr
    capture(2, REST, "halos", 6, flags=["--calls", "1.."], output="part.a2av")
    replay(2, "part.a2av", *QUICK, "-o", "part")
    assert "left calls out" in predicted("part", "part", trace="part.a2av")["prediction"][-1]


def test_the_messages_are_patterns_for_every_command():
    capture(4, REST, "halos", 10)
    halo = 10 * (64 << 10)
    assert info()["total_bytes"] == 10 * 4 * 4096
    a2av("derive", "t.a2av", "--traffic", "point-to-point", "-o", "halos.a2av")
    assert [(each["weight"], each["messages"], each["bytes"]) for each in info("halos.a2av")["patterns"]] == [
        (10, 4, 4 << 16)]
    assert "640 KiB" in a2av("heatmap", "t.a2av", "--traffic", "point-to-point").stdout
    a2av("derive", "t.a2av", "--ranks", 8, "--scale-bytes", 2, "-o", "wide.a2av")
    assert sum(size for _, size in pairs_of("wide.a2av").values()) == 2 * 4 * halo

    placed = json.loads(a2av("place", "t.a2av", "--ranks-per-node", 2, "--json").stdout)
    nodes = placed["node_of_rank"]
    assert nodes[0] == nodes[2] != nodes[1] == nodes[3]
    packed, chosen = (next(row for row in placed["policies"] if row["policy"] == name)
                      for name in ("packed", "optimised"))
    assert chosen["off_node_bytes"] > packed["off_node_bytes"] == 0
    assert chosen["with_rest"]["off_node_bytes"] < packed["with_rest"]["off_node_bytes"] / 10

    capture(2, REST, "fan_out", 50, output="plain.a2av")
    a2av("suite", "create", "-o", "kit", "halos=t.a2av", "plain=plain.a2av")
    assert pairs_of("kit/halos.a2av") == pairs_of() and info("kit/halos.a2av")["computing_s"] is None
    result = replay(2, "kit/plain.a2av", *QUICK, "-o", "r")
    assert any("made no all-to-all calls" in warning for warning in said(result, "warning"))
    assert "has not played it" in predicted("r", "r", trace="plain.a2av")["prediction"][-1]
    a2av("report", "plain.a2av", "r")
