#!/usr/bin/python3
"""large_machine_benchmark.py [folder] [launcher]: with a slow shared folder, and a slow launcher. It needs root."""
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, APPS, BUILD, MPIEXEC, NETLAB, PATTERNS, a2av, run  # noqa: E402


def folder():
    """16 hosts of 16 ranks. Each operation in the folder that they share takes 10 ms, in turn."""
    for _ in range(5):
        Path("operations").write_text("")
        slow = (f'LD_PRELOAD="$LD_PRELOAD {APPS}/libfaulty_files.so" FAULT_PROGRAM=init_time '
                f'FAULT_PATH={Path.cwd()}/t.a2av.logs FAULT_LOG={Path.cwd()}/operations exec "$@"')
        result = run(NETLAB, 16, 1000, 16, A2AV, "capture", "-o", "t.a2av", "--force", "--", MPIEXEC, "-np", 256,
                     "sh", "-c", slow, "-", BUILD / "benchmarks/init_time")
        assert "not compared" not in result.stderr
        print(f"{len(Path('operations').read_text().splitlines())} operations; start-up {float(result.stdout)} s")


def launcher():
    """It sleeps 30 s, and the commands have their default limits."""
    trace = PATTERNS / "lammps-2.a2av"
    for command in (["replay", trace], ["tune", trace], ["suite", "run", "--ranks", 2]):
        Path("launched").write_text("")
        began = time.monotonic()
        a2av(*command, "-o", command[0], "--", "sh", "-c", f'echo >>launched; sleep 30; exec {MPIEXEC} -np 2 "$@"', "-",
             timeout=7200)
        print(f"{command[0]}: {len(Path('launched').read_text())} launches, {time.monotonic() - began:.0f} s")


for part in sys.argv[1:] or ("folder", "launcher"):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        {"folder": folder, "launcher": launcher}[part]()
