import json
import random
from pathlib import Path

import pytest
from harness import APPS, BUILD, PATTERNS, ROOT, a2av, csv_file, info, json_file, run, said, table, trace_from

needs_simgrid = pytest.mark.skipif(not (BUILD / "bin/a2av-simgrid").exists(), reason="built without SimGrid")

XML = ROOT / "tests/fabrics/fat-tree.xml"
SHAPE = "fat-tree:8x8,spines=4,rate=100Gbit/s"


def totals(trace, *flags, output="r"):
    a2av("simulate", trace, *flags, "-o", output, "--force")
    return [total["total_s"] for total in json_file(f"{output}/run.json")["totals"]]


@pytest.mark.parametrize("fabric", [SHAPE, pytest.param(XML, marks=needs_simgrid)])
@pytest.mark.parametrize("name, niagara", [("balanced", 0.1254), ("unbalanced", 0.2812)])
def test_the_challenge_patterns_come_near_the_real_cluster(fabric, name, niagara):
    trace = PATTERNS / f"node-{name}-160.a2av"
    assert totals(trace, "--fabric", fabric, "--ranks-per-node", 40) == [pytest.approx(niagara, rel=0.1)]


def test_a_simulated_result_says_so_and_compares():
    trace = trace_from("src,dst,bytes\n0,1,100000000\n")
    flags = ["--fabric", ROOT / "tests/fabrics/topology.conf", "--ranks-per-node", 1]
    (fast,) = totals(trace, *flags, "--link-rate", "1GB/s", output="my fast")
    totals(trace, *flags, "--link-rate", "500MB/s", output="slow")
    assert 0.1 < fast < 0.12
    run = json_file("slow/run.json")
    assert run["simulated"] and "pairwise, with empty messages" in run["simulation"]
    comparison = json.loads(a2av("compare", "my fast", "slow", "--json").stdout)["comparisons"][0]
    assert comparison["ratio"] == pytest.approx(2, rel=0.01) and "simulated" in " ".join(comparison["warnings"])
    assert "--ranks-per-node" in said(a2av("simulate", trace, status=2), "error")[0]


def test_a_narrow_spine_slows_only_the_placement_that_crosses_it():
    trace = trace_from("src,dst,bytes\n0,2,8000000\n1,3,8000000\n")
    flags = ["--ranks-per-node", 1, "--exchange", "sparse", "--placement", "packed,optimised"]
    packed, optimised = totals(trace, "--fabric", "fat-tree:2x2,spines=1,rate=1GB/s", *flags)
    assert packed / optimised == pytest.approx(2, rel=0.05)
    assert {row["placement"] for row in csv_file("r/links.csv")} == {"packed", "optimised"}


EXCHANGES = ["--exchange", "alltoallv,ialltoallv,sparse,window-2,pairwise,bruck,node,two-level"]


def test_every_exchange_and_algorithm_takes_the_wires_time_for_one_message():
    flags = [trace_from("0,80000000\n0,0\n"), "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 1]
    wire = pytest.approx(0.08, rel=0.1)
    assert totals(*flags, "--exchange", "alltoallv,ialltoallv,sparse,pairwise,neighbor,ompi-linear") == [wire] * 6
    # These copy it into a bundle and out again, at 5 GB/s.
    assert totals(*flags, "--exchange", "bruck,node") == [pytest.approx(0.08 + 2 * 0.016, rel=0.01)] * 2
    for algorithm in "ring pairwise linear ompi mpich".split():
        assert totals(*flags, "--algorithm", algorithm) == [wire], algorithm


def test_a_trace_of_many_forms_keeps_its_bytes():
    trace = ROOT / "tests/formats/v1/trace.a2av"
    totals(trace, "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 2, *EXCHANGES)
    wanted = [row["off_node_bytes_sent"] for row in table("ranks", trace, "--ranks-per-node", 2)]
    sent = [row["off_node_bytes_sent"] for row in csv_file("r/ranks.csv")]
    assert sent == [each for each in wanted for _ in EXCHANGES[1].split(",")]


def test_a_message_past_2_gib():
    flags = [trace_from("0,3000000000\n0,0\n"), "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 1]
    assert totals(*flags) == [pytest.approx(3, rel=0.01)]


@needs_simgrid
def test_a_broken_platform_is_an_error():
    Path("p.xml").write_text("<platform version='4.1'><nonsense")
    assert said(a2av("simulate", trace_from("0,1\n1,0\n"), "--fabric", "p.xml", "-o", "r", status=1), "error")
    assert not Path("r").exists()


def platform(text):
    Path("p.yaml").write_bytes(text.encode())
    return ["--platform", "p.yaml"]


@needs_simgrid
@pytest.mark.parametrize("seed", range(3))
def test_flows_end_when_simgrids_do(seed):
    chance = random.Random(seed)
    pairs = sorted({tuple(chance.sample(range(24), 2)) for _ in range(80)})
    flows = [(a, b, chance.randrange(20_000_000, 200_000_000)) for a, b in pairs]
    # SimGrid gives a flow less of a link if its latency is longer.
    Path("p.xml").write_text(XML.read_text().replace('"1us"', '"0us"'))
    ends = run(APPS / "simgrid_flows", "p.xml",
               *(word for a, b, size in flows for word in (f"n{a}", f"n{b}", size)))
    exits = [0] * 24
    for (a, b, _), end in zip(flows, map(float, ends.stdout.split()), strict=True):
        exits[a], exits[b] = max(exits[a], end), max(exits[b], end)
    trace = trace_from("src,dst,bytes\n23,23,1\n" + "".join(f"{a},{b},{size}\n" for a, b, size in flows))
    flags = ["--fabric", "p.xml", "--ranks-per-node", 1, "--exchange", "sparse", *platform("off_node_rate: 1000TB/s")]
    assert totals(trace, *flags) == [pytest.approx(max(exits), rel=0.02)]
    assert [float(row["time_s"]) for row in csv_file("r/ranks.csv")] == pytest.approx(exits, rel=0.1, abs=1e-5)


@pytest.mark.parametrize("text", [
    "link_rate: 125 MB/s\n", "\ufeff# mine\r\n\r\nLink-Rate: 1Gbit/s  # one\r\n", "LINK RATE:\t1\xa0Gbps\r",
    "link_rate: 0.125 GByte/s\ncall_time: 1 \u03bcs\noff_node_latency: 2 usec\n---\n",
    '{"link_rate": "125MB/s"}', "---\n  link_rate : '1000 Mbit/s'\n"])
def test_a_platform_file_as_it_is_typed(text):
    trace = trace_from("0,125000000\n0,0\n")
    assert totals(trace, "--ranks-per-node", 1, *platform(text)) == [pytest.approx(1, rel=0.001)]


@pytest.mark.parametrize("text, cause", [
    ("link_rate: 100", "give its unit"), ("link_rate = 1GB/s", "write each setting as in"), ("", "no settings"),
    ("\nlink_speed: 1GB/s", "line 2"), ("call_time: 1us\ncall time: 2us", "twice"), ("call_time: -1us", "call_time"),
    ("format_version: 2", "newer a2av"), ("My cluster\nlink_rate: 1GB/s", "A title needs #"),
    ("call_time: 1us\n---\nlink_rate: 1GB/s", "line 3: a second document"),
    ("alternatives:\n  - {link_rate: 0}", "out of all proportion")])
def test_a_bad_platform_file_is_named(text, cause):
    result = a2av("simulate", trace_from("0,1\n1,0\n"), "--ranks-per-node", 1, *platform(text), "-o", "r", status=1)
    assert cause in said(result, "error")[0] and not Path("r").exists()


def test_explain_finds_the_algorithm_and_tries_what_only_a_model_can():
    text = a2av("simulate", PATTERNS / "wrf-160.a2av", "--ranks-per-node", 40, "--explain", "-o", "r").stdout
    rows = {row["change"]: row for row in csv_file("r/explain.csv")}
    assert rows["sparse"]["verdict"] == "saves" and "A2AV_EXCHANGE=sparse" in rows["sparse"]["how"]
    assert rows["ompi-pairwise"]["verdict"] == "no change"
    assert {"links", "nodes", "two changes", "placement", "imbalance"} <= {row["cause"] for row in rows.values()}
    assert "range" in text and "95% interval" not in text and "ranks balanced" in a2av("info", "r").stdout
    a2av("report", "r")
    assert "are predicted to take" in Path("report.html").read_text()


def test_wrf_on_more_ranks_is_like_the_real_one_and_weak_scaling_keeps_a_ranks_bytes():
    flags = ["--ranks-per-node", 16]
    [real] = totals(PATTERNS / "wrf-64.a2av", *flags)
    assert totals(PATTERNS / "wrf-16.a2av", "--ranks", 64, *flags) == [pytest.approx(real, rel=0.15)]
    strong = sum(int(row["call_bytes"]) for row in csv_file("r/summary.csv"))
    totals(PATTERNS / "wrf-16.a2av", "--ranks", 64, "--scaling", "weak", *flags)
    assert sum(int(row["call_bytes"]) for row in csv_file("r/summary.csv")) == 4 * strong


def test_a_result_calibrates_to_the_rate_that_its_links_had():
    slow = ROOT / "results/emulated-500mbit"
    found = json.loads(a2av("calibrate", "-o", "p.yaml", slow, "--json").stdout)
    [fitted] = found["inputs"]
    assert fitted["measured_s"] == pytest.approx(info(slow)["total_s"], rel=0.05)
    assert fitted["predicted_s"] == pytest.approx(fitted["measured_s"], rel=0.1)
    assert "on_node_rate" in found["undetermined"] and found["algorithm"] == "ompi"
    assert found["parameters"]["link_rate"] == pytest.approx(500e6 / 8, rel=0.05)
    flags = ["--ranks", 4, "--ranks-per-node", 1, "--platform", "p.yaml"]
    assert totals(PATTERNS / "wrf-16.a2av", *flags) == [pytest.approx(fitted["predicted_s"], rel=0.01)]


def test_what_cannot_calibrate_is_named():
    for source, cause in [(PATTERNS / "wrf-16.a2av", "has no timings"),
                          (ROOT / "tests/formats/v1/explained", "name its trace")]:
        assert cause in said(a2av("calibrate", "-o", "p.yaml", source, status=1), "error")[0]
    assert not Path("p.yaml").exists()


def test_a_timed_trace_calibrates_itself_and_shows_the_models_error():
    trace = ROOT / "tests/formats/v1/trace.a2av"
    text = a2av("simulate", trace, "-o", "r").stdout
    assert "fitted to the trace's own times" in text and "where it took" in text
    assert json_file("r/run.json")["hosts"] == info(trace)["hosts"]


def test_place_ranks_by_time_and_says_when_the_algorithm_hides_a_gain():
    pairs = "".join(f"{rank},{(rank + 4) % 8},1000000\n" for rank in range(8))
    flags = [trace_from("src,dst,bytes\n" + pairs), "--ranks-per-node", 4, *platform("link_rate: 100MB/s")]
    times = {row["policy"]: row["predicted_s"]
             for row in json.loads(a2av("place", *flags, "--json").stdout)["policies"]}
    assert times["packed"] == pytest.approx(0.04, rel=0.03) and times["optimised"] < 0.001
    text = a2av("place", *flags).stderr
    assert text.index("optimised") < text.index(" packed  ", text.index("with sparse  / packed") + 22)
    assert "No clear gain" not in text
    flags = [trace_from("src,dst,bytes\n0,63,100000\n"), "--ranks-per-node", 8]
    text = a2av("place", *flags, *platform("link_rate: 100MB/s\noff_node_latency: 1ms\non_node_latency: 1ms")).stderr
    assert "No clear gain is predicted for optimised" in text and "hides its gain" in text
