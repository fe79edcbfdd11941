import json
import os
import shutil
from pathlib import Path

import pytest
from harness import PATTERNS, ROOT, a2av, csv_file, said, trace_from

FABRICS = ROOT / "tests/fabrics"


@pytest.fixture
def pairs():
    return trace_from("src,dst,bytes\n0,2,1000\n2,0,1000\n1,3,1000\n3,1,1000\n")


def loads(*arguments):
    return {row["policy"]: row for row in json.loads(a2av("place", *arguments, "--json").stdout)["policies"]}


def test_the_file_goes_to_standard_output_and_the_advice_to_standard_error(pairs):
    result = a2av("place", pairs, "--hosts", "a:2,b:2", "--format", "slurm")
    hosts = result.stdout.splitlines()
    assert hosts[0] == hosts[2] != hosts[1] == hosts[3]
    assert "--distribution=arbitrary" in result.stderr and "Only a replay confirms" in result.stderr


def test_threads_get_cores_of_their_own(pairs):
    wanted = "rank 0=a slot=0-3\nrank 1=a slot=4-7\nrank 2=b slot=0-3\nrank 3=b slot=4-7\n"
    flags = [pairs, "--policy", "packed", "--cpus-per-rank", 4]
    assert a2av("place", *flags, "--hosts", "tiny:3,a:8,b:9").stdout == wanted
    assert a2av("place", *flags, "--hosts", "a,b", "--ranks-per-node", 2).stdout == wanted
    assert "srun -n 4 -c 4" in a2av("place", *flags, "--hosts", "a:16", "--format", "slurm").stderr
    assert "only 3 slots" in a2av("place", *flags, "--hosts", "a:15", status=1).stderr


def test_policies_are_compared(pairs):
    rows = loads(pairs, "--nodes", 2, "--ranks-per-node", 2)
    assert (rows["packed"]["off_node_bytes"], rows["packed"]["busiest_node_bytes"]) == (4000, 2000)
    assert rows["spread"]["off_node_bytes"] == rows["optimised"]["off_node_bytes"] == 0


def test_a_fabric_gives_hosts_hops_and_the_hottest_links(pairs):
    flags = ["--fabric", FABRICS / "topology.conf", "--ranks-per-node", 1, "--policy", "packed"]
    result = a2av("place", pairs, *flags)
    assert "rank 3=n04 slot=0" in result.stdout
    assert result.stderr.split("Hottest links")[1].splitlines()[2].split()[:2] == ["left", "top"]
    rows = loads(pairs, *flags)
    assert (rows["packed"]["mean_hops"], rows["optimised"]["mean_hops"]) == (4, 2)
    assert "stray" in said(a2av("place", pairs, *flags, "--hosts", "n0[1-3],stray"), "warning")[0]


@pytest.mark.parametrize(
    "flags, status, message",
    [
        (["--hosts", "a:1,b:2"], 1, "only 3 slots"),
        ([], 2, "--hosts"),
        (["--nodes", 2, "--policy", "best"], 2, "optimised"),
        (["--hosts", "a:1,b:3", "--format", "cray"], 1, "same number of slots"),
        (["--nodes", 2, "--fabric", "no-such.conf"], 1, "neither a file nor a shape"),
        (["--hosts", "./absent"], 1, "cannot read"),
    ],
)
def test_a_job_that_cannot_be_placed_says_why(pairs, flags, status, message):
    assert message in said(a2av("place", pairs, *flags, "-o", "f", status=status), "error")[0]
    assert not Path("f").exists()


def test_a_report_puts_assumed_nodes_on_a_maps_hosts_and_tells_like_named_platforms_apart(pairs):
    for name, rate in (("old", 1000), ("new", 500)):
        shutil.copytree(ROOT / f"results/emulated-{rate}mbit", f"{name}/wrf")
    result = a2av("report", pairs, "old/wrf", "new/wrf", "--ranks-per-node", 1, "--fabric", FABRICS / "topology.conf")
    page = Path("report.html").read_text()
    assert not said(result, "warning") and '"n04"' in page and "new/wrf against old/wrf" in page


def test_a_wide_placement_table_is_asked_to_name_its_columns():
    Path("table.csv").write_text("id,where,remark\n0,b,x\n1,a,x\n")
    trace = trace_from("src,dst,bytes\n0,1,7\n")
    result = a2av("simulate", trace, "--placement", "table.csv", "--ranks-per-node", 1, status=1)
    assert "line 2" in result.stderr and "call those two columns rank and host" in result.stderr


@pytest.mark.parametrize(
    "table",
    [
        "MPI_Rank,allocation\n0,b\n1,a\n2,b\n3,a\n",
        "where;id\nb;0\nb;2\na;1\na;3\n",
        "id,address\n0.0,10.0.0.2\n1.0,10.0.0.1\n2.0,10.0.0.2\n3E+00,10.0.0.1\n",
        "Core,Node name,MPI rank\n0,b,0\n0,a,1\n1,b,2\n1,a,3\n",
    ],
)
def test_a_placement_table_may_name_its_columns_as_it_likes(table):
    trace = trace_from("src,dst,bytes\n0,2,100\n1,3,100\n0,1,7\n")
    Path("table.csv").write_text(table)
    a2av("simulate", trace, "--placement", "table.csv", "--ranks-per-node", 2, "-o", "r")
    assert sorted(row["off_node_bytes_sent"] for row in csv_file("r/nodes.csv")) == ["0", "7"]


def test_a_seed_gives_the_same_placement():
    flags = ["place", PATTERNS / "wrf-64.a2av", "--nodes", 4]
    assert a2av(*flags).stdout == a2av(*flags).stdout != a2av(*flags, "--policy", "packed").stdout


def test_optimised_matches_the_published_wrf_rankfile():
    if "A2AV_PUBLIC_DATA" not in os.environ:
        pytest.skip("A2AV_PUBLIC_DATA is not set")
    a2av("import", Path(os.environ["A2AV_PUBLIC_DATA"]) / "wrf-160", "-o", "t.a2av")
    rows = loads("t.a2av", "--nodes", 4, "--ranks-per-node", 40)
    assert rows["optimised"]["busiest_node_bytes"] <= 0.04 * rows["packed"]["busiest_node_bytes"]
