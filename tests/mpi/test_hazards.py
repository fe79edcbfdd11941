"""Correct programs that a tool easily crashes, miscounts or misreads."""
import json
import os
import shutil
from pathlib import Path

import pytest
from edits import copy_result
from harness import (APPS, a2av, calls_of, capture, csv_file, info, is_open_mpi, json_file, mpirun, pairs_of, replay,
                     run, said, table, with_exchange)

HAZARDS = APPS / "hazards"
QUICK = ["--samples", 2, "--sync", "barrier"]
CLASSES = ["all_to_all_s", "point_to_point_s", "collectives_s", "one_sided_s", "io_s"]


def runs(trace="t.a2av"):
    """Each rank's. No moment may count twice, which would leave a sum that is too large."""
    rows = [{name: float(value) for name, value in row.items()} for row in table("run", trace)]
    for row in rows:
        assert row["computing_s"] + sum(row[name] for name in CLASSES) == pytest.approx(row["run_s"], rel=0.01)
    return rows


def predicted(here, there, *flags):
    compared = a2av("compare", here, there, "--application", "t.a2av", "--json", *flags)
    return json.loads(compared.stdout)["comparisons"][0]


@pytest.mark.parametrize("freed", ["type", "comm"])
def test_a_handle_is_freed_during_a_send(freed):
    capture(2, HAZARDS, "freed_in_send", freed)
    assert pairs_of() == {(0, 1): (1, 400)} and info()["complete"]


def test_a_datatype_is_freed_during_a_call():
    if not is_open_mpi():
        pytest.skip("MPICH's own MPI_Alltoallv holds no reference to it")
    capture(2, HAZARDS, "freed_in_alltoallv")
    assert calls_of() == [("MPI_Alltoallv", [0, 1], {(a, b): 400 for a in range(2) for b in range(2)})] * 10


@pytest.mark.parametrize("size", [8, 60_000])
def test_a_send_is_started_again_under_another_handle(size):
    capture(2, HAZARDS, "restarted_send", size)
    assert pairs_of() == {(0, 1): (1000, 1000 * size)}


@pytest.mark.parametrize("way", ["waiting", "polling"])
@pytest.mark.parametrize("scenario", ["hidden_alltoall", "listener"])
def test_computing_is_not_taken_for_mpi(scenario, way):
    capture(2, HAZARDS, scenario, way)
    assert all(row["computing_s"] >= 0.5 for row in runs())
    about = info()
    assert about["spent_s"] <= about["run_s"] - 0.5
    replay(2, "t.a2av", "--mode", "trace", *QUICK, "-o", "r")
    assert predicted("r", "r", "--compute-ratio", 2)["predicted_run_s"] >= about["run_s"] + 0.5
    if scenario == "hidden_alltoall":
        assert about["in_flight_s"] >= 0.5 and json_file("r/run.json")["time_of_calls"] == "inside MPI"


@pytest.mark.timed
def test_a_replay_does_not_count_the_pause_before_a_wait():
    capture(2, HAZARDS, "hidden_alltoall")
    replay(2, "t.a2av", "--mode", "trace", "--samples", 3, "-o", "r")
    assert json_file("r/run.json")["totals"][0]["total_s"] < 0.25


@pytest.mark.parametrize("place", ["finalize", "free"])
def test_calls_in_a_callback_belong_to_the_run(place):
    capture(2, HAZARDS, "flush_in_callback", place)
    assert pairs_of() == {(0, 1): (1, 1000)}
    assert runs()[0]["computing_s"] >= 0.3


@pytest.mark.timed
def test_many_open_calls_take_no_quadratic_time():
    """It would take minutes."""
    capture(2, HAZARDS, "many_open", 300_000 if is_open_mpi() else 3000, timeout=60)
    assert info()["rest"]["collectives"]["calls"] == (300_000 if is_open_mpi() else 3000)


def test_of_a_spawned_job_the_workers_are_written_and_the_logs_stay():
    if not is_open_mpi():
        pytest.skip("Debian's MPICH cannot spawn over UCX")
    result = a2av("capture", "-o", "t.a2av", "--", *mpirun(3)[:-1], 1, HAZARDS, "spawned")
    assert pairs_of() == {(0, 1): (20, 16000), (1, 0): (20, 16000)}
    assert any("2 launches" in warning for warning in said(result, "warning"))
    assert len(os.listdir("t.a2av.logs")) == 3


def test_a_launch_with_only_sends_is_not_lost_beside_one_with_calls():
    line = " ".join(map(str, mpirun(2)))
    result = a2av("capture", "-o", "t.a2av", "--", "sh", "-c",
                  f"{line} {HAZARDS} restarted_send 8; {line} {HAZARDS} halos 1")
    assert info()["calls"] == 10 and any("2 launches" in warning for warning in said(result, "warning"))
    a2av("import", "t.a2av.logs", "--job", 1, "-o", "first.a2av")
    assert pairs_of("first.a2av") == {(0, 1): (1000, 8000)}


@pytest.mark.timed
@pytest.mark.parametrize("scenario, account", [("file_calls", "io_s"), ("late_for_management", "collectives_s")])
def test_a_call_without_traffic_counts_as_its_class(scenario, account):
    capture(2, HAZARDS, scenario)
    assert not table("rest")
    assert runs()[1][account] > 0.2 and runs()[0]["computing_s"] >= 0.3
    assert scenario != "file_calls" or runs()[1]["collectives_s"] == 0


@pytest.mark.parametrize("ranks, threads", [(2, []), (2, ["threads"]), (3, ["threads"]), (4, [])])
def test_generated_programs_have_exact_pairs_and_classes_that_add_up(ranks, threads):
    """200 programs, 10 to a launch."""
    for launch in range(5):
        capture(ranks, APPS / "generated", 1000 * ranks + 500 * len(threads) + 10 * launch, 10, *threads,
                flags=["--force"])
        expected = {}
        for rank, row in enumerate(runs()):
            computing, *lines = Path(f"ledger-{rank}").read_text().splitlines()
            assert row["computing_s"] >= float(computing) - 0.01 * row["run_s"]
            for to, messages, size in (map(int, line.split()) for line in lines):
                expected[rank, to] = (messages, size)
        assert pairs_of() == expected and info()["complete"]


def test_capture_keeps_out_of_the_applications_heap():
    """A block of ours there would change which pages `malloc` gives back, and so how long the job takes."""
    assert int(capture(2, HAZARDS, "heap").stdout) < 16_384
    assert len(info()["function_sites"]) > 1 and info()["calls"] == 612


def test_ranks_that_shared_a_core_give_no_shares_and_no_advice():
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0)), HAZARDS, "halos", 1000]
    result = capture(2, *one_core, env={"A2AV_ALLOW_SHARED_CORES": ""})
    assert any("shared cores" in warning for warning in said(result, "warning"))
    about = info()
    assert about["shared_cores"] and about["share_of_run"] is about["computing_s"] is None
    text = a2av("info", "t.a2av").stdout
    assert "shared cores" in text and "Late ranks" not in text and "predicted" not in text
    a2av("report", "t.a2av", "-o", "page.html")
    assert "shared cores" in Path("page.html").read_text()
    replay(2, "t.a2av", "--mode", "trace", *QUICK, "-o", "r")
    assert json_file("r/run.json")["totals"][0]["arrival"] == "together"
    assert predicted("r", "r")["predicted_run_s"] is predicted("r", "r")["predicted_spent_s"] is None
    assert "shared cores" in a2av("calibrate", "t.a2av", "-o", "platform", status=1).stderr
    capture(2, *one_core, flags=["--force", "--allow-shared-cores"], env={"A2AV_ALLOW_SHARED_CORES": ""})
    assert info()["computing_s"] > 0


@pytest.mark.timed
@pytest.mark.parametrize("reads, has_figure", [(0, True), (500, False)])
def test_one_sided_calls_withhold_the_figure_where_they_could_matter(reads, has_figure):
    capture(2, HAZARDS, "one_sided", reads)
    a2av("simulate", "t.a2av", "-o", "here")
    a2av("simulate", "t.a2av", "--ranks-per-node", 1, "-o", "there")
    job = predicted("here", "there")
    assert (job["predicted_run_s"] is not None) == has_figure
    assert has_figure or "one-sided calls are not replayed" in job["prediction"][-1]


def test_captures_with_equal_calls_and_other_halos_are_two_traces():
    for size in (1000, 4_000_000):
        capture(2, HAZARDS, "halos", size, output=f"{size}.a2av")
        replay(2, f"{size}.a2av", *QUICK, "--no-rest", "-o", f"r{size}")
    assert info("1000.a2av")["identity"] == info("4000000.a2av")["identity"]
    for sides in (["r1000", "r4000000"], ["1000.a2av", "4000000.a2av"]):
        assert "not like for like" in a2av("compare", *sides, "--fail-if-slower", "5%", status=4).stdout
    assert "is not of the calls of" in a2av("compare", "r1000", "r1000", "--application", "4000000.a2av",
                                            status=1).stderr
    flags = [*QUICK, "-o", "folder", "--launches"]
    a2av("replay", "1000.a2av", *flags, 1, "--", *mpirun(2))
    assert "other traffic" in a2av("replay", "4000000.a2av", *flags, 2, "--", *mpirun(2), status=1).stderr
    shutil.copytree("r1000", "mixed/1")
    shutil.copytree("r4000000", "mixed/2")
    assert "not launches of the same trace" in a2av("info", "mixed", status=1).stderr


@pytest.mark.parametrize("exchange", ["sparse", "pairwise"])
def test_the_exchange_library_holds_on_to_a_datatype(exchange):
    run(*mpirun(2), *with_exchange(exchange), HAZARDS, "freed_in_alltoallv")


def test_swapped_sides_give_no_figure():
    capture(2, HAZARDS, "halos", 1000)
    replay(2, "t.a2av", *QUICK, "-o", "here")
    copy_result("here", "there", mpi={**json_file("here/run.json")["mpi"], "library": "Another MPI 1.0"})
    assert predicted("here", "there")["predicted_run_s"] is not None
    job = predicted("there", "here")
    assert job["predicted_run_s"] is None and "Name the replay on that platform first" in job["prediction"][-1]


def test_a_job_of_halos_is_not_spread_out_on_default_parameters_in_silence():
    capture(4, APPS / "rest", "sends")
    result = a2av("simulate", "t.a2av", "--explain", "--ranks-per-node", 2, "-o", "r")
    assert any("the parameters are the defaults" in warning for warning in said(result, "warning"))
    assert all(row["verdict"] != "saves" for row in csv_file("r/explain.csv") if row["cause"] == "nodes")
