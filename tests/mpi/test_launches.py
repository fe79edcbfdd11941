"""`a2av replay` and `a2av calibrate`, which start their own launches."""
import json
import os
import shutil
from pathlib import Path

import pytest
from harness import (A2AV, APPS, MPIEXEC, NETLAB, REPLAY, a2av, capture, info, is_open_mpi, json_file, mpirun,
                     need_namespaces, run, said, trace_from, with_few_samples)


def replay(*flags, launcher=None, **options):
    return a2av("replay", "t.a2av", "-o", "r", "--samples", 3, *flags, "--", *(launcher or mpirun(2)), **options)


def launches():
    return {path.parent.name: path.read_text() for path in Path("r").glob("*/run.json")}


def test_a_capture_is_replayed_in_order_and_ends_in_a_few_lines():
    capture(2, APPS / "mishaps", "calls", 5)
    lines = replay("--launches", 3).stdout.splitlines()
    assert sorted(launches()) == ["1", "2", "3"] and json_file("r/3/run.json")["mode"] == "trace"
    assert len(lines) <= 10 and lines[2].startswith("Typical total: ")
    assert "times as long as the application" in lines[-4] and lines[-2].startswith("The whole run is predicted")
    about = info("r")
    totals = [launch["total_s"] for launch in about["launches"]]
    assert about["ci_low_s"] < sorted(totals)[1] < about["ci_high_s"]
    assert len(json.loads(a2av("trend", ".", "--json").stdout)["trends"][0]["results"]) == 1


def test_it_goes_on_only_with_the_same_terms():
    trace_from("0,64\n64,0\n")
    replay("--launches", 1)
    first = launches()
    for flags, options, cause in [(["--buffers", "cold"], {}, "other terms (flags"),
                                  ([], {"launcher": ["env", *mpirun(2)]}, "other terms (launch line"),
                                  ([], {"env": {"MALLOC_TOP_PAD_": 1}}, "MALLOC_TOP_PAD_ was unset")]:
        assert cause in said(replay("--launches", 2, *flags, status=1, **options), "error")[0] and launches() == first
    assert "has 1 launch already" in replay("--launches", 2).stderr and launches()["1"] == first["1"]
    both = launches()
    replay("--force", launcher=["false"], status=1)
    assert "as they were" in replay("--force", "--max-time", "1ms", status=4).stderr and launches() == both
    replay("--force", "--launches", 1, "--buffers", "cold")
    assert sorted(os.listdir("r")) == ["1", "launches.txt"] and launches() != first


def test_a_mistake_costs_no_launch_and_leaves_nothing():
    trace_from("0,64\n64,0\n")
    assert "--exchange" in replay("--exchange", "none", launcher=["touch", "launched"], status=2).stderr
    assert sorted(os.listdir()) == ["input.csv", "t.a2av"]


@pytest.mark.parametrize("trace, launcher", [
    ("t.a2av", ["false"]), ("t.a2av", ["no-such-launcher"]), ("t.a2av", mpirun(3)), ("gone.a2av", mpirun(2)),
    ("t.a2av", ["sh", "-c", 'mkdir once && exec "$@"', "-", *mpirun(2)])])
def test_a_night_whose_replay_failed_fails_the_gate_until_it_is_made_up_for(trace, launcher):
    def night(name, trace, launcher, status):
        a2av("replay", trace, "-o", f"nights/{name}", "--samples", 3, "--launches", 2, "--", *launcher, status=status)

    trace_from("0,64\n64,0\n")
    night("a", "t.a2av", mpirun(2), 0)
    a2av("trend", "nights")
    night("b", trace, launcher, 1)
    assert "nights/b did not finish" in a2av("trend", "nights", status=4).stderr
    shutil.rmtree("once", ignore_errors=True)
    night("b", "t.a2av", launcher if launcher[0] == "sh" else mpirun(2), 0)
    assert not a2av("trend", "nights").stderr


@pytest.mark.parametrize("command", [
    ["replay", "t.a2av", "-o", "r", "--launches", 2],
    ["suite", "run", "kit", "-o", "r", "--ranks", 2, "--launches", 1],
    ["tune", "t.a2av", "-o", "r", "--max-time", "4min"],
    ["calibrate", "-o", "r"]], ids=lambda command: command[0])
def test_a_launch_that_fails_once_is_made_again(command):
    a2av("suite", "create", "-o", "kit", trace_from("0,64\n64,0\n"))
    Path("moody").write_text(f"""#!/bin/sh
        echo >>launched
        case $(wc -l <launched) in 1 | 3) exit 9 ;; esac
        exec {with_few_samples(MPIEXEC)} -np 2 "$@"
    """)
    Path("moody").chmod(0o755)
    result = a2av(*command, "--", "./moody")
    assert len(Path("launched").read_text()) >= 4 and "status 9" not in result.stdout + result.stderr


def test_a_night_whose_suite_failed_fails_the_gate():
    a2av("replay", trace_from("0,64\n64,0\n"), "-o", "nights/a", "--samples", 3, "--launches", 1, "--", *mpirun(2))
    a2av("suite", "run", "-o", "nights/b", "--ranks", 2, "--", "false", status=1)
    assert "nights/b did not finish" in a2av("trend", "nights", status=4).stderr


def test_a_simulation_does_not_go_among_launches():
    trace_from("0,64\n64,0\n")
    replay("--launches", 2)
    before = launches()
    for flags in (["-o", "r"], ["-o", "r/1"], ["-o", "r/3"], ["-o", "r", "--ranks", "2,4"]):
        refused = a2av("simulate", "t.a2av", "--ranks-per-node", 1, "--force", *flags, status=1)
        assert "choose another folder" in refused.stderr and launches() == before and not Path("r/run.json").exists()


@pytest.mark.timed
def test_a_launch_without_time_for_the_job_is_incomplete():
    capture(2, APPS / "hazards", "halos", 4_000_000)
    result = run(*mpirun(2), REPLAY, "t.a2av", "--max-time", "1ns", "-o", "r", status=None)
    assert any("the whole job is not timed" in warning for warning in said(result, "warning"))
    assert not json_file("r/run.json")["complete"]


@pytest.mark.timed
def test_two_hosts_give_their_links_rate():
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")
    result = run(NETLAB, 2, 400, 1, A2AV, "calibrate", "-o", "p.yaml", "--max-time", "30s", "--json", "--", MPIEXEC,
                 "-np", 2)
    found = json.loads(result.stdout)
    rate = found["parameters"]["link_rate"]
    assert 25e6 < rate < 55e6 and "on_node_rate" in found["undetermined"] and os.listdir() == ["p.yaml"]
