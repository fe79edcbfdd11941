#!/usr/bin/python3
"""Capture and replay against real applications, on 2 ranks. Run it on a quiet machine; `netlab` needs root."""
import argparse
import json
import os
import re
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from awake import cores_awake

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, APPS, MPIEXEC, NETLAB, REPLAY, ROOT, a2av, mpirun, run  # noqa: E402

INPUTS = ROOT / "tests/apps"
APPLICATIONS = {
    "wrf": ["./wrf.exe"],
    "qe": ["pw.x", "-nt", 2, "-in", INPUTS / "qe-silicon.in"],
    "gpaw": [sys.executable, INPUTS / "gpaw-silicon.py"],
    "lammps": ["lmp", "-in", ROOT / "patterns/lammps-salt.in"],
    "fft": [sys.executable, INPUTS / "pencil-fft.py"],
    "overlapping": [APPS / "overlapping"],
    "spinning": [APPS / "spinning"],
    "nest": [APPS / "nest"],
}
# What comes before the whole command line, and the launcher.
NETWORKS = {
    "memory": ([], mpirun(2)),
    "tcp": ([], [*mpirun(2), "--mca", "btl", "self,tcp"]),
    # A real host has cores of its own. netlab's ranks yield theirs, and may come to share one.
    "netlab": ([NETLAB, 2, 1000, 1], [MPIEXEC, "-np", 2, "--mca", "mpi_yield_when_idle", 0,
                                      "sh", "-c", 'exec taskset -c "$OMPI_COMM_WORLD_RANK" "$@"', "-"]),
}


def spread(values):
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def capture_line(name, trace):
    return [A2AV, "capture", "--force", "-o", trace, *(["--collectives"] if name == "fft" else []), "--"]


def capture_on(network, name):
    before, launcher = NETWORKS[network]
    run(*before, *capture_line(name, f"{network}.a2av"), *launcher, *APPLICATIONS[name], timeout=900)


def replay_ratio(network, *flags):
    """Replays what was captured over shared memory, and sets it beside the application's run on that network."""
    before, launcher = NETWORKS[network]
    run(*before, *launcher, REPLAY, "memory.a2av", "--mode", "trace", "--samples", 3, *flags, "-o", "r", "--force")
    return json.loads(a2av("compare", f"{network}.a2av", "r", "--json").stdout)["comparisons"][0]["ratio"]


def fidelity(name, runs):
    """Replay / application transfer. Each capture is followed by its own replay."""
    default, plain = [], []
    for _ in range(runs):
        capture_on("memory", name)
        default.append(replay_ratio("memory"))
        plain.append(replay_ratio("memory", "--arrival", "together", "--buffers", "reused"))
    return f"{spread(default)}; a plain loop {spread(plain)}"


def prediction(network, name, runs):
    ratios = []
    for _ in range(runs):
        capture_on("memory", name)
        capture_on(network, name)
        ratios.append(replay_ratio(network))
    return spread(ratios)


def share_of_samples(*command):
    """Of the ranks' samples, in percent: those in a2av, or in the system calls that it makes."""
    run("perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F", 5000, "-g", *command, timeout=900)
    samples = run("perf", "script", "-i", "perf.data", "-F", "comm,ip,sym,dso").stdout.strip().split("\n\n")
    innermost = [next((frame for frame in sample.splitlines()[1:] if "kernel" not in frame), "")
                 for sample in samples if not re.match("a2av|mpi", sample)]
    return 100 * sum(bool(re.search(r"liba2av|getrusage| syscall ", frame)) for frame in innermost) / len(innermost)


def overhead(name, runs):
    """By a profiler, since whole runs vary by more. An application may make those system calls too."""
    command = [*mpirun(2), *APPLICATIONS[name]]
    shares = [share_of_samples(*capture_line(name, "t.a2av"), *command) - share_of_samples(*command)
              for _ in range(runs)]
    return f"{spread(shares)}% of the samples"


def main():
    benchmarks = {"fidelity": fidelity, "tcp": lambda *each: prediction("tcp", *each),
                  "netlab": lambda *each: prediction("netlab", *each), "overhead": overhead}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    parser.add_argument("--only", nargs="+", choices=APPLICATIONS, default=list(APPLICATIONS))
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--wrf", type=os.path.abspath, help="a folder in which ./wrf.exe is ready to run")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_STACK, 2 * resource.getrlimit(resource.RLIMIT_STACK)[1:])
    for benchmark in options.benchmark:
        for name in options.only:
            if name == "wrf" and not options.wrf:
                continue
            with tempfile.TemporaryDirectory() as folder, cores_awake():
                os.chdir(options.wrf if name == "wrf" else folder)
                print(f"{benchmark}, {name}: {benchmarks[benchmark](name, options.runs)}", flush=True)


if __name__ == "__main__":
    main()
