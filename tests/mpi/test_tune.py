"""From a capture to settings, and from settings to a run."""
import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest
from harness import (A2AV, APPS, EXCHANGE_LIBRARY, MPIEXEC, NETLAB, PATTERNS, RECORDED_LAUNCH, REPLAY, a2av, capture,
                     csv_file, info, is_open_mpi, json_file, mpirun, need_namespaces, replay, run, said, trace_from,
                     with_few_samples)
from mpi.test_exchange_preload import MEANS

SPARSE = f"export A2AV_EXCHANGE=sparse\nexport LD_PRELOAD=${{LD_PRELOAD:+$LD_PRELOAD:}}{EXCHANGE_LIBRARY}\n"


def settings(text):
    Path("settings").write_text(text)
    return "settings"


def tune(trace, *launcher, limit, before=(), status=0):
    result = run(*before, A2AV, "tune", trace, "-o", "settings", "--max-time", limit, "--json", "--", *launcher,
                 status=status)
    return json.loads(result.stdout)


def test_page_faults_are_tuned_away_and_the_gain_is_confirmed(tmp_path_factory):
    # Its threshold is set, so the allocator never raises it by itself.
    env = {"MALLOC_MMAP_THRESHOLD_": 65536}
    capture(2, APPS / "nest", 10, env=env)
    assert "a2av tune t.a2av" in a2av("info", "t.a2av").stdout

    recorded = [sys.executable, RECORDED_LAUNCH, tmp_path_factory.mktemp("first") / "r"]
    tuned = tune("t.a2av", *recorded, " ".join(map(str, mpirun(2))), limit="4min")
    assert sorted(tuned["settings"]) == ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], json.dumps(tuned)
    assert [tuned[name] for name in ("ci_low", "predicted_ratio", "ci_high")] == pytest.approx([0.25] * 3)
    assert tuned["predicted_ratio"] < tuned["predicted_run_ratio"] < 1
    assert "# Cost: " in Path("settings").read_text() and sorted(os.listdir()) == ["settings", "t.a2av"]
    a2av("report", "t.a2av", "settings")
    for part in (f"take {tuned['predicted_ratio']:.2f} times", "export MALLOC_TRIM", "a2av run settings --confirm"):
        assert part in Path("report.html").read_text()
    result = a2av("run", "settings", "--confirm", 6, "--json", "--", *mpirun(2), APPS / "nest", 10, env=env)
    confirmed = json.loads(result.stdout)
    assert 0 < confirmed["transfer_ratio_ci_low"] <= confirmed["transfer_ratio"] <= confirmed["transfer_ratio_ci_high"]
    assert result.stderr.count("mean field") == 12 and not said(result, "warning")

    # The gain is in the page faults, for the application and for the replay that stands in for it.
    a2av("run", "settings", "--", A2AV, "capture", "-o", "tuned.a2av", "--", *mpirun(2), APPS / "nest", 10, env=env)
    assert info("tuned.a2av")["page_faults"] < info()["page_faults"] / 4
    for name, flags in (("as_is", []), ("kept", ["--pages", "mapped"])):
        capture(2, REPLAY, "t.a2av", "--mode", "trace", "--samples", 2, *flags, "-o", name, output=f"{name}.a2av")
    assert info("kept.a2av")["page_faults"] < info("as_is.a2av")["page_faults"] / 4


@pytest.mark.timed
def test_candidates_that_crash_or_hang_are_left_behind():
    if not is_open_mpi():
        pytest.skip("no MPI library has a part in this, so once is enough")
    # The launch that they were to share fails too.
    script = ('case "$A2AV_EXCHANGE $*" in sparse* | *--exchange*) exit 9;; pairwise*) trap "" TERM; sleep 987 & wait;;'
              'esac; exec "$@"')
    began = time.monotonic()
    tuned = tune(trace_from("0,64\n64,0\n"), "sh", "-c", script, "-", *mpirun(2), limit="16s")
    assert time.monotonic() - began < 60
    failures = {each["name"]: each["failure"] for each in tuned["candidates"] if each["failure"]}
    assert failures == {"exchange sparse": "fails with status 9", "exchange pairwise": "too slow, or hangs"}
    assert tuned["settings"].get("A2AV_EXCHANGE") in (None, "ialltoallv")
    assert "sleep 987" not in run("ps", "-eo", "args").stdout.splitlines()


def test_a_pattern_or_a_site_is_tuned_alone(tmp_path_factory):
    capture(2, APPS / "mishaps", "sites")
    for flag, number, calls in (("pattern", 0, 3), ("site", 1, 2)):
        kept = tmp_path_factory.mktemp(flag) / "r"
        text = a2av("tune", "t.a2av", f"--{flag}", number, "-o", flag, "--max-time", "4min", "--",
                    sys.executable, RECORDED_LAUNCH, kept, " ".join(map(str, mpirun(2)))).stdout
        assert f"Only the calls of {flag} {number}" in text
        assert [int(row["weight"]) for row in csv_file(kept / "summary.csv")] == [calls]
    for flags, cause in ((["--pattern", 2], "they go from 0 to 1"), (["--pattern", 0, "--site", 1], "no call has")):
        assert cause in a2av("tune", "t.a2av", *flags, "-o", "s", "--", "true", status=2).stderr


def test_faults_outside_the_calls_get_an_unproven_setting(tmp_path_factory):
    def paging(*before):
        run(*before, A2AV, "capture", "--force", "-o", "t.a2av", "--", *mpirun(2), APPS / "mishaps", "paging", 10)
        recorded = [sys.executable, RECORDED_LAUNCH, tmp_path_factory.mktemp("first") / "r"]
        return tune("t.a2av", *recorded, " ".join(map(str, mpirun(2))), limit="4min")

    tuned = paging()
    assert tuned["settings"] == {} and tuned["unproven"]["file"] == "settings.unproven"
    Path("settings.unproven").rename("tried")
    Path("settings").unlink()
    assert paging(A2AV, "run", "tried", "--")["unproven"] is None


def test_what_tune_cannot_use_is_named_and_nothing_is_written():
    trace = PATTERNS / "wrf-16.a2av"
    for words, status, cause in [
        (["--", *mpirun(2)], 1, "has 16 ranks, and this launch has 2"),
        (["--", *mpirun(2), APPS / "nest"], 2, "give the launcher and its options alone"),
        (["--", "true"], 1, "left no result"),
        (["--max-time", "0.3s", "--", "sh", "-c", "exec sleep 5"], 1, "raise --max-time"),
        ([], 2, "a launcher"),
    ]:
        assert cause in a2av("tune", trace, "-o", "settings", *words, status=status).stderr
        assert os.listdir() == []
    assert "--force" in a2av("tune", trace, "-o", settings("mine"), "--", *mpirun(2), status=1).stderr


def test_a_quick_look_and_the_librarys_variables():
    replay(2, PATTERNS / "wrf-16.a2av", "--rescale", "--draw", "1ms", "--variables", "names", "-o", "r")
    result = json_file("r/run.json")
    assert result["complete"] and result["drawn"]["rounds"] == 2 and result["totals"][0]["total_s"] > 0
    ours, theirs = "coll_tuned_alltoallv_algorithm", "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM"
    names = Path("names").read_text().split()
    assert (ours in names, theirs in names) == (is_open_mpi(), not is_open_mpi())


def test_run_gives_what_a_shell_gives():
    lines = ["#!/bin/sh", "", "  export A=1  # one", "export B='$HOME `x` #' C=\"a\\\"b\\\\ $A\"; export D=${A}2$B",
             "export E=~/x:~/y F=a\\ b#c G= H=${NONE:-$A} I=${A:+$A:}z J=${NONE:+x}", "export PATH=/opt:$PATH"]
    sourced = run("sh", "-c", f". ./{settings(chr(10).join(lines))}; env").stdout.splitlines()
    applied = a2av("run", "settings", "--", "env").stdout.splitlines()
    wanted = [line for line in sourced if line.split("=")[0] in [*"ABCDEFGHIJ", "PATH"]]
    assert len(wanted) == 11 and set(wanted) <= set(applied)


@pytest.mark.parametrize("line", ["export A=$(touch made)", "export A=`touch made`", 'export A="$(touch made)"',
                                  "touch made", "export A=1; touch made", "export A=1>made", "A=1 touch made"])
def test_run_executes_nothing_in_the_file(line):
    result = a2av("run", settings(f"# first\n{line}\n"), "--", "touch", "ran", status=1)
    assert "settings, line 2" in result.stderr and os.listdir() == ["settings"]


def test_run_keeps_the_status_and_warns_of_another_launch():
    a2av("run", settings("export A=1\n"), "--", "sh", "-c", "exit 7", status=7)
    settings("# ranks: 160\n# mpi: Other MPI 1\nexport A=1\n")
    for flags in ([], ["--confirm", 1]):
        result = a2av("run", "settings", *flags, "--", *mpirun(2), APPS / "mishaps", "calls", 1)
        ranks, mpi = said(result, "warning")
        assert "160 ranks, and this launch has 2" in ranks and "tuned for Other MPI 1" in mpi
    assert os.listdir() == ["settings"]


@pytest.mark.timed
def test_confirm_alternates_and_gives_each_run_the_input():
    Path("input").write_text("data\n")
    program = 'read -r word; echo "$word ${SLOW:-no}" >>runs; sleep "${SLOW:-0.25}"'
    command = shlex.join([str(A2AV), "run", settings("export SLOW=1.5\n"), "--confirm", "3", "--", "sh", "-c", program])
    assert "slower with the settings" in run("sh", "-c", command + " <input").stdout
    assert Path("runs").read_text() == "data 1.5\ndata no\n" * 3
    result = a2av("run", "settings", "--confirm", 3, "--", "sh", "-c", '[ -n "$SLOW" ]', status=1)
    assert "run 2 of 6, without the settings, ended with status 1" in result.stderr


@pytest.mark.parametrize("way", ["plain", "in a script", "narrowed", "confirmed"])
def test_settings_reach_other_hosts(way):
    need_namespaces()
    tool = APPS / "libother_tool.so"
    narrowed = ["-x", f"LD_PRELOAD={tool}"] if is_open_mpi() else ["-genvnone", "-genv", "LD_PRELOAD", tool]
    command = [MPIEXEC, *(narrowed if way == "narrowed" else []), "-np", 4,
               "sh", "-c", '[ "$MINE" = "a b;c" ] && exec "$@"; exec "$0" means', APPS / "substituted",
               APPS / "substituted", "wildcard", "means"]
    command = ["sh", "-c", '"$@"', "-", *command] if way == "in a script" else command
    flags = ["--confirm", 1] if way == "confirmed" else []
    result = run(NETLAB, 2, 1000, 2, A2AV, "run", settings(SPARSE + "export MINE='a b;c'\n"), *flags, "--", *command)
    assert "8 isends" in result.stdout + result.stderr and not said(result, "warning")
    assert (MEANS["alltoallv"] in result.stderr) == (way == "confirmed")
    assert ("the other tool saw 3 calls" in result.stdout) == (way == "narrowed")


@pytest.mark.timed
def test_a_placement_is_found_and_the_file_can_be_sourced():
    need_namespaces()
    if not is_open_mpi():
        pytest.skip("only Open MPI is kept to netlab's shaped links")
    trace = trace_from("src,dst,bytes\n" + "".join(f"{a},{(a + 2) % 4},200000\n" for a in range(4)))
    cluster = [NETLAB, 2, 200, 2]
    tuned = tune(trace, MPIEXEC, "-np", 4, limit="25s", before=cluster)
    assert tuned["settings"]["OMPI_MCA_rmaps_rank_file_path"] == str(Path.cwd() / "settings.placement")
    run(*cluster, "sh", "-c", '. ./settings; "$@"', "-", MPIEXEC, "-np", 4, REPLAY, trace, "--samples", 1, "-o", "r")
    assert [row["off_node_bytes_sent"] for row in csv_file("r/nodes.csv")] == ["0", "0"]


def test_settings_that_name_an_exchange_get_its_preload():
    result = a2av("run", settings("export A2AV_EXCHANGE=sparse\n"), "--", *mpirun(4), APPS / "substituted", "means")
    assert result.stdout == MEANS["sparse"]


def test_nonblocking_calls_are_not_blamed_on_the_clocks():
    capture(4, APPS / "forms", "nonblocking")
    flags = ["--rescale", "--max-time", "4min", "--json"]
    result = a2av("tune", "t.a2av", "-o", "settings", *flags, "--", with_few_samples(MPIEXEC), "-np", 2)
    assert json.loads(result.stdout)["of"] == "time" and "clocks" not in result.stderr
