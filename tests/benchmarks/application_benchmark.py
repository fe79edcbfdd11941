#!/usr/bin/python3
"""Capture and replay against real applications, on 2 ranks. Run it on a quiet machine; `netlab` needs root."""
import argparse
import json
import math
import os
import re
import resource
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from awake import cores_awake

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, APPS, MPIEXEC, NETLAB, REPLAY, ROOT, a2av, csv_file, info, mpirun, run  # noqa: E402

INPUTS = ROOT / "tests/apps"
APPLICATIONS = {
    "qe": ["pw.x", "-nt", 2, "-in", INPUTS / "qe-silicon.in"],
    "gpaw": [sys.executable, INPUTS / "gpaw-silicon.py"],
    "lammps": ["lmp", "-in", ROOT / "patterns/lammps-salt.in"],
    "lammps-default": ["lmp", "-in", "default.in"],
    "fft": [sys.executable, INPUTS / "pencil-fft.py"],
    "ectrans": ["ectrans-benchmark-dp", "-t", 79, "-n", 20, "-f", 4, "-l", 20],
    "petsc": [sys.executable, INPUTS / "petsc-poisson.py"],
    "gromacs": ["gmx_mpi", "mdrun", "-s", "w.tpr", "-dlb", "no", "-notunepme", "-ntomp", 1, "-nobackup", "-nsteps",
                100],
    "openfoam": ["icoFoam", "-parallel"],
    "hpcc": ["hpcc"],
    "hidden-halo": [APPS / "jobs", "hidden_halo", 500],
    "turns": [APPS / "jobs", "turns", 200],
    "overlapping": [APPS / "overlapping"],
    "spinning": [APPS / "spinning"],
    "nest": [APPS / "nest"],
    "distinct": [APPS / "long_run", 100_000, "distinct"],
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


def prepare(name):
    """Writes the application's input into the current folder. The paths are those of Debian's packages."""
    if name == "lammps-default":
        Path("default.in").write_text(re.sub("kspace_modify.*", "", (ROOT / "patterns/lammps-salt.in").read_text()))
    if name == "petsc":
        folder = next(Path("/usr/lib/petscdir").glob("*/*-real/lib/python3/dist-packages"))
        APPLICATIONS[name][:0] = ["env", f"PYTHONPATH={folder}"]
    if name == "gromacs":
        shutil.copytree(INPUTS / "gromacs-water", ".", dirs_exist_ok=True)
        run("gmx", "solvate", "-cs", "spc216.gro", "-box", 5, 5, 5, "-o", "w.gro", "-p", "topol.top")
        run("gmx", "grompp", "-f", "md.mdp", "-c", "w.gro", "-o", "w.tpr", "-maxwarn", 2)
    if name == "openfoam":
        shutil.copytree("/usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity", ".",
                        dirs_exist_ok=True)
        for path, old, new in (("blockMeshDict", "(20 20 1)", "(100 100 1)"), ("controlDict", "0.005;", "0.001;"),
                               ("controlDict", "0.5;", "0.05;")):
            Path("system", path).write_text(Path("system", path).read_text().replace(old, new))
        Path("system/decomposeParDict").write_text("FoamFile { version 2.0; format ascii; class dictionary; "
                                                   "object decomposeParDict; }\nnumberOfSubdomains 2; method simple;\n"
                                                   "coeffs { n (2 1 1); }\n")
        found = ["env", "WM_PROJECT_DIR=/usr/share/openfoam"]
        APPLICATIONS[name][:0] = found
        run(*found, "blockMesh")
        run(*found, "decomposePar")
    if name == "hpcc":
        example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
        Path("hpccinf.txt").write_text(re.sub(r"2( +Ps)", r"1\1", example))


def capture_on(network, name):
    before, launcher = NETWORKS[network]
    run(*before, *capture_line(name, f"{network}.a2av"), *launcher, *APPLICATIONS[name], timeout=1800)


def replay_ratio(network, *flags):
    """Replays what was captured over shared memory, and sets it beside the application's run on that network."""
    before, launcher = NETWORKS[network]
    run(*before, *launcher, REPLAY, "memory.a2av", "--mode", "trace", *flags, "-o", "r", "--force")
    return json.loads(a2av("compare", f"{network}.a2av", "r", "--json").stdout)["comparisons"][0]["ratio"]


def with_interval(values):
    """The median, and the order statistics that hold it with 95%."""
    count, ordered = len(values), sorted(values)
    outside = max([0] + [k for k in range(count) if sum(math.comb(count, i) for i in range(k + 1)) <= 0.025 * 2**count])
    return f"{statistics.median(values):.2f} ({ordered[outside]:.2f} to {ordered[-1 - outside]:.2f})"


def fidelity(name, runs):
    """Replay / application: transfer, and calls a second. Each capture is followed by its own replay."""
    default, plain, pace = [], [], []
    for _ in range(runs):
        capture_on("memory", name)
        default.append(replay_ratio("memory", "--draw", "1s"))
        timed = sum(int(row["samples"]) + int(row["dropped"]) for row in csv_file("r/summary.csv"))
        own = info("memory.a2av")
        pace.append(timed / (own["calls"] / own["run_s"]))
        plain.append(replay_ratio("memory", "--draw", "0.1s", "--arrival", "together", "--buffers", "reused"))
    return (f"{with_interval(default)}; a plain loop {statistics.median(plain):.2f}; "
            f"calls a second {statistics.median(pace):.1f}")


def prediction(network, name, runs):
    ratios = []
    for _ in range(runs):
        capture_on("memory", name)
        capture_on(network, name)
        ratios.append(replay_ratio(network, "--draw", "1s"))
    return with_interval(ratios)


def share_of_samples(*command):
    """Of the ranks' samples, in percent: those in a2av, the unwinder or the system calls that it makes."""
    run("perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F", 5000, "-g", *command, timeout=900)
    samples = run("perf", "script", "-i", "perf.data", "-F", "comm,ip,sym,dso").stdout.strip().split("\n\n")
    innermost = [next((frame for frame in sample.splitlines()[1:] if "kernel" not in frame), "")
                 for sample in samples if not re.match("a2av|mpi", sample)]
    own = sum(bool(re.search(r"liba2av|libgcc_s|getrusage| syscall ", frame)) for frame in innermost)
    return 100 * own / len(innermost)


def overhead(name, runs):
    """By a profiler, since whole runs vary by more. An application may make those system calls too."""
    capture_on("memory", name)
    command = [*mpirun(2), *APPLICATIONS[name]]
    shares = [share_of_samples(*capture_line(name, "t.a2av"), *command) - share_of_samples(*command)
              for _ in range(runs)]
    return f"{spread(shares)}% of the samples"


def add_applications(parser, default):
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--only", nargs="+", choices=APPLICATIONS, default=default)
    chosen.add_argument("--programs", nargs="+", type=lambda path: Path(path).absolute(),
                        help="other applications, such as run/wrf.exe; each runs in its folder, without arguments")


def each_application(options):
    """Their names, each while its folder is the current one."""
    for program in options.programs or []:
        os.chdir(program.parent)
        APPLICATIONS[program.name] = [program]
        yield program.name
    for name in [] if options.programs else options.only:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            prepare(name)
            yield name


def main(benchmarks, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    add_applications(parser, list(APPLICATIONS))
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_STACK, 2 * resource.getrlimit(resource.RLIMIT_STACK)[1:])
    for benchmark in options.benchmark:
        for name in each_application(options):
            with cores_awake():
                print(f"{benchmark}, {name}: {benchmarks[benchmark](name, options.runs)}", flush=True)


if __name__ == "__main__":
    main({"fidelity": fidelity, "tcp": lambda *each: prediction("tcp", *each),
          "netlab": lambda *each: prediction("netlab", *each), "overhead": overhead}, __doc__)
