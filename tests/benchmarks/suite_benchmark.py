#!/usr/bin/python3
"""The suite's score and the check of links, against known answers. Run it on a quiet machine, as root."""
import argparse
import collections
import json
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, MPIEXEC, NETLAB, REPLAY, a2av, run  # noqa: E402


def suite_run(output, *flags, limit="45s"):
    return [A2AV, "suite", "run", *flags, "-o", output, "--ranks", 2, "--max-time", limit, "--", MPIEXEC, "-np", 2]


def itself():
    for attempt in range(21):
        run(*suite_run(attempt))
    scores = [json.loads(a2av("suite", "score", i, i + 1, "--json").stdout)["scores"][0] for i in range(20)]
    print(collections.Counter(each["verdict"] for each in scores))
    print(" ".join(f"{each['score']:.2f} ({each['ci_low']:.2f} to {each['ci_high']:.2f})" for each in scores))


def half_rate():
    for name, mbit in (("fast", 400), ("slow", 200)):
        run(NETLAB, 2, mbit, 1, *suite_run(name, "--launches", 3, limit="90s"), timeout=200,
            env={"NETLAB_BURST": 3200})
    print(a2av("suite", "score", "fast", "slow").stdout)


def links():
    for slow in ("", "3:200", "3:50", "0:40", "5:10") * 3:
        began = time.monotonic()
        check = [MPIEXEC, "-np", 6, REPLAY, "--links", "-o", "r", "--force"]
        result = run(NETLAB, 6, 400, 1, *check, env={"NETLAB_SLOW": slow}, status=None)
        named = [line.split()[0] for line in result.stdout.splitlines() if " is slow" in line]
        print(f"{slow or 'sound'}: names {named}, status {result.returncode}, {time.monotonic() - began:.1f} s")


def main():
    benchmarks = {each.__name__: each for each in (itself, half_rate, links)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    for name in parser.parse_args().benchmark:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            benchmarks[name]()


if __name__ == "__main__":
    main()
