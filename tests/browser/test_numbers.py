"""Every number of a page that the terminal or `export` gives too."""
import json
import random
import re
from pathlib import Path

import pytest
from cli.test_collective_profiler import HEAD, block, imported, location
from harness import PATTERNS, ROOT, a2av, csv_file, info, table
from page import Page

# These have no twin outside the page, or are checked cell by cell in test_report.py.
OF_THE_PAGE_ALONE = (r"Who sends to whom|Message sizes|Peers per rank|\w+ in call \d+"
                     r"|The model beside the measured times"
                     r"|One call in the model|The same call, many at once")

BYTES = {"sent (B)": "bytes_sent", "received (B)": "bytes_received"}
OFF_NODE = {"sent (B)": "off_node_bytes_sent", "received (B)": "off_node_bytes_received"}
TIMES = {"time (s)": "time_s", "wait (s)": "wait_s", "transfer (s)": "transfer_s"}
INTERVAL = {"95% low (s)": "ci_low_s", "95% high (s)": "ci_high_s"}
LATE = {"calls": "last", "mean lateness then (s)": "mean_lateness_s"}


def separate_runs():
    """Six ranks on three hosts. The rank of a host that waits longest is seldom its slowest."""
    numbers = random.Random(1)

    def times(most):
        return HEAD + "".join(
            f"# Call {call}\n" + "".join(f"{numbers.uniform(0, most):.6f}\n" for _ in range(6)) + "\n"
            for call in range(20))

    imported({
        "send-counters.job1.rank0.txt": block(6, 8, "0-9", "Rank(s) 0-4: 0 1 2 3 4 5 \nRank(s) 5: 90 0 0 0 0 1 \n")
        + block(6, 8, "10-19", "Rank(s) 0-5: 70 70 70 700 70 70 \n"),
        "alltoallv_locations_comm0_rank0.md": location("0-19", "0-5", *"aabbcc"),
        "alltoallv_execution_times.rank0_comm0_job7.md": times(0.05),
        "alltoallv_late_arrival_times.rank0_comm0_job8.md": times(0.01),
    })
    return "t.a2av"


def portions(rows, key):
    with_transfer = [{**row, "transfer_s": max(float(row["time_s"]) - float(row["wait_s"]), 0)} for row in rows]
    return with_transfer, {key: key, **TIMES}


def node_twins(ranks, nodes):
    return {
        **{f"{view} per {key}": portions(rows, key)
           for view in ("Time", "Wait", "Wait and transfer") for key, rows in (("rank", ranks), ("host", nodes))},
        "Off-node bytes per node": (nodes, {"host": "host", **OFF_NODE}),
        "Bytes and time per node": (nodes, {"host": "host", **BYTES, **TIMES}),
    }


def trace_twins(trace):
    facts = info(trace)
    costliest = sorted(facts["patterns"], key=lambda pattern: -pattern["time_share"])
    return {
        **node_twins(table("ranks", trace), table("nodes", trace)),
        "The costliest patterns, with median times per call": (costliest, {
            **TIMES, "pattern": "id", "weight": "weight", "per call (B)": "bytes", "of all bytes": "byte_share",
            "senders": "senders", "receivers": "receivers", "class": "class", "send imbalance": "send_imbalance",
            "receive imbalance": "recv_imbalance", "time (s)": "median_s", "of all time": "time_share"}),
        "Call sites": (facts["sites"][:12], {"site": "id", "calls": "calls", "bytes": "bytes", **TIMES}),
        "Ranks that come last": (facts["late_ranks"], LATE),
        "Hosts that come last": (facts["late_hosts"], {"host": "host", **LATE}),
        "Calls": (table("calls", trace), {"call": "call", "pattern": "pattern", **TIMES}),
    }


def result_twins(folder):
    cases = sorted(csv_file(folder / "1/summary.csv"), key=lambda case: -int(case["weight"]) * int(case["call_bytes"]))
    return {
        **node_twins(csv_file(folder / "1/ranks.csv"), csv_file(folder / "1/nodes.csv")),
        "Launches": (info(folder)["launches"], {"total (s)": "total_s", **INTERVAL}),
        "Samples per case": (cases, {"median (s)": "median_s", "samples": "samples", "weight": "weight"}),
    }


def same(shown, given):
    try:
        return float(shown) == pytest.approx(float(given), rel=1e-6)
    except (TypeError, ValueError):
        return shown == (given or "")


def check_figures(page, twins):
    """`twins` has, by owner and title, the other output's rows and which of its keys each column is."""
    for article in page.all("article"):
        for figure in page.all("figure", article):
            title = page.all("h4", figure)[0].text
            if re.fullmatch(OF_THE_PAGE_ALONE, title):
                continue
            given, keys = twins[page.all("h3", article)[0].text][title]
            shown = page.saved(figure)
            columns = keys.keys() & shown[0].keys()
            assert len(shown) == len(given) and len(columns) > 1, title
            for ours, theirs in zip(shown, given):
                assert all(same(ours[column], theirs[keys[column]]) for column in columns), (title, ours, theirs)


def figures_in(text):
    plain = " ".join(text.replace("µ", "u").split())
    return set(re.findall(r"(?<![\w.])\d[\d,]*\.\d+(?: [num]?s\b| [KMGT]iB|%)?", plain))


def test_a_page_agrees_with_info_compare_and_export(browser):
    for trace in (separate_runs(), PATTERNS / "lammps-2.a2av"):
        page = Page(browser, trace)
        check_figures(page, {Path(trace).name: trace_twins(trace)})
        terminal = " ".join(a2av("info", trace, *flags).stdout for flags in ([], ["--late", "--sites", "--top", 12]))
        terminal += f" {info(trace)['waiting_share']:.1%}"
        spoken = " ".join(part.text for part in page.all("#answer, #summary dl, li, #patterns td"))
        assert len(figures_in(spoken)) > 15 and figures_in(spoken) - figures_in(terminal) == set()

    old, new = (ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500))
    page = Page(browser, old, new)
    comparison = json.loads(a2av("compare", old, new, "--json").stdout)["comparisons"][0]
    cases = sorted(comparison["cases"], key=lambda case: -case["weight"] * case["baseline_s"])
    ratios = {"ratio": "ratio", "95% low": "ci_low", "95% high": "ci_high", "verdict": "verdict",
              "baseline (s)": "baseline_s", "other (s)": "other_s"}
    check_figures(page, {old.name: result_twins(old), new.name: result_twins(new),
                         f"{new.name} against {old.name}": {"Ratio per case": ([*cases, comparison], ratios)}})
    spoken = " ".join(part.text for part in page.all("#answer, #summary dl"))
    assert figures_in(spoken) - figures_in(a2av("compare", old, new).stdout) == set()
