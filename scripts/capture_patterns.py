#!/usr/bin/python3
"""Captures Debian's applications again, as patterns/applications/ has them. a2av must be on the PATH.

The ranks may share cores, since only the matrices are kept. Each input grows with the ranks.
"""
import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "patterns/applications"
INPUTS = ROOT / "patterns/inputs"
CUBES = {16: (2, 2, 4), 64: (4, 4, 4), 128: (4, 4, 8), 256: (4, 8, 8)}


@dataclass
class Job:
    command: Sequence[object]
    grid: Sequence[int] = ()  # of the processes, fastest first


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE).stdout


def edit(path: Path, changes: dict[str, str], target: Path | None = None) -> None:
    text = path.read_text()
    for old, new in changes.items():
        text, found = re.subn(old, new, text)
        assert found, f"{path} has no {old}"
    (target or path).write_text(text)


def gpaw(ranks: int) -> Job:
    return Job([sys.executable, INPUTS / "silicon.py", *{16: (1, 1, 1), 64: (1, 2, 2), 128: (2, 2, 2)}[ranks]])


def qe(ranks: int) -> Job:
    """Two atoms in a cell that grows, since the number of calls grows with the atoms."""
    edit(ROOT / "tests/apps/qe-silicon.in",
         {r"ibrav=2, celldm\(1\)=10.26": f"ibrav=1, celldm(1)={20 * (ranks / 16) ** (1 / 3):.2f}",
          "ecutwfc=16.0": "ecutwfc=30.0, occupations='smearing', degauss=0.02",
          "conv_thr=1d-7": "electron_maxstep=2, scf_must_converge=.false., diagonalization='david', conv_thr=1d-7",
          "ATOMIC_POSITIONS alat": "ATOMIC_POSITIONS bohr", "0.25 0.25 0.25": "2.56 2.56 2.56",
          "automatic\n.*": "gamma"}, Path("scf.in"))
    return Job(["pw.x", "-nt", 2, "-nd", 1, "-in", "scf.in"])


def lammps(ranks: int) -> Job:
    x, y, z = CUBES[ranks]
    edit(ROOT / "patterns/lammps-salt.in",
         {"region box .*": f"processors {x} {y} {z}\nregion box block 0 {10 * x} 0 {10 * y} 0 {10 * z}",
          "collective yes": f"collective yes mesh {24 * x} {24 * y} {24 * z}", "run 30": "run 10"}, Path("salt.in"))
    return Job(["lmp", "-in", "salt.in"], (z, y, x))


def gromacs(ranks: int) -> Job:
    """A quarter of the ranks do PME."""
    cells = {16: (3, 2, 2), 64: (4, 4, 3), 256: (8, 6, 4)}[ranks]
    shutil.copytree(ROOT / "tests/apps/gromacs-water", ".", dirs_exist_ok=True)
    run("gmx", "-quiet", "solvate", "-cs", "spc216.gro", "-box", *(2.2 * each for each in cells), "-o", "w.gro", "-p",
        "topol.top")
    run("gmx", "-quiet", "grompp", "-f", "md.mdp", "-c", "w.gro", "-o", "w.tpr", "-maxwarn", 2)
    return Job(["gmx_mpi", "-quiet", "mdrun", "-s", "w.tpr", "-dd", *cells, "-npme", ranks // 4, "-dlb", "no",
                "-notunepme", "-ntomp", 1, "-nstlist", 10, "-nsteps", 20, "-noconfout"])


def ectrans(ranks: int) -> Job:
    return Job(["ectrans-benchmark-dp", "-t", 20 * math.isqrt(ranks) - 1, "-n", 4, "-f", 4, "-l", 20])


def petsc(ranks: int) -> Job:
    folder = next(Path("/usr/lib/petscdir").glob("*/*-real/lib/python3/dist-packages"))
    return Job(["env", f"PYTHONPATH={folder}", sys.executable, INPUTS / "multigrid.py", *CUBES[ranks]], CUBES[ranks])


def openfoam(ranks: int) -> Job:
    """The cavity in three dimensions. Each solver makes a fixed number of iterations."""
    shutil.copytree("/usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity", ".",
                    dirs_exist_ok=True)
    cells = " ".join(str(16 * extent) for extent in CUBES[ranks])
    edit(Path("system/blockMeshDict"), {r"\(20 20 1\)": f"({cells})", r" 0\.1\)": " 1)", "type empty": "type wall"})
    edit(Path("0/U"), {"empty": "noSlip"})
    edit(Path("0/p"), {"empty": "zeroGradient"})
    edit(Path("system/controlDict"), {"0.005;": "0.0001;", r" 0\.5;": " 0.0003;"})
    edit(Path("system/fvSolution"), {r"(PCG;)": r"\1 minIter 20; maxIter 20;",
                                     r"(smoothSolver;)": r"\1 minIter 3; maxIter 3;"})
    Path("system/decomposeParDict").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }\n"
        f"numberOfSubdomains {ranks}; method simple; coeffs {{ n ({' '.join(map(str, CUBES[ranks]))}); }}\n")
    found = ["env", "WM_PROJECT_DIR=/usr/share/openfoam"]
    run(*found, "blockMesh")
    run(*found, "decomposePar", "-force")
    return Job([*found, "icoFoam", "-parallel"], CUBES[ranks])


APPLICATIONS: dict[str, Callable[[int], Job]] = {
    each.__name__: each for each in (gpaw, qe, lammps, gromacs, ectrans, petsc, openfoam)}


def sizes_of(name: str) -> tuple[int, ...]:
    """GPAW on 256 ranks needs more than 24 GB."""
    return 16, 64, 128 if name == "gpaw" else 256


def capture(name: str, ranks: int, folder: Path) -> None:
    trace = folder / f"{name}-{ranks}.a2av"
    if trace.exists():
        return
    trace.with_suffix("").mkdir(parents=True, exist_ok=True)
    os.chdir(trace.with_suffix(""))
    job = APPLICATIONS[name](ranks)
    grid = ["--grid", "x".join(map(str, job.grid))] if job.grid else []
    # With so many ranks to a core, Open MPI may take a slow MPI_Finalize for a missing one.
    run("env", "OMPI_MCA_orte_allowed_exit_without_sync=1", "OMP_NUM_THREADS=1",
        "a2av", "capture", "-o", trace, "--collectives", *grid, "--",
        "mpirun", "--oversubscribe", "--mca", "mpi_yield_when_idle", 1, "-np", ranks, *job.command)


def ship(captured: Path) -> None:
    """A kit's traces have no times, hosts or paths."""
    traffic, kit = captured.with_suffix(".traffic"), captured.with_suffix(".kit")
    run("a2av", "derive", captured, "--traffic", "all", "-o", traffic, "--force")
    run("a2av", "suite", "create", "-o", kit, "--force", f"{captured.stem}={traffic}")
    identity = json.loads((kit / "suite.json").read_text())["members"][0]["identity"]
    shutil.copy(kit / captured.name, LIBRARY)
    edit(LIBRARY / "suite.json", {f'("{captured.name}", "identity": )"[0-9a-f]*"': rf'\1"{identity}"'})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs. A capture that is there, as NAME-RANKS.a2av, is used")
    parser.add_argument("--only", nargs="+", choices=APPLICATIONS, default=list(APPLICATIONS))
    parser.add_argument("--up-to", type=int, default=256, metavar="RANKS")
    parser.add_argument("--ship", action="store_true", help="replace the shipped traces with those in the folder")
    options = parser.parse_args()
    folder = options.folder.resolve()
    for name in options.only:
        for ranks in sizes_of(name):
            if ranks <= options.up_to:
                capture(name, ranks, folder)
    for captured in sorted(folder.glob("*.a2av")) if options.ship else []:
        ship(captured)


if __name__ == "__main__":
    main()
