"""Kits, and the score of the reference results and of copies with a mistake in them."""
import json
import math
import shutil
from pathlib import Path

import pytest
from edits import edit_json, scale_result, scale_table
from harness import PATTERNS, ROOT, a2av, calls_of, info, json_file, said

FAST, SLOW = (ROOT / f"results/suite-emulated-{mbit}mbit" for mbit in (1000, 500))


def score(*arguments, status=0):
    return json.loads(a2av("suite", "score", *arguments, "--json", status=status).stdout)["scores"][0]


def test_the_score_is_the_weighted_geometric_mean():
    def log_time(folder):
        totals = [sum(total["total_s"] for total in json_file(path)["totals"]) for path in folder.glob("*/run.json")]
        return sum(map(math.log, totals)) / len(totals)

    members = json_file(PATTERNS / "suite.json")["members"]
    logs = [each["weight"] * (log_time(FAST / each["name"] / "2") - log_time(SLOW / each["name"] / "2"))
            for each in members]
    found = score(FAST, SLOW, "--suite", PATTERNS, "--fail-if-slower", "5%", status=3)
    assert found["score"] == pytest.approx(math.exp(sum(logs) / sum(each["weight"] for each in members)))
    assert found["ci_low"] < found["score"] < found["ci_high"] < 0.95
    assert (found["verdict"], found["problems"]) == ("slower", [])
    assert [each["name"] for each in found["members"]] == [each["name"] for each in members]
    assert score(SLOW, FAST, "--fail-if-slower", "5%")["verdict"] == "faster"


def test_the_weights_are_those_that_were_sent():
    shutil.copytree(FAST, "other")
    for launch in Path("other/wrf/2").iterdir():
        scale_result(launch, 0.5)
    edit_json("other/suite-run.json", lambda record: record["members"][0].update(weight=100))
    assert score(FAST, "other")["score"] == pytest.approx(2 ** (2 / 16))


def launch_says(**facts):
    return lambda: edit_json("other/wrf/2/2/run.json", lambda about: about.update(facts))


def trace_says(**facts):
    return lambda: edit_json("other/wrf/2/2/run.json", lambda about: about["trace"].update(facts))


def summary_says(old, new):
    path = Path("other/wrf/2/2/summary.csv")
    return lambda: path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("mistake, cause", [
    (lambda: shutil.rmtree("other/wrf"), "missing"),
    (lambda: edit_json("other/suite-run.json", lambda record: record["members"].pop(0)), "missing"),
    (lambda: shutil.rmtree("other/wrf/2/3"), "only 2 of 3 launches"),
    (launch_says(complete=False), "only 2 of 3 launches"),
    (lambda: shutil.copytree("other/wrf/2/1", "other/wrf/2/2", dirs_exist_ok=True), "a copy of another"),
    (lambda: shutil.copytree("other/qe/2/1", "other/wrf/2/2", dirs_exist_ok=True), "another trace"),
    (lambda: edit_json("other/suite-run.json", lambda record: record["members"][0].update(identity="1")),
     "its kit had another trace"),
    (lambda: scale_table("other/wrf/2/2/summary.csv", 1 / 20), "disagree"),
    (lambda: Path("other/wrf/2/2/samples.csv").unlink(), "lacks its samples.csv"),
    (trace_says(scale_bytes=0.25), "--scale-bytes 0.25"),
    (trace_says(source_ranks=160), "rescaled from 160 ranks"),
    (launch_says(payload_checked=False), "payload"),
    (launch_says(mode="trace"), "--mode trace"),
    (launch_says(simulation="SimGrid"), "simulated"),
    (launch_says(hosts=["one"], binding=[{"host": 0, "cpus": ""}] * 2), "ranks per node: 1 host of 2 ranks"),
    (summary_says("rewritten", "reused"), "--buffers reused"),
    (summary_says(",alltoallv,", ",sparse,"), "--exchange sparse"),
])
def test_a_side_that_ran_something_else_has_no_score(mistake, cause):
    shutil.copytree(FAST, "other")
    mistake()
    found = score(FAST, "other", status=4)
    [problem] = found["problems"]
    assert problem.startswith("other: wrf on 2 ranks: ") and cause in problem
    assert (found["score"], found["verdict"]) == (None, "invalid")
    assert [each["name"] for each in found["members"] if each["score"] is None] == ["wrf"]
    assert problem in a2av("suite", "score", FAST, "other", status=4).stdout


def test_the_kit_binds_the_baseline_too():
    a2av("suite", "create", "-o", "kit", "standard-1", "--ranks", "2,4", "--ranks-per-node", 2, "--launches", 4)
    problems = score(FAST, SLOW, "--suite", "kit", status=4)["problems"]
    for side in (FAST, SLOW):
        assert [problem for problem in problems if problem.startswith(f"{side}:")] == [
            f"{side}: every member on 2 ranks: only 3 of 4 launches",
            f"{side}: every member on 2 ranks: ran on 2 hosts of 1 rank, not with 2 ranks per node",
            f"{side}: every member on 4 ranks: missing"]


def test_a_kit_has_the_traffic_and_nothing_of_the_site():
    lammps = PATTERNS / "lammps-2.a2av"
    shutil.copy(PATTERNS / "qe-4.a2av", "a:b.a2av")
    a2av("suite", "create", "-o", "kit", f"md={lammps}:2.5", PATTERNS / "wrf-16.a2av", "qe=a:b.a2av")
    members = json_file("kit/suite.json")["members"]
    assert [(each["name"], each["weight"]) for each in members] == [("md", 2.5), ("wrf-16", 1), ("qe", 1)]
    sent = info("kit/md.a2av")
    assert members[0]["identity"] == sent["identity"] == info(lammps)["identity"]
    assert calls_of("kit/md.a2av") == calls_of(lammps) and info(lammps)["hosts"]
    assert (sent["hosts"], sent["sites"], sent["spent_s"]) == ([], [], None) and "command" not in sent["provenance"]

    shutil.copy("kit/qe.a2av", "kit/md.a2av")
    result = a2av("suite", "run", "kit", "-o", "r", "--ranks", 2, "--", "true", status=1)
    assert "is not the trace that suite.json names" in result.stderr and not Path("r").exists()


@pytest.mark.parametrize("words, status, cause", [
    (["create", "-o", "kit", "a={0}", "A={0}"], 1, "two members"),
    (["create", "-o", "kit", "../a={0}"], 1, "cannot name a member"),
    (["create", "-o", "kit", "a={0}:0"], 1, "above 0"),
    (["create", "-o", "kit", "a={0}:1,5"], 2, "not a number"),
    (["create", "-o", "kit", "a={0}", "b=absent.a2av"], 1, "absent.a2av"),
    (["run", "-o", "kit", "--", "mpirun"], 2, "--ranks is required"),
    (["run", "-o", "kit", "--ranks", "2,4", "--", "mpirun", "-np", "2"], 2, "write {ranks}"),
    (["run", "-o", "kit", "--ranks", "2", "--", "srun", "-N{{nodes}}"], 2, "needs --ranks-per-node"),
    (["run", "{0}", "-o", "kit", "--ranks", "2", "--", "mpirun"], 1, "is not a kit"),
    (["score", str(ROOT / "results/emulated-500mbit"), str(FAST)], 1, "`a2av compare` takes plain results"),
    (["frob"], 2, "create, run, score"),
])
def test_bad_input(words, status, cause):
    [error] = said(a2av("suite", *(word.format(PATTERNS / "qe-4.a2av") for word in words), status=status), "error")
    assert cause in error and not Path("kit").exists()
