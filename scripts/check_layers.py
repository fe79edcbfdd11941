"""check_layers.py: fails if folders of the product include each other, directly or in a ring, at any depth."""
import graphlib
import re
import subprocess
import sys
from pathlib import Path


def sides(source: Path, header: Path) -> tuple[str, str] | None:
    """The two folders at the depth where the paths part. A folder's own files count as one more beside its folders."""
    for depth in range(1, max(len(source.parts), len(header.parts))):
        ours, theirs = (Path(*path.parent.parts[:depth]) for path in (source, header))
        if ours != theirs:
            return str(ours), str(theirs)
    return None


def main() -> None:
    files = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", "*.cpp", "*.hpp", ":!tests"],
                                    text=True).split()
    uses: dict[str, dict[str, str]] = {}
    for source in filter(Path.exists, map(Path, files)):
        for header in re.findall(r'^#include "(.*/.*)"', source.read_text(), re.M):
            if pair := sides(source, Path(header)):
                uses.setdefault(pair[0], {})[pair[1]] = f"{source} includes {header}"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        ring = error.args[1]
        sys.exit("These folders include each other:\n  " + "\n  ".join(uses[b][a] for a, b in zip(ring, ring[1:])))


main()
