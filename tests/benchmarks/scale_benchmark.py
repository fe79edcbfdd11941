"""scale_benchmark.py BUILD: the time and peak memory of the large jobs, at one and ten times their size."""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
A2AV = BUILD / "bin/a2av"
INPUTS = BUILD / "benchmarks/scale_inputs"


def measure(*command):
    """Seconds and megabytes. The peak is never below this script's own, which the child starts with."""
    began = time.monotonic()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.monotonic() - began, usage.ru_maxrss * 1024 / 1e6


def show(job, *command, output=None):
    seconds, megabytes = measure(*command)
    size = f"{Path(output).stat().st_size / 1e6:8.2f} MB written" if output else ""
    print(f"{job:<44}{seconds:7.2f} s{megabytes:8.0f} MB{size}", flush=True)


def run_jobs(times):
    ranks, calls = 100_000 * times, 10_000 * times
    measure(A2AV, "generate", "stencil", "--ranks", ranks, "-o", "made.a2av")
    measure(A2AV, "export", "made.a2av", "-o", "messages.csv")
    show(f"import, {ranks:,} ranks", A2AV, "import", "messages.csv", "-o", "t.a2av")
    show(f"info, {ranks:,} ranks", A2AV, "info", "t.a2av")
    show(f"report, {ranks:,} ranks", A2AV, "report", "t.a2av", "-o", "t.html", output="t.html")
    show(f"planning on rank 0, {ranks:,} ranks", INPUTS, "plan", "t.a2av", "plan", output="plan")
    show(f"another rank's plan, {ranks:,} ranks", INPUTS, "load", "plan")
    Path("logs").mkdir()
    measure(INPUTS, "logs", 1024, calls, "logs")
    show(f"join, 1,024 ranks x {calls:,} calls", A2AV, "import", "logs", "-o", "j.a2av", output="j.a2av")
    show(f"report, 1,024 ranks x {calls:,} calls", A2AV, "report", "j.a2av", "-o", "j.html", output="j.html")


for factor in (1, 10):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run_jobs(factor)
