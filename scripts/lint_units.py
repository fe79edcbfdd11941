"""lint_units.py BUILD... OUTPUT: prints, zero-terminated, translation units that cover the sources on standard input.

Their compile commands go into the folder OUTPUT.
"""
import json
import re
import sys
from pathlib import Path


def sources_of(unit: Path) -> set[Path]:
    return set(map(Path, re.findall(r'#include "(.*)"', unit.read_text()))) if unit.suffix == ".cxx" else {unit}


def main(builds: list[str], output: str) -> None:
    left = {Path(name).resolve() for name in sys.stdin.read().split("\0") if name}
    chosen = []
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            if sources := sources_of(Path(entry["file"])) & left:
                left -= sources
                chosen.append((len(sources), entry))
    Path(output, "compile_commands.json").write_text(json.dumps([entry for _, entry in chosen]))
    chosen.sort(key=lambda each: -each[0])  # the longest first
    print(*[entry["file"] for _, entry in chosen], *left, sep="\0", end="")


main(sys.argv[1:-1], sys.argv[-1])
