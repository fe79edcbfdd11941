"""The commands that pages and messages advise."""
import functools
import os
import re
import shutil
from pathlib import Path

import pytest
from cli.test_report_answers import PAIRS, SUITES, timed_run
from cli.test_report_content import LAMMPS, NEW, OLD, Report
from edits import copy_result
from harness import (APPS, BUILD, PATTERNS, REPLAY, ROOT, a2av, capture, is_open_mpi, replay, run, trace_from,
                     with_few_samples)

ADVISED = re.compile(r"(?:: |^  )((?:a2av (?!\d)|mpirun -np).*)", re.M)
PLACEHOLDERS = {"LAUNCHER...": "mpirun -np 2", "APPLICATION...": f"{APPS}/nest 2", "PROGRAM": f"{APPS}/nest 2",
                "--confirm 5": "--confirm 2"}


@functools.cache
def named_in_source():
    """Each command in a message, with {} where the message fills something in."""
    commands = set()
    for path in ROOT.glob("*/**/*.cpp"):
        if path.relative_to(ROOT).parts[0] in ("build", "tests", "node_modules"):
            continue
        source = re.sub(r'"\s*\n\s*"', "", re.sub(r"(?m)^\s*//.*", "", path.read_text()))
        # What a literal starts with is advice only in the report. Elsewhere it is a help's example.
        before = '`|: |"' if path.name == "findings.cpp" else "`|: "
        commands |= set(re.findall(rf'(?:{before})(a2av [a-z]+(?: [^`"\\]*)?)(?=[`"\\])', source))
        commands |= {f"a2av {name} {{}} {flags}" for name, flags in
                     re.findall(r'(?:a2av|command)\("([a-z]+)", (?:fmt::format\()?"([^"]*)"', source)}
    return commands


@functools.cache
def help_of(*command):
    return a2av(*command, "--help").stdout + (run(REPLAY, "--help").stdout if command == ("replay",) else "")


def test_a_message_names_only_commands_and_flags_that_exist():
    assert len(named_in_source()) > 40
    for command in named_in_source():
        words = command.split(" -- ")[0].split()
        known = help_of(*words[1:3 if words[1] == "suite" else 2])
        assert all(re.search(rf"{flag}\b(?!-)", known) for flag in words if flag.startswith("--")), command


def slower_nights():
    """On 3 hosts, so that one of them may be to blame."""
    for day, factor in enumerate((1, 1, 1, 3), 1):
        copy_result(OLD / "1", f"nights/{day}", factor, date=f"2026-03-0{day} 12:00:00 UTC")
    return "nights"


def advice_on_pages():
    uneven = trace_from("0,90000,90000\n1,0,1\n1,1,0\n")
    a2av("sweep", "hotspot", "--ranks", 2, "--bytes", "1KiB..2KiB", "-o", "sweep.a2av")
    replay(2, uneven, "--rescale", "--scale-bytes", 0.5, "--samples", 2, "--exchange", "alltoallv,sparse", "-o", "r")
    a2av("replay", "openfoam-16", "-o", "named", "--launches", 1, "--samples", 1, "--", "mpirun", "-np", 2)
    a2av("simulate", "wrf-16.a2av", "--ranks", "4,8", "--ranks-per-node", 2, "-o", "planned")
    shutil.copy(ROOT / "tests/formats/v1/settings", "my settings")
    shutil.copytree(ROOT / "tests/formats/v1/explained", "unsettled")
    a2av("generate", "uniform", "--ranks", 4, "-o", "uniform.a2av")
    pages = [("by-hand.a2av",), ("named",), ("planned", "r"), (OLD, NEW), (OLD / "1", OLD / "2"), (LAMMPS,), (uneven,),
             ("sweep.a2av",), ("r",), (SUITES[0],), ("late",), ("my settings",), (slower_nights(),), ("unsettled",),
             (timed_run("far", "abab", PAIRS, lambda *_: 0.01),), (trace_from("0,0\n0,0\n", output="empty.a2av"),)]
    for report in (Report(*inputs) for inputs in pages):
        yield from (each["advice"] for each in report.answers)
        yield from (text for each in report.blocks for text in each["findings"])


def advice_in_messages():
    lines = [("info", "by-hand.a2av"), ("info", "late"), ("doctor",), ("compare", OLD / "1", OLD / "2"),
             ("simulate", "late", "--explain"),
             ("tune", LAMMPS, "-o", "tuned", "--", "mpirun", "-np", 2),
             ("suite", "run", ROOT / "tests/formats/v1/kit", "-o", "suite", "--ranks", 2, "--launches", 1, "--",
              "mpirun", "-np", "{ranks}")]
    for line in lines:
        said = a2av(*line, env=environment())
        yield from re.split(r"\n|, or let this choose(?=:)|(?<=\S)  +", said.stdout + said.stderr)


@functools.cache
def environment():
    return {"PATH": f"{with_few_samples('mpirun').parent}:{BUILD}/bin:{os.environ['PATH']}",
            "OMPI_MCA_rmaps_base_oversubscribe": 1, "OMPI_MCA_mpi_yield_when_idle": 1}


def test_every_advised_command_runs():
    if not is_open_mpi():
        pytest.skip("the commands are the same")
    shutil.copy(PATTERNS / "wrf-16.a2av", ".")
    capture(2, APPS / "by_hand", "delayed", 1, 5, output="by-hand.a2av")
    timed_run("late", "abab", PAIRS, lambda _, rank: 0.01 * (rank > 0) + 0.001, lambda _, rank: 0.01 * (rank > 0))
    commands = {found for text in (*advice_on_pages(), *advice_in_messages()) for found in ADVISED.findall(text)}
    assert {"replay", "report", "run", "suite", "tune", "-np"} <= {each.split()[1] for each in commands}
    # Whether the others are advised hangs on a run's times.
    commands |= {each for each in named_in_source() if " -- " in each and "{" not in each}
    commands |= {each.format(ROOT / "tests/formats/v1/timeline/trace.a2av", 0) for each in named_in_source()
                 if re.match("a2av (export|info|place|simulate) {}", each)}
    Path("HOSTFILE").write_text("a:2\nb:2\n")
    Path("OTHER").symlink_to(SUITES[1])
    Path("BASELINE").symlink_to("suite")
    kept = {*Path().iterdir()}
    for command in sorted(commands):
        for placeholder, words in PLACEHOLDERS.items():
            command = command.replace(placeholder, words)
        run("rm", "-rf", "few_samples/first", *{*Path().iterdir()} - kept)
        run("sh", "-c", command, env=environment())
