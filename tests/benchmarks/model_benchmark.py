#!/usr/bin/python3
"""model_benchmark.py: calibrates on 2 emulated hosts, and sets its predictions for 4 and 8 beside replays there.

model_benchmark.py FITTED... -- OTHER...: calibrates on some timed traces, and predicts them and the others.

model_benchmark.py rescaling: each shipped application's 16 ranks, stretched, beside its larger captures.
"""
import itertools
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, MPIEXEC, NETLAB, PATTERNS, REPLAY, a2av, info, json_file, run  # noqa: E402

MBIT = 200
SLOTS = 2
FAMILIES = {"uniform": ["--bytes", "256KiB"], "hotspot": ["--bytes", "256KiB", "--imbalance", 3],
            "node-unbalanced": ["--bytes", "512KiB", "--ranks-per-node", SLOTS]}
CONDITIONS = ["--exchange", "ompi-pairwise,ompi-linear", "--placement", "launched,spread"]


def predicted(trace, *flags):
    a2av("simulate", trace, "--platform", "platform.yaml", *flags, "-o", "predicted", "--force")
    return json_file("predicted/run.json")["totals"]


def show(name, measured, total):
    held = total["ci_low_s"] <= measured <= total["ci_high_s"]
    print(f"{name:<48}{measured:9.4f} s  predicted / measured {total['total_s'] / measured:.2f} "
          f"(range {total['ci_low_s'] / measured:.2f} to {total['ci_high_s'] / measured:.2f})", flush=True)
    return held


def real_runs(fitted, others):
    print(a2av("calibrate", "-o", "platform.yaml", *fitted).stdout)
    for trace in fitted + others:
        show(trace.stem, info(trace)["total_s"], predicted(trace)[0])


def emulated_hosts():
    print(run(NETLAB, 2, MBIT, SLOTS, A2AV, "calibrate", "-o", "platform.yaml", "--max-time", "1min", "--", MPIEXEC,
              "-np", 2 * SLOTS).stdout)
    held, in_order = [], []
    for hosts, (family, flags) in itertools.product([4, 8], FAMILIES.items()):
        a2av("generate", family, "--ranks", hosts * SLOTS, *flags, "-o", "t.a2av", "--force")
        run(NETLAB, hosts, MBIT, SLOTS, MPIEXEC, "-np", hosts * SLOTS, REPLAY, "t.a2av", *CONDITIONS, "--samples", 5,
            "-o", "measured", "--force")
        pairs = list(zip(json_file("measured/run.json")["totals"],
                         predicted("t.a2av", "--ranks-per-node", SLOTS, *CONDITIONS)))
        held += [show(f"{hosts} hosts, {family}, {real['exchange']}, {real['placement']}", real["total_s"], model)
                 for real, model in pairs]
        in_order += [a[1]["total_s"] > b[1]["total_s"] for a, b in itertools.permutations(pairs, 2)
                     if a[0]["total_s"] > 1.15 * b[0]["total_s"]]
    print(f"The range holds {sum(held)} of {len(held)}. Of {len(in_order)} pairs that differ by over 15%, "
          f"{sum(in_order)} are predicted in the right order.")


def rescaling():
    def total(trace, ranks):
        a2av("simulate", trace, "--ranks", ranks, "--ranks-per-node", 16, "-o", "r", "--force")
        return info("r")["total_s"]

    for path in sorted((PATTERNS / "applications").glob("*.a2av")):
        name, ranks = path.stem.split("-")
        if ranks != "16":
            print(f"{path.stem}: {total(f'{name}-16', ranks) / total(path, ranks):.2f}")


def main():
    paths = [word if word == "--" else Path(word).resolve() for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if sys.argv[1:] == ["rescaling"]:
            rescaling()
        elif paths:
            real_runs(paths[:paths.index("--")], paths[paths.index("--") + 1:])
        else:
            emulated_hosts()


main()
