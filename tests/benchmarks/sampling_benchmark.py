#!/usr/bin/python3
"""How well drawn calls stand for a whole run, and how sharp --explain is. `causes` and `nothing` need root."""
import argparse
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from application_benchmark import add_applications, capture_on, each_application, spread
from awake import cores_awake

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import (APPS, MPIEXEC, NETLAB, REPLAY, capture, csv_file, info, json_file, replay, run,  # noqa: E402
                     trace_from)


def timed_replay(trace, *flags):
    began = time.monotonic()
    replay(2, trace, *flags, "-o", "r", "--force", timeout=900)
    return time.monotonic() - began, json_file("r/run.json")


def long_runs(options):
    """A 10 s replay over one of every call, in turns."""
    for calls, matrices in ((100_000, "distinct"), (1_000_000, "repeated")):
        printed = capture(2, APPS / "long_run", calls, matrices, flags=["--force"]).stdout.splitlines()
        own_run, own_spent = max((tuple(map(float, line.split())) for line in printed), key=lambda rank: rank[1])
        facts = info("t.a2av", "--top", 1)
        print(f"{calls} {matrices}: run {facts['run_s'] / own_run:.3f} and spent {facts['spent_s'] / own_spent:.3f} "
              "of the application's own clock")
        ratios, lengths, shares = [], [], []
        for _ in range(options.runs):
            seconds, drawn = timed_replay("t.a2av", "--mode", "trace", "--max-time", "10s")
            _, whole = timed_replay("t.a2av", "--mode", "trace", "--samples", 1, "--max-time", "10min")
            ratios.append(drawn["totals"][0]["spent_s"] / whole["totals"][0]["spent_s"])
            lengths.append(seconds)
            shares.append(drawn["drawn"]["share_of_calls"])
        print(f"  drawn / every call {spread(ratios)}, in {spread(lengths)} s, from {spread(shares)} of the calls",
              flush=True)


def sharpness(options):
    """Half the width of the median row's interval, in points."""
    for name in each_application(options):
        capture_on("memory", name)
        reaches, lengths = [], []
        for _ in range(options.runs):
            lengths.append(timed_replay("memory.a2av", "--explain", "--max-time", "15s")[0])
            reaches.append(statistics.median(50 * (float(row["ci_high"]) - float(row["ci_low"]))
                                             for row in csv_file("r/explain.csv")))
        print(f"{name}: {spread(reaches)} points, in {spread(lengths)} s", flush=True)


def savings(size_of, *flags, hosts=4, per_host=2, env=None):
    ranks = range(hosts * per_host)
    rows = "".join(f"{a},{b},{size_of(a, b)}\n" for a in ranks for b in ranks if a != b)
    trace = trace_from("src,dst,bytes\n" + rows)
    run(NETLAB, hosts, 200, per_host, MPIEXEC, "-np", len(ranks), REPLAY, trace, "--explain", *flags, "-o", "r",
        "--force", env=env)
    return [row["cause"] for row in csv_file("r/explain.csv") if row["verdict"] == "saves"]


def causes(_):
    """The causes that save, in their order, on four emulated hosts."""
    def chatty(a, b):
        return 1 << 18 if a % 4 == b % 4 else 256

    limit = ["--max-time", "30s"]
    print("placement:", savings(chatty, *limit))
    print("imbalance:", savings(lambda a, b: 1 << 17 if b == 3 else 256, *limit))
    print("arrival:", savings(lambda a, b: 1024, "--arrival", "late:5:100ms", *limit))
    print("slow host:", savings(lambda a, b: 1 << 13, *limit, env={"NETLAB_SLOW": "2:20"}))
    print("placement and arrival:", savings(chatty, "--arrival", "late:3:25ms", *limit))


def nothing(_):
    """Even traffic that is bound by an emulated link."""
    found = [savings(lambda a, b: 1 << 18, "--max-time", "10s", hosts=2, per_host=1) for _ in range(20)]
    print(f"{sum(map(bool, found))} of 20 runs name a saving", *filter(None, found))


def main():
    benchmarks = {each.__name__: each for each in (long_runs, sharpness, causes, nothing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    parser.add_argument("--runs", type=int, default=3)
    add_applications(parser, ["lammps", "qe", "gpaw", "fft", "ectrans"])
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_STACK, 2 * resource.getrlimit(resource.RLIMIT_STACK)[1:])
    for name in options.benchmark:
        with tempfile.TemporaryDirectory() as folder, cores_awake():
            os.chdir(folder)
            benchmarks[name](options)


if __name__ == "__main__":
    main()
