"""scale_benchmark.py BUILD [start-up] [launch] [files] [large-files] [timeline] [huge] [model]: time and memory."""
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
    Path("logs").mkdir()
    measure(INPUTS, "calls", 1024, calls, "logs")
    show(f"join, 1,024 ranks x {calls:,} calls", A2AV, "import", "logs", "-o", "j.a2av", output="j.a2av")
    show(f"report, 1,024 ranks x {calls:,} calls", A2AV, "report", "j.a2av", "-o", "j.html", output="j.html")


def start_up():
    for ranks in (1_000, 10_000, 100_000, 1_000_000):
        measure(A2AV, "generate", "stencil", "--ranks", ranks, "-o", "t.a2av", "--force")
        print(f"start-up, {ranks:>9,} ranks: ", end="", flush=True)
        subprocess.run([BUILD / "benchmarks/start_up_benchmark", "t.a2av"], check=True)


def timeline():
    """The logs are full at 256 time steps, and hold excerpts of a longer run."""
    for steps in (256, 600_000):
        Path(f"logs-{steps}").mkdir()
        measure(INPUTS, "steps", 10_000, steps, f"logs-{steps}")
        show(f"join, 10,000 ranks x {steps:,} time steps", A2AV, "import", f"logs-{steps}", "-o", "t.a2av", "--force",
             output="t.a2av")
        subprocess.run([BUILD / "benchmarks/start_up_benchmark", "t.a2av"], check=True)


def huge():
    """Logs of 100,000 ranks. They take 6 GB of disk."""
    for kind, count in (("calls", 3000), ("steps", 600_000)):
        with tempfile.TemporaryDirectory(dir=".") as logs:
            measure(INPUTS, kind, 100_000, count, logs)
            show(f"join, 100,000 ranks x {count:,} {kind}", A2AV, "import", logs, "-o", "t.a2av", "--force",
                 output="t.a2av")
        show("info of it", A2AV, "info", "t.a2av")


def model():
    measure(A2AV, "generate", "uniform", "--ranks", 4096, "-o", "uniform")
    for trace, ranks in (("uniform", 4096), *((name, 20_480) for name in ("wrf", "petsc", "ectrans"))):
        show(f"simulate {trace}, {ranks:,} ranks", A2AV, "simulate", trace, "--ranks", ranks, "--ranks-per-node", 128)


def launch():
    """A real replay under Open MPI, on however few cores there are."""
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1")
    measure(A2AV, "generate", "stencil", "--ranks", 512, "--bytes", 1024, "-o", "t.a2av")
    show("replay, 512 ranks", "mpiexec.openmpi", "--oversubscribe", "--mca", "mpi_yield_when_idle", 1, "-np", 512,
         BUILD / "bin/a2av-replay", "t.a2av", "--exchange", "alltoallv,sparse", "--samples", 2, "--max-time", "1h")


PARTS = {"start-up": start_up, "launch": launch, "files": lambda: run_jobs(1), "large-files": lambda: run_jobs(10),
         "timeline": timeline, "huge": huge, "model": model}

for part in sys.argv[2:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        PARTS[part]()
