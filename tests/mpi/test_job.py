"""Capture keeps the order of all calls, and the replay plays the whole job from it."""
import json
import re
from pathlib import Path

import pytest
from edits import copy_result, edit_json
from harness import (APPS, MPIEXEC, NETLAB, REPLAY, A2AV, a2av, capture, info, is_open_mpi, json_file, mpirun,
                     need_namespaces, pairs_of, replay, run, said, table)

JOBS = APPS / "jobs"
ONCE = ["--mode", "trace", "--samples", 1, "--sync", "barrier", "--max-time", "280s"]
# Capture's own preload stays in front.
EAGER = {"nothing": ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {APPS}/libunbuffered.so" exec "$@"', "-"],
         "everything": ["env", *(f"OMPI_MCA_btl_{transport}_{limit}=200000" for transport in ("vader", "self")
                                 for limit in ("eager_limit", "max_send_size"))]}


def predicted(*arguments):
    return json.loads(a2av("compare", *arguments, "--json").stdout)["comparisons"][0]


def messages_of_a_pass(ranks, eager):
    """What a replay sends more if it plays the job twice."""
    for passes in (1, 2):
        capture(ranks, *EAGER[eager], REPLAY, "t.a2av", *ONCE[:3], passes, *ONCE[4:], "-o", "r", "--force",
                flags=["--force", "--collectives", "--no-timeline"], output=f"{passes}.a2av")
        assert json_file("r/run.json")["whole_run"]["share_of_run"] == 1, json_file("r/run.json")["whole_run"]
    once, twice = pairs_of("1.a2av"), pairs_of("2.a2av")
    more = {pair: tuple(b - a for a, b in zip(once[pair], twice[pair])) for pair in twice}
    return {pair: sums for pair, sums in more.items() if sums != (0, 0)}


@pytest.mark.parametrize("ranks, programs, eager", [
    (2, 50, "nothing"), (2, 50, "everything"), (3, 65, "nothing"), (5, 20, "everything"), (8, 15, "nothing")])
def test_generated_programs_are_played_with_their_messages_under_any_eager_limit(ranks, programs, eager):
    """200 programs. One on 8 ranks costs as much as eight on 2."""
    if ranks > 2 and not is_open_mpi():
        pytest.skip("MPICH's ranks take minutes for this where they share cores")
    seed = 7000 * ranks + programs * list(EAGER).index(eager)
    capture(ranks, APPS / "generated", seed, programs, flags=["--collectives"])
    assert messages_of_a_pass(ranks, eager) == pairs_of()


@pytest.mark.parametrize("ranks, program", [(2, [JOBS, "head_to_head", 50]), (4, [JOBS, "wildcards"]),
                                            (4, [APPS / "rest", "sends"])])
def test_buffered_sends_wildcards_and_every_kind_of_send_are_played(ranks, program):
    capture(ranks, *program)
    assert messages_of_a_pass(ranks, "nothing") == pairs_of()


def test_every_collective_is_played():
    def collectives(trace):
        return {(row["function"], row["members"]) for row in table("rest", trace) if row["members"]}

    capture(4, APPS / "rest", "collectives")
    capture(4, REPLAY, "t.a2av", *ONCE, "-o", "r", output="again.a2av")
    assert collectives("again.a2av") >= collectives("t.a2av") and json_file("r/run.json")["whole_run"]["runs"]


def test_a_long_run_keeps_excerpts_in_a_bounded_log():
    capture(2, JOBS, "head_to_head", 1_500_000, flags=["--log-dir", "logs"])
    assert pairs_of() == {(0, 1): (1_500_000, 150_000_000), (1, 0): (1_500_000, 150_000_000)}
    assert max(log.stat().st_size for log in Path("logs").iterdir()) < 5 << 20
    timeline = info()["timeline"]
    assert timeline["share_of_run"] < 1 and 100_000 < timeline["calls"] < 1_000_000
    text = run(*mpirun(2), *EAGER["nothing"], REPLAY, "t.a2av", *ONCE, "-o", "r").stdout
    assert "It is estimated from" in text and "Payload checked" in text


@pytest.mark.parametrize("program, flags, cause", [
    ([JOBS, "threads"], [], "threads of one rank were inside MPI at once"),
    ([JOBS, "turns", 2], ["--no-timeline"], "Capture the job again")])
def test_without_an_order_there_is_no_figure(program, flags, cause):
    capture(2, *program, flags=flags)
    replay(2, "t.a2av", *ONCE, "-o", "r")
    job = predicted("t.a2av", "r")
    assert info()["timeline"] is job["predicted_run_s"] is None and cause in job["prediction"][-1]


def test_a_log_with_no_room_for_its_timeline_is_still_complete():
    capture(2, JOBS, "head_to_head", 20_000, flags=["--max-log-size", "64KiB"])
    assert info()["complete"] and info()["timeline"] is None and pairs_of()[0, 1] == (20_000, 2_000_000)


def test_each_exchange_and_placement_plays_the_job():
    capture(4, APPS / "rest", "halos", 5)
    text = replay(4, "t.a2av", *ONCE, "--exchange", "alltoallv,sparse", "--placement", "launched,random", "-o",
                  "r").stdout
    runs = json_file("r/run.json")["whole_run"]["runs"]
    assert sorted((each["exchange"], each["placement"]) for each in runs) == [
        (exchange, placement) for exchange in ("alltoallv", "sparse") for placement in ("launched", "random")]
    assert re.search(r"sparse +random", text.split("The whole run is")[1])


def test_one_figure_in_the_replay_in_info_and_in_compare():
    capture(2, APPS / "rest", "halos", 20)
    closing = a2av("replay", "t.a2av", "-o", "there", "--launches", 3, "--samples", 1, "--", *mpirun(2)).stdout
    figure = r"take (\S+ \S+) (?:here|on there) (\(range: [^)]*\))"
    shown = {re.search(figure, text).groups() for text in (
        closing.splitlines()[-2], a2av("info", "there").stdout.split("The whole run")[1],
        a2av("compare", "t.a2av", "there").stdout)}
    assert len(shown) == 1
    job = predicted("t.a2av", "there")
    assert predicted("there", "there", "--application", "t.a2av")["predicted_run_s"] == job["predicted_run_s"]
    a2av("report", "t.a2av", "there", "-o", "page.html")
    assert shown.pop()[1] in Path("page.html").read_text()


def test_the_error_at_home_widens_the_range():
    capture(2, APPS / "rest", "halos", 20)
    replay(2, "t.a2av", *ONCE, "-o", "r")
    measured = info()["run_s"]
    for name, seconds in (("exact", measured), ("off", measured + 3), ("there", measured + 10)):
        copy_result("r", name)
        edit_json(f"{name}/run.json", lambda about, seconds=seconds: about["whole_run"]["runs"][0].update(
            run_s=seconds, ci_low_s=seconds, ci_high_s=seconds))
    exact, off = (predicted(here, "there", "--application", "t.a2av") for here in ("exact", "off"))
    assert exact["predicted_run_s"] == pytest.approx(measured + 10) == off["predicted_run_s"]
    assert exact["predicted_run_s_ci_high"] == pytest.approx(1.05 * (measured + 10))
    assert off["predicted_run_s_ci_high"] > measured + 13
    assert sum(part["predicted_s"] for part in exact["parts"].values()) == pytest.approx(measured + 10)
    assert "Name the replay on that platform first" in predicted("there", "exact", "--application",
                                                                 "t.a2av")["prediction"][-1]


@pytest.mark.timed
def test_polling_is_waiting_and_computing_scales():
    capture(2, JOBS, "polling", 500)
    assert info()["timeline"]["calls"] < 2000
    for ratio, least, most in ((0.01, 0.005, 0.3), (2, 1, float("inf"))):
        replay(2, "t.a2av", *ONCE, "--compute-ratio", ratio, "-o", "r", "--force")
        job = predicted("t.a2av", "r")
        assert least <= job["predicted_run_s"] < most and job["compute_ratio"] == ratio


@pytest.mark.timed
def test_work_between_polls_is_computing():
    capture(2, JOBS, "working_polls", 20_000)
    runs = []
    for ratio in (1, 3):
        a2av("simulate", "t.a2av", "--compute-ratio", ratio, "-o", "r", "--force")
        runs.append(predicted("t.a2av", "r")["predicted_run_s"] / info()["run_s"])
    assert runs[0] == pytest.approx(1, rel=0.2) and runs[1] > 1.2 * runs[0]


@pytest.mark.timed
def test_ranks_that_take_turns_add_up_on_a_link():
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")
    capture(2, JOBS, "turns", 10)
    result = run(NETLAB, 2, 200, 1, A2AV, "replay", "t.a2av", "-o", "r", "--launches", 1, "--samples", 1, "--", MPIEXEC,
                 "-np", 2)
    assert predicted("t.a2av", "r")["predicted_run_s"] > 0.9 * 10 * 8 * 2**20 / 200e6 and not said(result, "error")


def test_explain_plays_the_job_under_each_exchange():
    capture(2, APPS / "rest", "halos", 5)
    replay(2, "t.a2av", "--explain", "--samples", 1, "--sync", "barrier", "--max-time", "280s", "-o", "r")
    assert {"alltoallv", "sparse"} <= {each["exchange"] for each in json_file("r/run.json")["whole_run"]["runs"]}
