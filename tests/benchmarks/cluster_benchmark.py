#!/usr/bin/python3
"""cluster_benchmark.py FOLDER [PICTURE]: the model against published times tables, one file for each series.

Files whose names begin alike are of one machine. Each machine is predicted with the losses of the others alone.
"""
import csv
import itertools
import json
import math
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import a2av  # noqa: E402

COLUMNS = ["library", "function", "algorithm", "nodes", "ranks_per_node", "bytes", "time_s"]
# With the sizes that tell each.
LOSSES = {"link_loss": range(16384, 1 << 30), "message_loss": range(1, 257)}


def series_in(folder):
    found = defaultdict(list)
    for path in sorted(folder.glob("*.csv")):
        rows = list(csv.DictReader(path.read_text().splitlines()))
        for row in rows if set(COLUMNS) <= set(rows[0]) else []:
            found[path.stem, int(row["ranks_per_node"])].append(row)
    return found


def machine_of(name):
    return name[0].split("-")[0]


def is_alltoallv(row):
    """A pairwise MPI_Alltoall that is written by hand sends the same messages."""
    return row["function"] == "alltoallv" or (row["algorithm"] == "pairwise" and row["library"] == "MPICH")


def between(rows, least, most):
    return [row for row in rows if least <= int(row["nodes"]) <= most]


def steps_in(rows, sizes):
    """What the time for each other node grows by, each time that the nodes double."""
    times = {(int(row["nodes"]), int(row["bytes"])): float(row["time_s"]) for row in rows if is_alltoallv(row)}
    return [times[2 * nodes, size] / (2 * nodes - 1) / (seconds / (nodes - 1)) - 1
            for (nodes, size), seconds in times.items() if nodes > 1 and size in sizes and (2 * nodes, size) in times]


def calibrated(fitted, unseen=(), losses=None):
    for name, rows in (("fitted.csv", fitted), ("unseen.csv", unseen)):
        Path(name).write_text("\n".join([",".join(COLUMNS), *(",".join(map(row.get, COLUMNS)) for row in rows)]))
    Path("others.yaml").write_text("format_version: 1\n" + "".join(
        f"{prefix}{name}: {100 * loss}%\n" for name, loss in (losses or {}).items() for prefix in ("", "further_")))
    return json.loads(a2av("calibrate", "-o", "p.yaml", "--force", "--json", "--platform", "others.yaml", "fitted.csv",
                           *(["--check", "unseen.csv"] if unseen else [])).stdout)


def checks(fitted, unseen, losses):
    found = calibrated(fitted, unseen, losses)["checks"] if fitted and unseen else []
    return [check for check in found if check["predicted_s"]]


def error(found):
    factors = [max(ratio, 1 / ratio) for ratio in (check["predicted_s"] / check["measured_s"] for check in found)]
    return f"{statistics.median(factors):.2f}" if factors else "-"


def large(found, wanted=True):
    return [check for check in found if (check["bytes"] >= 4096) == wanted]


def row_of(name, from_two, from_eight, others):
    held = [check["ci_low_s"] <= check["measured_s"] <= check["ci_high_s"] for check in from_two + from_eight + others]
    spans = [check["ci_high_s"] / check["ci_low_s"] for check in large(from_two + from_eight + others)]
    cells = [error(large(found, wanted)) for found in (from_two, from_eight) for wanted in (True, False)]
    cells += [error(others), f"{statistics.mean(held):.0%}", f"{statistics.median(spans):.2f}"]
    return f"| {name} | {' | '.join(cells)} |"


def order_of_algorithms(found):
    """Of the pairs that differ by 2 or more: how many, those in the right order, and losers called a sure saving."""
    cases = defaultdict(list)
    for check in found:
        cases[check["nodes"], check["bytes"]].append(check)
    pairs = [(winner, loser) for case in cases.values() for winner, loser in itertools.permutations(case, 2)
             if loser["measured_s"] >= 2 * winner["measured_s"]]
    return (len(pairs), sum(winner["predicted_s"] < loser["predicted_s"] for winner, loser in pairs),
            sum(loser["ci_high_s"] < winner["ci_low_s"] for winner, loser in pairs))


def draw(by_machine, path):
    import matplotlib.pyplot as plt
    figure, panels = plt.subplots(2, math.ceil(len(by_machine) / 2), figsize=(9, 6), sharex=True, sharey=True)
    for panel, (machine, found) in zip(panels.flat, by_machine.items()):
        panel.loglog([1e-5, 30], [1e-5, 30], color="grey", linewidth=0.8)
        for checked, label in zip(found, ("Alltoallv, from 2 nodes", "Alltoallv, from 8", "others, from 8")):
            panel.scatter([check["measured_s"] for check in checked], [check["predicted_s"] for check in checked], s=5,
                          label=label)
        panel.set_title(machine)
    panels.flat[0].legend(fontsize=8)
    figure.supxlabel("measured, in seconds")
    figure.supylabel("predicted, in seconds")
    figure.savefig(path, dpi=90, bbox_inches="tight")


def main(folder, picture=None):
    series = series_in(folder)
    own = [name for name, rows in series.items() if any(map(is_alltoallv, rows))]

    def losses_without(machine):
        return {loss: statistics.median(
            statistics.median(step for name in own if machine_of(name) == other
                              for step in steps_in(series[name], sizes))
            for other in set(map(machine_of, own)) - {machine}) for loss, sizes in LOSSES.items()}

    print("The machines' median:", losses_without(None))
    by_machine = defaultdict(lambda: ([], [], []))
    for name in own:
        losses = losses_without(machine_of(name))
        alltoallv = [row for row in series[name] if is_alltoallv(row)]
        others = [row for row in series[name]
                  if row["function"] in ("alltoall", "allreduce", "allgather") and not row["algorithm"]]
        for found, more in zip(by_machine[machine_of(name)], (
                checks(between(alltoallv, 1, 2), between(alltoallv, 4, 32), losses),
                checks(between(alltoallv, 1, 8), between(alltoallv, 16, 128), losses),
                checks(between(series[name], 1, 8), between(others, 16, 128), losses))):
            found += more
    print("| Machine | From 2 nodes: from 4 KiB | under | From 8: from 4 KiB | under | Others | In range | Span |")
    for machine, found in by_machine.items():
        print(row_of(machine, *found))
    print(row_of("all", *(sum(each, []) for each in zip(*by_machine.values()))))
    for name, rows in series.items():
        if len({row["algorithm"] for row in rows}) == 1:
            continue
        fewest = min(int(row["nodes"]) for row in rows)
        for title, fitted in (("its fewest nodes", between(rows, 1, fewest)),
                              ("pairwise there", [row for row in between(rows, 1, fewest)
                                                  if row["algorithm"] == "pairwise"])):
            found = checks(fitted, rows, losses_without(machine_of(name)))
            print("{}, fitted to {}: of {} pairs, {} are in order, and {} losers seem sure. The error is {}.".format(
                name[0], title, *order_of_algorithms(found), error(found)))
    if picture:
        draw(by_machine, picture)


if __name__ == "__main__":
    paths = [Path(word).resolve() for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(*paths)
