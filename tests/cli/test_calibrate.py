"""`calibrate` on what a vendor sends, and the platforms that come of it."""
import csv
import json
import statistics
from pathlib import Path

import pytest
from harness import PATTERNS, ROOT, a2av, csv_file, json_file, said

CLUSTERS = ROOT.parent / "shared/data/public/clusters"
SIZES = [1 << power for power in range(0, 21, 2)]
COLUMNS = ["function", "nodes", "ranks_per_node", "bytes", "time_s"]


def seconds(nodes, size):
    """Of a machine with 8 ranks a node, whose messages take twice as long from 256 B to 4 KiB."""
    step = 2 if 256 <= size <= 4096 else 1
    return float(f"{7 * (0.5e-6 + size / 2e9) + (nodes - 1) * 64 * step * (0.2e-6 + size / 5e9):.8f}")


def table(*node_counts, separator=","):
    rows = [COLUMNS] + [["alltoallv", nodes, 8, size, seconds(nodes, size)] for nodes in node_counts for size in SIZES]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def osu(nodes, title="# OSU MPI All-to-Allv Personalized Exchange Latency Test v5.9", more=""):
    columns = more and "   Min Latency(us)   Max Latency(us)  Iterations"
    return f"{title}\n# Size       Avg Latency(us){columns}\n" + "".join(
        f"{size:<10}{seconds(nodes, size) * 1e6:20.2f}{more}\n" for size in SIZES)


def imb(*node_counts):
    return "#    Intel(R) MPI Benchmarks 2019 Update 3, MPI-1 part\n# Alltoallv\n" + "".join(
        f"\n#-----\n# Benchmarking Alltoallv \n# #processes = {8 * nodes} \n"
        "# ( 8 additional processes waiting in MPI_Barrier)\n"
        "#-----\n       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n"
        + "".join(f"{size:13}{1000:13}{0.01:13}{seconds(nodes, size) * 1e6:13.2f}{0.5:13}\n" for size in SIZES)
        + '      4194304 out-of-mem.; needed X=   1.501 GB; use flag "-mem X"\n' for nodes in node_counts)


def calibrated(*arguments):
    return json.loads(a2av("calibrate", "-o", "p.yaml", "--force", "--json", *arguments).stdout)


def saved(name, text):
    Path(name).write_bytes(text.encode())
    return name


def total(trace, *flags):
    result = a2av("simulate", trace, *flags, "-o", "r", "--force")
    return json_file("r/run.json")["totals"][0] | {"text": result.stdout}


def test_a_table_calibrates_and_its_range_grows_with_the_distance():
    found = calibrated(saved("few.csv", table(1, 2)), "--check", "few.csv", saved("more.csv", table(4, 32)))
    spans = {}
    for check in found["checks"]:
        assert check["ci_low_s"] < check["measured_s"] * 1.1 and check["measured_s"] < check["ci_high_s"]
        assert check["nodes"] > 2 or check["predicted_s"] == pytest.approx(check["measured_s"], rel=0.02)
        spans[check["nodes"]] = check["ci_high_s"] / check["ci_low_s"]
    assert 1.3 * spans[2] < spans[4] < spans[32] / 1.3
    assert {"link_loss", "further_link_loss", "crowding_time"} <= set(found["published"])
    assert "from published machines" in Path("p.yaml").read_text()
    # The engine agrees with the fit, in the step too.
    for size in (1024, 65536):
        a2av("generate", "uniform", "--ranks", 16, "--bytes", size, "-o", "t.a2av", "--force")
        assert total("t.a2av", "--platform", "p.yaml")["total_s"] == pytest.approx(seconds(2, size), rel=0.25)


@pytest.mark.parametrize("files, flags", [
    ({"a.txt:1x8": osu(1), "b.txt:2X8": osu(2)}, []),
    ({"a:1x8": osu(1, "== Nodes = 1\n\n# OSU MPI All-to-Allv Personalized Exchange Latency Test\n"
                      "# Datatype: MPI_CHAR."),
      "b:2x8": "2 more processes have sent help message\r\n"
      + osu(2, more="  1.0  9999.0  100").replace("\n", "\r\n")}, []),
    ({"a:1x8": "".join(f"0: {line}\n" for line in osu(1).splitlines()), "b:2x8": osu(2) + osu(2)}, []),
    ({"imb.out": imb(1, 2)}, ["--ranks-per-node", 8]),
    ({"imb.out:2x8": imb(1, 2)}, []),
    ({"t.csv": "Offer B;;\n\n" + table(2, 1, separator=";").replace("0.", "0,").replace("alltoallv", "MPI_Alltoallv")
      .replace("ranks_per_node", "Ranks per node")}, []),
    ({"t.tsv": "\ufeff" + table(1, 2, separator="\t").upper()}, [])])
def test_each_form_gives_the_same_platform(files, flags):
    wanted = calibrated(saved("clean.csv", table(1, 2)))["parameters"]
    for name, text in files.items():
        saved(name.split(":")[0], text)
    assert calibrated(*files, *flags)["parameters"] == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("name, text, cause", [
    ("osu.txt", osu(1), "osu.txt:NODESxRANKS_PER_NODE"), ("imb.txt", imb(1), "--ranks-per-node"),
    ("imb.txt:1x8", imb(2), "16 processes"),
    ("t.csv", table(1).replace("time_s", "time"), "time_s, time_ms or time_us"),
    ("t.csv", "some words\n", "no output of OSU or IMB"),
    ("t.csv", table(1).replace("alltoallv", "put"), "that function")])
def test_an_unclear_input_is_named(name, text, cause):
    saved(name.split(":")[0], text)
    assert cause in said(a2av("calibrate", "-o", "p.yaml", name, status=1), "error")[0] and not Path("p.yaml").exists()


def test_a_row_that_cannot_be_run_is_listed():
    flags = [saved("few.csv", table(1, 2)), "--check", saved("odd.csv", ",".join(COLUMNS) + "\nibcast,4,8,64,1e-5\n")]
    [check] = calibrated(*flags)["checks"]
    assert check["predicted_s"] is None and "does not have that function" in check["not_run"]
    assert "Not run: 1 row of ibcast" in a2av("calibrate", "-o", "p.yaml", "--force", *flags).stdout


@pytest.mark.skipif(not CLUSTERS.exists(), reason="the published times are not at hand")
def test_a_published_machine_is_predicted_from_eight_nodes():
    header, *rows = (CLUSTERS / "archer2-ofi.csv").read_text().splitlines()
    for name, few in (("few.csv", True), ("more.csv", False)):
        saved(name, "\n".join([header, *(row for row in rows if (int(next(csv.reader([row]))[3]) <= 8) == few)]))
    checks = calibrated("few.csv", "--check", "more.csv")["checks"]
    assert statistics.median(max(ratio, 1 / ratio)
                             for ratio in (each["predicted_s"] / each["measured_s"] for each in checks)) < 1.3


def test_shipped_platforms_go_by_name_and_bring_their_nodes():
    for name, hosts in (("ARCHER2", 2), ("dane", 2), ("niagara", 4)):
        assert total(PATTERNS / "wrf-160.a2av", "--platform", name)["total_s"] > 0
        assert len(json_file("r/run.json")["hosts"]) == hosts


def test_sending_all_at_once_is_not_advised_for_a_dense_pattern():
    a2av("generate", "uniform", "--ranks", 200, "--bytes", 64, "-o", "t.a2av")
    a2av("simulate", "t.a2av", "--ranks-per-node", 100, "--explain", "--exchange",
         "alltoallv,sparse,window-8,two-level", "--placement", "launched,packed", "-o", "r")
    rows = {row["change"]: row for row in csv_file("r/explain.csv")}
    assert rows["sparse"]["verdict"] != "saves" and float(rows["sparse"]["saving"]) < -1
    assert float(rows["two-level"]["saving"]) > 0.3


def test_an_old_library_is_not_inherited_in_silence():
    flags = [PATTERNS / "wrf-160.a2av", "--ranks", 4096, "--ranks-per-node", 64]
    old, new = total(*flags), total(*flags, "--algorithm", "ompi")
    assert "under today's Open MPI" in old["text"] and "today's" not in new["text"]
    assert new["total_s"] < old["total_s"] / 10
