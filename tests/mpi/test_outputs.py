"""a2av replaces only what it wrote, never an input, and only once the replacement is complete."""
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (A2AV, APPS, MPIEXEC, PATTERNS, REPLAY, ROOT, a2av, environment, info, is_open_mpi, json_file,
                     mpirun, replay, run, said, trace_from)

pytestmark = pytest.mark.skipif(not is_open_mpi(), reason="no MPI library has a part in this, so once is enough")

GPAW = PATTERNS / "gpaw-4.a2av"
QE = PATTERNS / "qe-4.a2av"


def files_in(folder="."):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def temporaries(folder="."):
    return list(Path(folder).rglob(".a2av-*"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stand_in_launcher(before=""):
    """It copies a real result, so that a launch is quick and always gives the same."""
    if not Path("canned").exists():
        replay(2, "--links", "-o", "canned/links")
        replay(2, trace_from("0,64\n64,0\n", output="canned/t.a2av"), "--samples", 3, "-o", "canned/replay")
        a2av("suite", "create", "-o", "canned/kit", "t=canned/t.a2av", "--ranks", 2, "--launches", 1)
    script = f"""{before}
        for last; do :; done; [ "$2" = --links ] && kind=links || kind=replay
        mkdir -p "$last" && cp {Path.cwd()}/canned/$kind/* "$last" """
    return ["--", "sh", "-c", script, "-"]


def suite_run(*flags, before="", output="r", **options):
    launcher = stand_in_launcher(before)
    return a2av("suite", "run", "canned/kit", "-o", output, *flags, *launcher, **options)


@pytest.mark.parametrize("command", [
    ["derive", "t.a2av", "-o", "t.a2av"], ["export", "t.a2av", "-o", "link"], ["report", "t.a2av", "-o", "./t.a2av"],
    ["import", "input.csv", "-o", "input.csv"], ["sweep", "t.a2av", "--scale-bytes", "1,2", "-o", "t.a2av"],
    ["heatmap", "t.a2av", "-o", "link"], ["suite", "create", "-o", ".", "t=t.a2av"],
    ["place", "t.a2av", "--nodes", "input.csv", "-o", "t.a2av"], ["report", "r", "-o", "r/summary.csv"],
    ["tune", "t.a2av", "-o", "t.a2av", "--", "false"], ["capture", "-o", "t.a2av", "--", "cat", "t.a2av"],
], ids=lambda command: " ".join(command[:2]))
def test_an_input_is_never_replaced(command):
    os.symlink(trace_from("0,64\n64,0\n"), "link")
    if "r" in command:
        replay(2, "t.a2av", "--samples", 3, "-o", "r")
    before = files_in()
    at = command.index("-o")
    result = a2av(*command[:at], "--force", *command[at:], status=1)
    assert "so it is not replaced" in said(result, "error")[0] and files_in() == before


@pytest.mark.parametrize("own, command", [
    ("out/README.md", [A2AV, "suite", "create", "-o", "out", GPAW]),
    ("out/summary.csv", [*mpirun(2), REPLAY, GPAW, "--rescale", "-o", "out"]),
    ("out/report.html", [A2AV, "suite", "run", "-o", "out", "--ranks", 2, "--", "false"]),
    ("out/s.placement", [A2AV, "tune", GPAW, "-o", "out/s", "--", "false"]),
    ("out/s-4.a2av", [A2AV, "sweep", "uniform", "--ranks", "2,4", "--bytes", "64", "-o", "out/s.a2av"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_of_the_users_is_not_replaced_under_a_name_that_a2av_chose(own, command):
    Path("out").mkdir()
    Path(own).write_text("mine\n")
    at = command.index("-o")
    assert "is not from a2av" in said(run(*command[:at], "--force", *command[at:], status=1), "error")[0]
    assert files_in() == {own: b"mine\n"}


def test_a_kit_takes_the_place_of_the_earlier_one_alone():
    a2av("suite", "create", "-o", "kit", f"a={GPAW}", f"b={QE}")
    shutil.copy(GPAW, "kit/mine.a2av")
    a2av("suite", "create", "-o", "kit", f"a={QE}", "--force")
    assert sorted(os.listdir("kit")) == ["README.md", "a.a2av", "mine.a2av", "run.sbatch", "suite.json"]
    assert "is an input" in a2av("suite", "create", "-o", "kit", "a=kit/a.a2av", "--force", status=1).stderr


def test_suite_results_stay_until_the_new_ones_are_complete():
    suite_run("--launches", 2)
    for name in ["t/notes", "t/2/2/notes", "links/notes"]:
        Path("r", name).write_text("mine")
    before = files_in("r")
    a2av("suite", "run", "canned/kit", "-o", "r", "--force", "--", "mpirnu", status=1)
    assert files_in("r") == before
    failing = '[ -f broken ] && [ "$2" != --links ] && exit 9'
    Path("broken").touch()
    assert "the earlier results stay in r" in suite_run("--force", before=failing, status=1).stderr
    assert {name: data for name, data in files_in("r").items() if not name.startswith(".next/")} == before
    Path("broken").unlink()
    suite_run(before=failing)
    assert info("r")["members"][0]["launches"] == 1 and not Path("r/.next").exists()
    assert not temporaries()
    assert os.listdir("r/t/2/2") == ["notes"] and Path("r/t/notes").exists() and Path("r/links/notes").exists()


def test_two_suite_runs_do_not_share_a_folder():
    launcher = stand_in_launcher("touch started; while [ ! -f go ]; do sleep 0.05; done")
    command = [A2AV, "suite", "run", "canned/kit", "-o", "r", *launcher]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as first:
        wait_for(Path("started").exists)
        second = run(*command, status=None)
        Path("go").touch()
    assert first.returncode == 0 and second.returncode == 1 and "another a2av is writing in r" in second.stderr


def test_a_suite_goes_on_only_under_the_same_launch_line_and_settings():
    a2av("suite", "create", "-o", "kit", "t=" + trace_from("0,64\n64,0\n"), "--ranks", 2, "--launches", 1)

    def suite(*launcher, flags=(), **options):
        return a2av("suite", "run", "kit", "-o", "r", *flags, "--", *launcher, "-np", "{ranks}", **options)

    suite(MPIEXEC, "-host", "localhost:2")
    before = files_in("r")
    for flags in [[], ["--launches", 2]]:
        assert "another launch line" in suite("env", MPIEXEC, flags=flags, status=1).stderr
        result = suite(MPIEXEC, flags=flags, env={"MALLOC_TOP_PAD_": 1}, status=1)
        assert "MALLOC_TOP_PAD_ was unset, and now is '1'" in result.stderr and files_in("r") == before
    assert "has 1 of the 2 launches" in suite(MPIEXEC, "-host", "127.0.0.1:2", flags=["--launches", 2]).stderr
    Path("r/t/2/1/run.json").write_text(Path("r/t/2/1/run.json").read_text().replace('"library": "', '"library": "X'))
    assert "another MPI library" in suite(MPIEXEC, status=1).stderr


@pytest.mark.timed
def test_a_tune_without_a_conclusion_leaves_the_settings():
    Path("s").write_text("export MALLOC_TOP_PAD_=1\n")
    stalling = f'case "$*" in *--values*) exec {MPIEXEC} -np 2 "$@";; esac; exec sleep 600'
    result = a2av("tune", trace_from("0,64\n64,0\n"), "-o", "s", "--force", "--max-time", "12s", "--", "sh", "-c",
                  stalling, "-", status=4)
    assert "s stays as it was" in result.stderr and Path("s").read_text() == "export MALLOC_TOP_PAD_=1\n"


def test_a_night_without_a_total_fails_the_gate():
    trace = trace_from("0,64\n64,0\n")
    too_short = ["--max-time", "1ns"]
    replay(2, trace, "--samples", 3, "-o", "nights/1")
    before = files_in("nights")
    assert "the earlier result stays" in replay(2, trace, *too_short, "-o", "nights/1", "--force", status=4).stderr
    assert files_in("nights") == before
    replay(2, trace, *too_short, "-o", "nights/2", status=4)
    result = a2av("trend", "nights", status=4)
    assert "nights/2 is incomplete" in said(result, "error")[0] and "does not stand out" not in result.stdout
    replay(2, GPAW, "--rescale", "--samples", 3, "-o", "nights/other")
    assert json.loads(a2av("trend", "nights", "--json", status=4).stdout)["unjudged"] == ["nights/2 is incomplete"]
    shutil.rmtree("nights/other")
    replay(2, trace, "--samples", 3, "-o", "nights/3")
    assert said(a2av("trend", "nights"), "warning") == ["left out: nights/2 is incomplete"]
    Path("nights/4").mkdir()
    assert "nights/4 did not finish" in a2av("trend", "nights", status=4).stderr
    Path("nights/4/run.json").write_text("{")
    assert "cannot load nights/4/run.json" in a2av("trend", "nights", status=4).stderr


@pytest.mark.parametrize("in_script", [False, True])
def test_a_killed_run_takes_its_ranks_and_its_folder_along(in_script):
    Path("s").write_text("export MALLOC_TOP_PAD_=1\n")
    job = [*map(str, mpirun(2)), "sh", "-c", "echo $$ >>ranks; exec sleep 600"]
    with subprocess.Popen([A2AV, "run", "s", "--", *(["sh", "-c", '"$@"; :', "-"] if in_script else []), *job],
                          env=environment(), stdin=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("ranks").exists() and len(Path("ranks").read_text().split()) == 2)
        assert temporaries()
        process.send_signal(signal.SIGKILL)

    def runs(rank):
        return run("grep", "-q", "sleep", f"/proc/{rank}/cmdline", status=None).returncode == 0

    wait_for(lambda: not temporaries() and not any(map(runs, Path("ranks").read_text().split())))


LISTS_NO_VARIABLES = 'for word; do [ "$flag" = --values ] && : >"$word"; flag=$word; done'
WRITERS = {
    "generate": lambda new: ["generate", "uniform", "--ranks", 2 + new, "--bytes", 64, "-o", "out/f"],
    "derive": lambda new: ["derive", [GPAW, QE][new], "--scale-bytes", 2, "-o", "out/f"],
    "import": lambda new: ["import", f"{new}.csv", "-o", "out/f"],
    "export": lambda new: ["export", [GPAW, QE][new], "-o", "out/f"],
    "heatmap": lambda new: ["heatmap", [GPAW, QE][new], "-o", "out/f.svg"],
    "report": lambda new: ["report", [GPAW, QE][new], "-o", "out/f"],
    "place": lambda new: ["place", GPAW, "--hosts", ["a:2,b:2", "c:2,d:2"][new], "-o", "out/f"],
    "sweep": lambda new: ["sweep", "uniform", "--ranks", 2, "--bytes", ["1,2", "3,4"][new], "-o", "out/f"],
    "create": lambda new: ["suite", "create", "-o", "out", f"a={[GPAW, QE][new]}", f"b{new}={QE}"],
    "suite": lambda new: ["suite", "run", "canned/kit", "--launches", 2 - new, "-o", "out", *stand_in_launcher()],
    "launches": lambda new: ["replay", f"{new}.a2av", "--launches", 2 - new, "-o", "out", *stand_in_launcher()],
    "calibrate": lambda new: ["calibrate", ROOT / f"results/emulated-{[500, 1000][new]}mbit", "-o", "out/f"],
    "replay": lambda new: [[GPAW, QE][new], "--rescale", "--samples", 1, "-o", "out"],
    "simulate": lambda new: ["simulate", [GPAW, QE][new], "--ranks-per-node", 2, "--fabric", "star:2,rate=1GB/s",
                             "-o", "out"],
    "tune": lambda new: ["tune", f"{new}.a2av", "-o", "out/f", *stand_in_launcher(LISTS_NO_VARIABLES)],
    "capture": lambda new: ["capture", "-o", "out/f", "--log-dir", "logs", "--strict", "--", APPS / "mishaps", "calls",
                            1 + new],
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_kill_or_a_failure_at_each_file_operation(writer):
    program = REPLAY if writer == "replay" else A2AV

    def write(new, **options):
        words = WRITERS[writer](new)
        at = words.index("-o")
        return run(program, *words[:at], "--force", *words[at:], **options)

    def output():
        """Reading a folder completes a replacement that is under way. Dates and times differ from run to run."""
        a2av("suite", "run", "out", "-o", "unused", "--", "false", status=None)
        if writer == "launches":
            a2av("info", "out")
        if Path("out/f.old").exists():
            Path("out/f.old").rename("out/f")
        files = {name: re.sub(rb"\d{4}-\d\d-\d\d.[\d:]+", b"", data) for name, data in files_in("out").items()
                 if "/." not in "/" + name and name != "report.html"}
        if writer in ("replay", "simulate"):
            assert a2av("report", "out", "-o", "-").stdout and files["notes"] == b"mine"
            return sorted(files), json_file("out/run.json")["trace"], files["summary.csv"].count(b"\n")
        return (sorted(files), info("out/f")["calls"], files["notes"]) if writer == "capture" else files

    for new in (0, 1):
        Path(f"{new}.csv").write_text(f"0,{1 + new}\n1,0\n")
        a2av("import", f"{new}.csv", "-o", f"{new}.a2av")
    Path("out").mkdir()
    Path("out/notes").write_text("mine")
    write(0)
    old = output()
    shutil.copytree("out", "old")
    write(1)
    new = output()
    assert old != new
    for fault in ["kill", "fail"]:
        for at in itertools.count(1):
            shutil.rmtree("out")
            shutil.copytree("old", "out")
            result = write(1, status=None, env={
                "LD_PRELOAD": APPS / "libfaulty_files.so", "FAULT_PROGRAM": program.name, "FAULT": fault,
                "FAULT_PATH": Path.cwd() / "out", "FAULT_AT": at, "OMPI_MCA_ess_singleton_isolated": 1})
            assert output() in ([new] if result.returncode == 0 else [old, new]), result.stderr
            if "fault injected" not in result.stderr:
                assert result.returncode == 0, result.stderr
                break
            if temporaries("out"):
                write(1)
                assert not temporaries("out"), result.stderr
        assert at > 4
