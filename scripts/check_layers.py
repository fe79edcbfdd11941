"""check_layers.py: fails unless the product has the layout that docs/architecture.md shows."""
import collections
import graphlib
import re
import subprocess
import sys
from pathlib import Path

# Each may use those in the rows below it.
LAYERS = [["tools"], ["replay"], ["report"], ["model"], ["analysis"], ["capture", "exchange", "generators"], ["core"]]
ROW_OF = {folder: row for row, folders in enumerate(LAYERS) for folder in folders}


def listed(*patterns: str) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", *patterns], text=True).split()
    return [path for path in map(Path, names) if path.exists()]


def includes_of(source: Path) -> list[Path]:
    return list(map(Path, re.findall(r'^#include "(.*/.*)"', source.read_text(), re.M)))


def wrong_layers(sources: list[Path]) -> list[str]:
    if strays := sorted({source.parts[0] for source in sources} - ROW_OF.keys()):
        return [f"{folder}/ is in no layer" for folder in strays]
    return [f"{source} includes {header}, which is not below it" for source in sources for header in includes_of(source)
            if header.parts[0] != source.parts[0] and ROW_OF.get(header.parts[0], -1) <= ROW_OF[source.parts[0]]]


def sides(source: Path, header: Path) -> tuple[str, str] | None:
    """The two folders at the depth where the paths part. A folder's own files count as one more beside its folders."""
    for depth in range(1, max(len(source.parts), len(header.parts))):
        ours, theirs = (Path(*path.parent.parts[:depth]) for path in (source, header))
        if ours != theirs:
            return str(ours), str(theirs)
    return None


def rings(sources: list[Path]) -> list[str]:
    uses: dict[str, dict[str, str]] = {}
    for source in sources:
        for header in includes_of(source):
            if pair := sides(source, header):
                uses.setdefault(pair[0], {})[pair[1]] = f"{source} includes {header}"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        ring = error.args[1]
        return ["these folders include each other: " + "; ".join(uses[b][a] for a, b in zip(ring, ring[1:]))]
    return []


def alike_names() -> list[str]:
    """Among the root's folders and all of the product's. Those of the tests are named after what they test."""
    by_name = collections.defaultdict(set)
    for path in listed():
        for folder in list(path.parents)[:-1]:
            if len(folder.parts) == 1 or folder.parts[0] in ROW_OF:
                by_name[folder.name.removesuffix("s")].add(str(folder))
    return [" and ".join(sorted(folders)) + " have the same name" for folders in by_name.values() if len(folders) > 1]


def figures_in_reports(sources: list[Path]) -> list[str]:
    """report/ takes the structs of analysis/ and model/, and calls none of their functions."""
    declared = r"^(?!using|namespace|struct|enum|template|inline constexpr)[\w:][\w:<>, *&]* (\w+)\("
    functions = {name for source in sources if source.parts[0] in ("analysis", "model") and source.suffix == ".hpp"
                 for name in re.findall(declared, source.read_text(), re.M)}
    return [f"{source} calls {name}" for source in sources if source.parts[0] == "report"
            for name in sorted(functions.intersection(re.findall(r"(?<![.>\w])(\w+)\(", source.read_text())))]


def main() -> None:
    sources = listed("*.cpp", "*.hpp", ":!tests")
    if faults := wrong_layers(sources) + rings(sources) + alike_names() + figures_in_reports(sources):
        sys.exit("\n".join(faults))


main()
