"""Runs the built programs as a user would. CTest names the build and its launcher in the environment."""
import csv
import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("A2AV_BUILD", ROOT / "build/dev"))
MPIEXEC = os.environ.get("A2AV_MPIEXEC", "mpiexec.openmpi")
A2AV = BUILD / "bin/a2av"
REPLAY = BUILD / "bin/a2av-replay"
CAPTURE_LIBRARY = BUILD / "lib/liba2av_capture.so"
EXCHANGE_LIBRARY = BUILD / "lib/liba2av_exchange.so"
APPS = BUILD / "apps"
PATTERNS = ROOT / "patterns"
RECORDED_LAUNCH = ROOT / "tests/mpi/recorded_launch.py"
NETLAB = ROOT / "tests/mpi/netlab"

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMP_NUM_THREADS": "1",
    # Tests share their cores, with each other too.
    "A2AV_ALLOW_SHARED_CORES": "1",
    # Open MPI otherwise looks for fast networks at each launch, and waits 2 s after a failed one.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # Looking for devices would be two thirds of a launch's work.
    "HWLOC_COMPONENTS": "-linux:pci,-linux:io",
    "HWLOC_PLUGINS_PATH": "/nonexistent",
}


def environment(extra=None):
    return {**os.environ, **ENVIRONMENT, **{name: str(value) for name, value in (extra or {}).items()}}


def stacks_under(pid):
    """Of the processes at the ends of its tree, which in a launch are the ranks."""
    children = [child for each in Path(f"/proc/{pid}/task").glob("*/children") for child in each.read_text().split()]
    if children or not shutil.which("eu-stack"):
        return "".join(map(stacks_under, children))
    return subprocess.run(["eu-stack", "-m", "-n", "16", "-p", str(pid)], text=True, capture_output=True).stdout


def run(*command, status=0, env=None, timeout=300):
    """`status` is the exit status that is required, or None for any."""
    with subprocess.Popen(list(map(str, command)), env=environment(env), text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as expired:
            stacks = stacks_under(process.pid)
            process.terminate()
            raise pytest.fail.Exception(f"{command} hangs after {expired.stdout}\n{stacks}", pytrace=False) from None
    assert status in (None, process.returncode), f"{command} gave {process.returncode}\n{stdout}\n{stderr}"
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def a2av(*arguments, **options):
    return run(A2AV, *arguments, **options)


@functools.cache
def launcher_version():
    return run(MPIEXEC, "--version").stdout


def is_open_mpi():
    return "HYDRA" not in launcher_version()


def is_debian_open_mpi():
    """Debian's mpi4py, GPAW and Quantum ESPRESSO are linked to it."""
    return MPIEXEC.endswith(".openmpi")


def mpirun(ranks):
    sharing = ["--oversubscribe", "--mca", "mpi_yield_when_idle", "1"] if is_open_mpi() and ranks > 2 else []
    return [MPIEXEC, *sharing, "-np", ranks]


def capture(ranks, *command, flags=(), output="t.a2av", **options):
    return a2av("capture", "-o", output, *flags, "--", *mpirun(ranks), *command, **options)


def replay(ranks, trace, *flags, **options):
    return run(*mpirun(ranks), REPLAY, trace, *flags, **options)


def with_few_samples(launcher):
    """A stand-in for it, of the same name, under which no replay depends on the clock.

    A replay ends by a count of samples. Those of `a2av tune` get recorded timings.
    """
    real = shutil.which(launcher)
    script = Path("few_samples", Path(launcher).name).resolve()
    script.parent.mkdir()
    script.write_text(f"""#!/bin/sh
        case "$*" in
          *--links* | *--samples*) ;;
          *--draw*) line="{real} $1 $2"; shift 2
            exec {sys.executable} {RECORDED_LAUNCH} {script.parent}/first "$line" "$@" ;;
          *a2av-replay*) for word; do shift; [ "$word" != --then ] || set -- "$@" --samples 3; set -- "$@" "$word"; done
            set -- "$@" --samples 3 ;;
        esac
        exec {real} "$@"
    """)
    script.chmod(0o755)
    return script


def with_exchange(name):
    """What goes between the launcher and a program."""
    preload = f"{EXCHANGE_LIBRARY} {os.environ.get('LD_PRELOAD', '')}".strip()
    return ["env", f"LD_PRELOAD={preload}", f"A2AV_EXCHANGE={name}"]


def info(trace="t.a2av", *flags):
    return json.loads(a2av("info", trace, "--json", *flags).stdout)


def table(name, trace="t.a2av", *flags):
    return list(csv.DictReader(a2av("export", trace, "--table", name, *flags).stdout.splitlines()))


def csv_file(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def json_file(path):
    return json.loads(Path(path).read_text())


def calls_of(trace="t.a2av"):
    """Each call as (form, members, {(src, dst): bytes})."""
    calls = [(row["form"], [], {}) for row in table("calls", trace)]
    for row in table("members", trace):
        calls[int(row["call"])][1].append(int(row["rank"]))
    for row in table("messages", trace):
        calls[int(row["call"])][2][int(row["src"]), int(row["dst"])] = int(row["bytes"])
    return calls


def pairs_of(trace="t.a2av"):
    """What was sent point to point, as {(src, dst): (messages, bytes)}."""
    return {(int(row["src"]), int(row["dst"])): (int(row["messages"]), int(row["bytes"]))
            for row in table("point-to-point", trace)}


def trace_from(text, *flags, output="t.a2av"):
    Path("input.csv").write_text(text)
    a2av("import", "input.csv", "-o", output, "--force", *flags)
    return output


def said(result, level):
    """What a2av said at that level: error, warning or note."""
    prefix = f"a2av: {level}: "
    return [line.split(prefix, 1)[1] for line in result.stderr.splitlines() if prefix in line]


def need_namespaces():
    if os.geteuid() != 0 or run("unshare", "--net", "--mount", "--time", "--fork", "true", status=None).returncode != 0:
        pytest.skip("needs root and namespaces")
