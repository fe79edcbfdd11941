#!/usr/bin/python3
"""How often `a2av compare` is right about real launches. Run it on a quiet machine, as root."""
import collections
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, MPIEXEC, NETLAB, a2av, run, trace_from  # noqa: E402


def verdict(baseline, other):
    return json.loads(a2av("compare", baseline, other, "--json").stdout)["comparisons"][0]["verdict"]


def first_launches(side, count):
    for number in range(1, count + 1):
        shutil.copytree(f"{side}/{number}", f"{side}-{count}/{number}")
    return f"{side}-{count}"


def one_platform(name, size):
    """Each of 41 sides is compared with the next."""
    trace = trace_from(f"0,{size}\n{size},0\n")
    sides = [f"{name}{number}" for number in range(41)]
    for side in sides:
        a2av("replay", trace, "-o", side, "--max-time", "4s", "--", MPIEXEC, "-np", 2)
    for count in (1, 2, 5):
        folders = [first_launches(side, count) for side in sides]
        print(f"{name} messages, {count} a side:", dict(collections.Counter(map(verdict, folders, folders[1:]))))


def slower_link():
    """The two rates take turns, and each side is compared with its neighbours."""
    trace = trace_from("0,1048576\n0,0\n")
    sides = [f"link{number}" for number in range(21)]
    for number, side in enumerate(sides):
        run(NETLAB, 2, [920, 800][number % 2], 1, A2AV, "replay", trace, "-o", side, "--", MPIEXEC, "-np", 2,
            timeout=400)
    pairs = [pair if number % 2 == 0 else pair[::-1] for number, pair in enumerate(zip(sides, sides[1:]))]
    print("a link that takes 15% longer:", dict(collections.Counter(verdict(*pair) for pair in pairs)))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    one_platform("small", 64)
    one_platform("large", 1 << 20)
    slower_link()
