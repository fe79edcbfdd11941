#!/usr/bin/python3
"""How true a replay's times are. Run it on a quiet machine; `link`, `verdicts` and `exchanges` need root."""
import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from awake import cores_awake

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import (MPIEXEC, NETLAB, PATTERNS, REPLAY, a2av, csv_file, json_file, mpirun, replay, run,  # noqa: E402
                     trace_from)

TWO_INTO_ONE = "src,dst,bytes\n1,0,1048576\n2,0,1048576\n"


def compared(baseline, other):
    return json.loads(a2av("compare", baseline, other, "--json").stdout)["comparisons"][0]


def on_netlab(hosts, mbit, ranks, *arguments):
    return run(NETLAB, hosts, mbit, ranks // hosts, MPIEXEC, "-np", ranks, REPLAY, *arguments, "--force")


def osu(options):
    """The mean over ranks and calls, against osu_alltoallv's, in alternating launches."""
    if not options.osu:
        sys.exit("give --osu, the path of osu_alltoallv")
    a2av("sweep", "uniform", "--ranks", 2, "--bytes", "64..1MiB", "-o", "t.a2av")
    theirs, ours = {}, {}
    for _ in range(options.runs):
        for fields in map(str.split, run(*mpirun(2), options.osu, "-m", "64:1048576").stdout.splitlines()):
            if fields and fields[0].isdigit():
                theirs.setdefault(int(fields[0]), []).append(float(fields[1]) * 1000)
        replay(2, "t.a2av", "--buffers", "reused", "--sync", "barrier", "--samples", 500, "-o", "r", "--force")
        for row in csv_file("r/summary.csv"):
            ours.setdefault(int(row["bytes"]), []).append(float(row["rank_mean_s"]) * 1e9)
    # Cores that share a cache exchange 2 KiB over twice as fast. Like is set beside like.
    quick = 1.6 * min(theirs[2048] + ours[2048])
    for state, is_quick in (("quick", True), ("slow", False)):
        def median_of(times, size):
            return statistics.median(time for time, sign in zip(times[size], times[2048]) if (sign < quick) == is_quick)

        launches = [sum((sign < quick) == is_quick for sign in times[2048]) for times in (theirs, ours)]
        print(f"{state} state: {launches[0]} launches of OSU, {launches[1]} of a2av")
        for size in ours if min(launches) >= 3 else []:
            a, b = median_of(theirs, size), median_of(ours, size)
            print(f"{size:>8} B: OSU {a:8.0f} ns, a2av {b:8.0f} ns, ratio {b / a:.2f}")


def osu_cuda(options):
    """The same from a GPU's memory, against osu_alltoallv -d cuda."""
    if not options.osu:
        sys.exit("give --osu, the path of an osu_alltoallv that was built with CUDA")
    launcher = options.launcher.split() if options.launcher else mpirun(2)
    theirs, ours = {}, {}
    for _ in range(options.runs):
        lines = run(*launcher, options.osu, "-d", "cuda", "-m", "64:16777216", "-i", 100, "-x", 10).stdout
        for fields in map(str.split, lines.splitlines()):
            if fields and fields[0].isdigit():
                theirs.setdefault(int(fields[0]), []).append(float(fields[1]))
        ranks = launcher[launcher.index("-np") + 1]
        a2av("sweep", "uniform", "--ranks", ranks, "--bytes", "64..16MiB", "-o", "t.a2av", "--force")
        run(*launcher, REPLAY, "t.a2av", "--memory", "cuda", "--buffers", "reused", "--sync", "barrier", "--samples",
            100,
            "-o", "r", "--force")
        for row in csv_file("r/summary.csv"):
            ours.setdefault(int(row["bytes"]), []).append(float(row["rank_mean_s"]) * 1e6)
    for size in ours:
        a, b = statistics.median(theirs[size]), statistics.median(ours[size])
        print(f"{size:>8} B: OSU {a:8.1f} us, a2av {b:8.1f} us, ratio {b / a:.2f}")


def link(_):
    """Two 1 MiB messages into one emulated link."""
    for mbit in (400, 200):
        on_netlab(3, mbit, 3, trace_from(TWO_INTO_ONE), "--samples", 20, "-o", mbit)
        wire = 2 * 1048576 * 8 / (mbit * 1e6)
        print(f"{mbit} Mbit/s: {float(csv_file(f'{mbit}/summary.csv')[0]['median_s']) / wire:.3f} of wire time")
    comparison = compared(400, 200)
    print(f"half the rate: {comparison['ratio']:.3f}, {comparison['verdict']}")


def verdicts(options):
    """Comparisons of 5 launches a side: an emulated link against itself, and against one 15% slower."""
    trace = trace_from("0,0\n1048576,0\n")
    found = {"same": [], "slower": []}
    for trial in range(options.comparisons):
        for launch in range(5):
            for side, mbit in (("baseline", 1150), ("same", 1150), ("slower", 1000)):
                on_netlab(2, mbit, 2, trace, "--samples", 10, "-o", f"{trial}/{side}/{launch}")
        for side, all_verdicts in found.items():
            all_verdicts.append(compared(f"{trial}/baseline", f"{trial}/{side}")["verdict"])
    for side, all_verdicts in found.items():
        print(f"{side} link:", {verdict: all_verdicts.count(verdict) for verdict in sorted(set(all_verdicts))})


def exchanges(_):
    """The best exchange over alltoallv, on four emulated hosts."""
    names = "alltoallv,ialltoallv,sparse,pairwise,neighbor,bruck,node,two-level,ompi-linear,ompi-pairwise"
    for name, ranks in (("wrf-16", 16), ("gpaw-4", 4)):
        on_netlab(4, 1000, ranks, PATTERNS / f"{name}.a2av", "--exchange", names, "--samples", 10, "-o", name)
        totals = json_file(f"{name}/run.json")["totals"]
        print(name, ", ".join(f"{total['exchange']} {total['total_s'] / totals[0]['total_s']:.2f}"
                              for total in sorted(totals, key=lambda total: total["total_s"])))


def main():
    benchmarks = {each.__name__: each for each in (osu, osu_cuda, link, verdicts, exchanges)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--comparisons", type=int, default=20)
    parser.add_argument("--osu", type=os.path.abspath, help="the path of osu_alltoallv")
    parser.add_argument("--launcher", help="for osu_cuda, with -np (default: 2 ranks)")
    options = parser.parse_args()
    for name in options.benchmark:
        with tempfile.TemporaryDirectory() as folder, cores_awake():
            os.chdir(folder)
            benchmarks[name](options)


if __name__ == "__main__":
    main()
