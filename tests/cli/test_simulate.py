import json
from pathlib import Path

import pytest
from harness import BUILD, PATTERNS, ROOT, a2av, csv_file, json_file, said, table, trace_from

pytestmark = pytest.mark.skipif(not (BUILD / "bin/a2av-replay-smpi").exists(), reason="built without SimGrid")

SHAPE = "fat-tree:8x8,spines=4,rate=100Gbit/s"


def totals(trace, *flags, output="r"):
    a2av("simulate", trace, *flags, "-o", output, "--force")
    return [total["total_s"] for total in json_file(f"{output}/run.json")["totals"]]


@pytest.mark.parametrize("fabric", [SHAPE, ROOT / "tests/fabrics/fat-tree.xml"])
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
    assert run["simulated"] and "algorithm ring" in run["simulation"]
    comparison = json.loads(a2av("compare", "my fast", "slow", "--json").stdout)["comparisons"][0]
    assert comparison["ratio"] == pytest.approx(2, rel=0.01) and "simulated" in " ".join(comparison["warnings"])
    assert "--link-rate" in said(a2av("simulate", trace, *flags, status=2), "error")[0]


def test_a_narrow_spine_slows_only_the_placement_that_crosses_it():
    trace = trace_from("src,dst,bytes\n0,2,8000000\n1,3,8000000\n")
    flags = ["--ranks-per-node", 1, "--exchange", "sparse", "--placement", "packed,optimised"]
    packed, optimised = totals(trace, "--fabric", "fat-tree:2x2,spines=1,rate=1GB/s", *flags)
    assert packed / optimised == pytest.approx(2, rel=0.05)
    assert {row["placement"] for row in csv_file("r/links.csv")} == {"packed", "optimised"}


EXCHANGES = ["--exchange", "alltoallv,ialltoallv,sparse,pairwise,bruck,node"]


def test_every_exchange_and_algorithm_takes_the_wires_time_for_one_message():
    flags = [trace_from("0,80000000\n0,0\n"), "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 1]
    wire = pytest.approx(0.08, rel=0.1)
    assert totals(*flags, *EXCHANGES) == [wire] * 6
    for algorithm in "ring ring_light_barrier ring_one_barrier ring_mpi_barrier pair bruck ompi mpich".split():
        assert totals(*flags, "--algorithm", algorithm) == [wire], algorithm


def test_a_trace_of_many_forms_keeps_its_bytes():
    trace = ROOT / "tests/formats/v1/trace.a2av"
    totals(trace, "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 2, *EXCHANGES)
    wanted = [row["off_node_bytes_sent"] for row in table("ranks", trace, "--ranks-per-node", 2)]
    sent = [row["off_node_bytes_sent"] for row in csv_file("r/ranks.csv")]
    assert sent == [each for each in wanted for _ in range(6)]


def test_a_message_past_2_gib_needs_another_exchange():
    flags = [trace_from("0,3000000000\n0,0\n"), "--fabric", "star:2,rate=1GB/s", "--ranks-per-node", 1]
    assert "--exchange sparse" in said(a2av("simulate", *flags, status=1), "error")[0]
    assert 3 < totals(*flags, "--exchange", "sparse")[0] < 3.6


def test_a_broken_platform_is_an_error():
    Path("p.xml").write_text("<platform version='4.1'><nonsense")
    assert said(a2av("simulate", trace_from("0,1\n1,0\n"), "--fabric", "p.xml", "-o", "r", status=1), "error")
    assert not Path("r").exists()
