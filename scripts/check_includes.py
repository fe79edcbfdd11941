"""check_includes.py BUILD: parses each source file of a configured build, to find missing includes.

It generates no code, which saves about a quarter of the time of a build.
"""
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def parses(entry: dict[str, str]) -> bool:
    command = ["ccache", *shlex.split(entry["command"]), "-fsyntax-only"]
    return subprocess.run(command, cwd=entry["directory"]).returncode == 0


def main(build: Path) -> None:
    entries = json.loads((build / "compile_commands.json").read_text())
    written = {entry["file"]: entry for entry in entries if build not in Path(entry["file"]).resolve().parents}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(parses, written.values())).count(False)
    if failures or not written:
        sys.exit(f"{failures} of {len(written)} files do not compile alone.")
    print(f"All {len(written)} files compile alone.")


main(Path(sys.argv[1]).resolve())
