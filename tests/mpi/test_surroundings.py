"""Capture records how a call's buffers lay and what state they had, and the replay gives them the same."""
import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import (APPS, REPLAY, ROOT, a2av, calls_of, capture, csv_file, info, json_file, mpirun, replay, run, said,
                     table, trace_from)

SURROUNDINGS = APPS / "surroundings"
ONE_PASS = ["--mode", "trace", "--samples", 1, "--sync", "barrier"]


def offsets_of(row):
    """Of one element's ints, in the order in which they are sent."""
    blocks = [map(int, block.split("@")) for block in row["blocks"].split()]
    offsets = [int(row["offset"]) + at + byte for size, at in blocks for byte in range(0, size, 4)]
    for count, stride in (map(int, loop.split("x")) for loop in row["loops"].split()):
        offsets = [offset + turn * stride for turn in range(count) for offset in offsets]
    return [offset // 4 for offset in offsets]


def sent_to_self(trace):
    return [offsets_of(row) for row in table("layouts", trace) if row["buffer"] == "send" and
            row["rank"] == row["peer"] == "0"]


def test_datatypes_and_displacements_are_recorded_and_replayed():
    lines = capture(2, SURROUNDINGS, "datatypes").stdout.splitlines()
    expected = [list(map(int, line.split()[1:])) for line in lines if line.startswith("ints")]
    assert len(expected) >= 12 and sent_to_self("t.a2av") == expected
    received = [int(row["offset"]) for row in table("layouts") if (row["rank"], row["buffer"]) == ("1", "receive")]
    assert received == [offset for ints in expected for offset in (4 * len(ints) + 12, 0)]

    result = capture(2, REPLAY, "t.a2av", *ONE_PASS, flags=["--collectives"], output="again.a2av")
    assert "every received byte" in result.stdout and "end to end" not in result.stderr
    assert sent_to_self("again.a2av")[-len(expected):] == expected
    assert calls_of("again.a2av")[-len(expected):] == calls_of()


@pytest.mark.parametrize("mode", ["patterns", "trace"])
def test_every_exchange_keeps_to_the_datatypes(mode):
    capture(2, SURROUNDINGS, "datatypes")
    exchanges = "alltoallv,ialltoallv,sparse,pairwise,neighbor,bruck,node,two-level"
    assert "every received byte" in replay(2, "t.a2av", "--mode", mode, "--exchange", exchanges, "--samples", 1).stdout


def test_a_layout_is_no_part_of_a_patterns_identity():
    capture(2, SURROUNDINGS, "datatypes")
    a2av("export", "t.a2av", "--table", "messages", "-o", "plain.csv")
    a2av("import", "plain.csv", "-o", "plain.a2av")
    assert table("layouts", "plain.a2av") == []
    for name in ("t", "plain"):
        replay(2, f"{name}.a2av", "--samples", 1, "-o", name)
    assert json_file("t/run.json")["patterns"] == json_file("plain/run.json")["patterns"]


def test_explain_sets_other_sizes_beside_contiguous_messages():
    capture(4, APPS / "forms", "family", flags=["--collectives"])
    replay(4, "t.a2av", "--explain", "--samples", 2, "-o", "r")
    by_cause = {each["cause"]: each for each in json_file("r/run.json")["explain"]["experiments"]}
    assert by_cause["imbalance"]["against"] == by_cause["datatypes"]["variant"] != 0


def test_probes_touch_nothing_that_the_call_may_not():
    capture(2, SURROUNDINGS, "guarded")
    assert info()["calls"] == 60 and any(row["alignment"] == "0" for row in table("states"))


def test_new_pages_and_alignment_are_seen_and_replayed():
    def last_states(trace):
        return {(row["rank"], row["buffer"]): row for row in table("states", trace)}

    capture(2, SURROUNDINGS, "fresh")
    states = last_states("t.a2av")
    assert {key: (row["unmapped"], row["moved"], row["alignment"]) for key, row in states.items()} == {
        ("0", "send"): ("0", "0", "24"), ("0", "receive"): ("1", "1", "0"),
        ("1", "send"): ("0", "0", "24"), ("1", "receive"): ("0", "0", "0")}
    replay(2, "t.a2av", "--mode", "trace", "--samples", 1, "-o", "r")
    state = json_file("r/run.json")["state"]
    assert "Where the buffers were" in a2av("info", "r").stdout and state["probes"] > 0
    assert state["application"]["unmapped"] > 0.1
    assert state["replay"]["unmapped"] == pytest.approx(state["application"]["unmapped"], rel=0.1)


def test_a_buffer_that_is_sent_again_unwritten_is_seen():
    def resending_ranks():
        return {row["rank"] for row in table("states") if row["resent"] == "1"}

    capture(2, SURROUNDINGS, "resent")
    assert resending_ranks() == {"0"}
    capture(2, SURROUNDINGS, "fresh", flags=["--force"])
    assert resending_ranks() == set()


def test_calls_that_resend_their_buffers_are_checked_all_the_same():
    capture(2, APPS / "long_run", 1000, "distinct", 0)
    for mode in ("trace", "patterns"):
        played = replay(2, "t.a2av", "--mode", mode, "--buffers", "recorded", "--samples", 1)
        assert "every received byte" in played.stdout


@pytest.mark.parametrize("edit", [lambda old: old["state"]["replay"].update(branch_coldness=0.5),
                                  lambda old: old.pop("staged")])
def test_a_result_with_the_sweeps_of_an_earlier_release_passes_no_gate(edit):
    capture(2, SURROUNDINGS, "fresh")
    replay(2, "t.a2av", "--mode", "trace", "--samples", 1, "-o", "new")
    shutil.copytree("new", "old")
    assert json.loads(a2av("compare", "old", "new", "--json").stdout)["comparisons"][0]["like_for_like"]
    old = json_file("old/run.json")
    edit(old)
    Path("old/run.json").write_text(json.dumps(old))
    assert "earlier release" in a2av("compare", "old", "new", "--fail-if-slower", "300%", status=4).stderr


@pytest.mark.parametrize("mode", ["patterns", "trace"])
def test_the_room_between_far_slots_takes_no_memory(mode):
    def peak_kib(trace):
        peak = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        return int(run(sys.executable, "-c", peak, *mpirun(2), REPLAY, trace, "--mode", mode, "--no-rest", "--samples",
                       2,
                       "--buffers", "rewritten").stdout)

    capture(2, SURROUNDINGS, "far_apart")
    assert peak_kib("t.a2av") < peak_kib(trace_from("6144,6144\n6144,6144\n", output="packed.a2av")) + (32 << 10)


@pytest.mark.timed
def test_the_work_before_a_wait_is_replayed():
    capture(2, SURROUNDINGS, "computing")
    for arrival, has_work in (("recorded", True), ("together", False)):
        a2av("capture", "-o", f"{arrival}.a2av", "--", *mpirun(2), REPLAY, "t.a2av", "--mode", "trace", "--no-rest",
             "--samples", 3, "--arrival", arrival, "-o", arrival)
        # Two groups of calls, each three times and with 0.1 s of work, which is no time of theirs.
        assert (info(f"{arrival}.a2av")["in_flight_s"] > 0.6) == has_work
        assert all(float(row["median_s"]) < 0.09 for row in csv_file(f"{arrival}/summary.csv"))


@pytest.mark.timed
def test_waiting_in_the_counts_exchange_is_called_waiting():
    capture(2, APPS / "mishaps", "late_for_alltoall", 300)
    (other,) = info()["other_collectives"]
    assert other["wait_s"] == pytest.approx(other["time_s"], rel=0.1) and other["time_s"] > 0.25
    text = a2av("info", "t.a2av").stdout
    assert "is waiting for the last" in text and "really in" not in text


def test_a_replay_beside_its_application_gives_agreement_and_no_verdict():
    capture(2, APPS / "mishaps", "late", 1)
    assert "as long as the application" in replay(2, "t.a2av", "--mode", "trace", "--samples", 2, "-o", "r").stdout
    ratio = json.loads(a2av("compare", "t.a2av", "r", "--json").stdout)["comparisons"][0]["ratio"]
    for sides in (("t.a2av", "r"), ("r", "t.a2av")):
        text = a2av("compare", *sides).stdout
        shown = re.search(r"takes ([\d.]+) times as long", text.split("calls alone\n\n")[-1].splitlines()[0])[1]
        assert float(shown) == pytest.approx(ratio, rel=0.0051) and "They agree" not in text
        assert "erdict" not in text


def test_a_trace_without_states_says_so():
    result = replay(4, ROOT / "tests/formats/v1/trace.a2av", "--mode", "trace", "--samples", 1)
    assert any("does not say where its buffers were" in warning for warning in said(result, "warning"))
