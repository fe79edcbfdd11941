"""Exchanges that are written by hand, the time in all of MPI, and the timeline's exports."""
import collections
import json

import pytest
from harness import APPS, a2av, capture, info, is_open_mpi, json_file, pairs_of, table

BY_HAND = APPS / "by_hand"
AS_CALLS = ["--traffic", "point-to-point"]


def matrix(call, ranks, seed):
    hashes = {(src, dst): (seed * 7919 + call % 3 * 104_729 + src * 1299 + dst * 7907 + src * dst * 31) % 9973
              for src in range(ranks) for dst in range(ranks) if src != dst}
    return {(src, dst): 1 + 2 * each for (src, dst), each in hashes.items()
            if dst == (src + 1) % ranks or each % 3 == 0}


@pytest.mark.parametrize("ranks", [4, 7, 16])
@pytest.mark.parametrize("style", ["all_at_once", "one_by_one", "blocking_receives", "shifts", "sparse"])
def test_phases_have_the_exact_matrices_in_order(style, ranks):
    if ranks > 4 and not is_open_mpi():
        pytest.skip("MPICH's ranks take minutes for this where they share cores")
    capture(ranks, BY_HAND, style, 7, ranks)
    found = collections.defaultdict(dict)
    for row in table("messages", "t.a2av", *AS_CALLS):
        found[int(row["call"])][int(row["src"]), int(row["dst"])] = int(row["bytes"])
    assert list(found.values()) == [matrix(call, ranks, ranks) for call in range(7)]
    patterns = info("t.a2av", *AS_CALLS)["patterns"]
    assert sorted((each["weight"], *each["forms"]) for each in patterns) == [(n, "point-to-point") for n in (2, 2, 3)]


def test_several_messages_for_each_pair_make_a_phase_each():
    capture(4, BY_HAND, "in_parts", 3, 1)
    calls = table("calls", "t.a2av", *AS_CALLS)
    assert [(row["form"], int(row["bytes"])) for row in calls] == [
        ("point-to-point", sum(matrix(call, 4, 1).values())) for call in range(3) for _ in range(3)]


def test_calls_and_phases_come_together_in_their_order():
    capture(2, BY_HAND, "mixed")
    rows = table("calls", "t.a2av", "--traffic", "all")
    assert [row["form"] for row in rows] == ["point-to-point", "point-to-point", "MPI_Alltoallv"] * 10


def test_a_pipeline_forms_no_phase():
    capture(4, BY_HAND, "pipeline")
    assert {row["form"] for row in table("calls", "t.a2av", *AS_CALLS)} == {"point-to-point, no phase"}
    about = info("t.a2av", *AS_CALLS)
    assert about["total_bytes"] == 20 * 3 * 8 and about["notes"][0].startswith("100.0% of the bytes form no phase")


def test_functions_sites_and_exports_count_every_call():
    capture(4, BY_HAND, "all_at_once", 6, 1)
    messages = sum(count for count, _ in pairs_of().values())
    about = info()
    assert {each["function"] for each in about["functions"]} == {"MPI_Irecv", "MPI_Isend", "MPI_Waitall"}
    waitall = next(each for each in about["functions"] if each["function"] == "MPI_Waitall")
    assert waitall["calls"] == 6 and 0 <= waitall["wait_s"] <= waitall["spent_s"]
    in_mpi = about["rest"]["point_to_point"]["mean_s"]
    assert sum(each["mean_s"] for each in about["functions"]) == pytest.approx(in_mpi, rel=1e-3)
    assert all("all_at_once" in each["site"] for each in about["function_sites"])

    rows = table("timeline")
    assert list(rows[0]) == ["rank", "function", "enter_s", "exit_s", "peer", "bytes", "site"]
    calls = {"MPI_Isend": messages, "MPI_Irecv": messages, "MPI_Waitall": 4 * 6}
    assert collections.Counter(row["function"] for row in rows) == calls
    sent = collections.Counter()
    for row in rows:
        if row["function"] == "MPI_Isend":
            sent[int(row["rank"]), int(row["peer"])] += int(row["bytes"])
    assert sent == {pair: total for pair, (_, total) in pairs_of().items()}
    assert sum(float(row["calls"]) for row in table("waits")) == sum(calls.values())

    a2av("export", "t.a2av", "--format", "perfetto", "-o", "t.json")
    events = json_file("t.json")["traceEvents"]
    slices = [each for each in events if each["ph"] == "X"]
    assert collections.Counter(each["name"] for each in slices) == calls
    assert {(each["pid"], each["tid"]) for each in slices} == {(0, rank) for rank in range(4)}
    starts, ends = ({each["id"]: each for each in events if each["ph"] == phase} for phase in "sf")
    assert len(starts) == messages and starts.keys() == ends.keys()
    assert all(starts[flow]["ts"] < ends[flow]["ts"] for flow in starts)
    for end in [*starts.values(), *(each for each in ends.values() if "bp" in each)]:
        assert any(each["tid"] == end["tid"] and each["ts"] <= end["ts"] <= each["ts"] + each["dur"] + 1e-4
                   for each in slices)


def test_functions_are_counted_without_a_timeline():
    capture(2, BY_HAND, "shifts", 5, 1, flags=["--no-timeline"])
    about = info()
    assert [(each["function"], each["calls"], each["wait_s"]) for each in about["functions"]] == [
        ("MPI_Sendrecv", 5, None)]
    assert about["delays"] == []
    assert "has no timeline" in a2av("export", "t.a2av", "--format", "perfetto", status=1).stderr


def test_one_sided_bytes_are_counted_for_each_pair_of_world_ranks():
    capture(3, BY_HAND, "one_sided")
    assert [tuple(map(int, row.values())) for row in table("one-sided")] == [
        row for rank in range(3) for row in ((rank, 0, 1, 8), (rank, 2, 1, 100 + rank))]


def test_the_table_has_each_combination_as_it_is_simulated_alone():
    capture(4, BY_HAND, "all_at_once", 30, 1)
    line = ["simulate", "t.a2av", "--ranks-per-node", 1]
    text = a2av(*line, "--link-rate", "1Mbit/s, 10Mbit/s", "--latency", "1us,2us", "-o", "all").stdout
    assert "--link-rate changes the decision: 10Mbit/s takes" in text and "--latency does not change" in text
    a2av(*line, "--link-rate", "10Mbit/s", "--latency", "1us", "-o", "one")
    whole_run = json_file("one/run.json")["whole_run"]
    assert json_file("all/3/run.json")["whole_run"] == whole_run
    job = json.loads(a2av("compare", "t.a2av", "one", "--json").stdout)["comparisons"][0]
    assert job["predicted_run_s"] == whole_run["runs"][0]["run_s"]
    assert "--latency" in a2av(*line, "--latency", "1us,soon", status=2).stderr


@pytest.mark.parametrize("late", [0, 3])
@pytest.mark.timed
def test_a_planted_delay_is_found_behind_a_chain_of_four(late):
    if not is_open_mpi():
        pytest.skip("MPICH's waiting ranks keep the cores from the one that wakes")
    planted = float(capture(5, BY_HAND, "delayed", late, 100).stdout)
    about = info()
    worst = about["delays"][0]
    assert (worst["rank"], worst["function"], worst["lasting"]) == (late, "MPI_Send", True)
    assert worst["site"].startswith("pass_along") and worst["caused_s"] == pytest.approx(planted, rel=0.1)
    assert about["findings"][0].startswith(f"Rank {late} computes")
    probe = next(each for each in about["functions"] if each["function"] == "MPI_Probe")
    assert probe["wait_s"] == pytest.approx(probe["spent_s"], rel=0.1)
