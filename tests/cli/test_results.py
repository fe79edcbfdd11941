"""Results as data: their agreement, info, export, trends and scaling."""
import csv
import json
import shutil
from pathlib import Path

import pytest
from edits import copy_result, edit_json, scale_table
from harness import PATTERNS, ROOT, a2av, csv_file, info, json_file, said

LAUNCHES = ROOT / "results/emulated-1000mbit"
RESULT = LAUNCHES / "1"
TOTAL = json_file(RESULT / "run.json")["totals"][0]["total_s"]
LINKS = ROOT / "results/suite-emulated-1000mbit/links/2"


def drop_last_line(path):
    path.write_text("".join(path.read_text().splitlines(True)[:-1]))


@pytest.mark.parametrize("edit, cause", [
    (lambda: scale_table("r/summary.csv", 1 / 20), "and run.json has"),
    (lambda: scale_table("r/samples.csv", 2), "and samples.csv"),
    (lambda: drop_last_line(Path("r/samples.csv")), "10 samples, and samples.csv has 9"),
    (lambda: edit_json("r/run.json", lambda about: about["totals"][0].update(total_s=1e-3)), "run.json has 1.00 ms"),
])
def test_a_result_whose_files_disagree_is_refused(edit, cause):
    shutil.copytree(RESULT, "r")
    edit()
    for command in (["compare", RESULT, "r", "--fail-if-slower", "5%"],
                    ["info", "r"], ["report", "r"], ["export", "r"]):
        [error] = said(a2av(*command, status=1), "error")
        assert "the files of r disagree" in error and cause in error


def test_a_result_opens_without_its_samples_and_after_a_kill_between_two_files():
    shutil.copytree(RESULT, "r")
    drop_last_line(Path("r/samples.csv"))
    edit_json("r/run.json", lambda about: about.update(complete=False))
    a2av("compare", RESULT, "r", "--fail-if-slower", "200%", status=4)
    shutil.copytree(RESULT, "bare", ignore=shutil.ignore_patterns("samples.csv"))
    a2av("compare", RESULT, "bare", "--fail-if-slower", "200%")


def test_info_of_a_result_and_of_launches():
    assert info(RESULT)["total_s"] == pytest.approx(TOTAL)
    assert json_file(RESULT / "run.json")["trace"]["identity"] in a2av("info", RESULT).stdout
    assert [Path(launch["path"]).name for launch in info(LAUNCHES)["launches"]] == ["1", "2", "3"]
    assert [host["host"] for host in info(LINKS)["bytes_per_s"]] == ["node0", "node1"]
    assert "--late is for a trace" in a2av("info", RESULT, "--late", status=2).stderr
    assert "holds several platforms" in a2av("info", copies("a/1", "b/1"), status=1).stderr


def copies(*names):
    for name in names:
        copy_result(RESULT, f"all/{name}", label="=" + name)
    return "all"


def test_one_table_of_any_results():
    def rows(*arguments):
        return list(csv.DictReader(a2av("export", *arguments, "--format", "csv").stdout.splitlines()))

    cases = rows(copies("a/1", "b/1"), LINKS)
    summary = csv_file(RESULT / "summary.csv")
    assert [float(row["median_s"]) for row in cases] == [float(row["median_s"]) for row in summary] * 2
    assert {(row["label"], row["trace"], row["ranks"], row["hosts"], row["mpi"]) for row in cases} == {
        (f"'={name}", "wrf-16.a2av", "4", "4", "Open MPI v4.1.4") for name in ("a/1", "b/1")}
    assert [float(row["total_s"]) for row in rows("all", "--table", "totals")] == pytest.approx([TOTAL] * 2)
    assert [row["host"] for row in rows(LINKS)] == ["node0", "node1"]
    swept = rows(ROOT / "results/suite-emulated-1000mbit")
    assert {row["imbalance"] for row in swept} == {"", "1", "1.5"}


def days(*milliseconds):
    # The folders' names run against their dates.
    for day, each in enumerate(milliseconds, 1):
        copy_result(RESULT, f"days/{9 - day}", each / 1000 / TOTAL, date=f"2026-03-0{day} 12:00:00 UTC")
    return "days"


@pytest.mark.parametrize("milliseconds, marked, status", [
    ((93, 93, 93, 189), [3], 3),
    ((93, 189, 94, 92), [1], 0),
    ((93, 189, 94, 92, 185), [1, 4], 3),
    ((93, 94, 92, 45), [3], 0),
    ((93, 80, 105, 110), [], 0),
    ((93, 189), [], 0),
    ((93, 94, 92, 93, 189, 188, 190, 189), [4, 5, 6, 7], 3),
])
def test_the_result_that_stands_out(milliseconds, marked, status):
    [trend] = json.loads(a2av("trend", days(*milliseconds), "--json", status=status).stdout)["trends"]
    assert [1000 * point["total_s"] for point in trend["results"]] == pytest.approx(milliseconds)
    assert [day for day, point in enumerate(trend["results"]) if point["stands_out"]] == marked
    assert [host["host"] for host in trend["hosts"]] == ["node0", "node1", "node2", "node3"]


def test_a_step_stands_until_it_is_accepted_or_against_a_baseline():
    folder = days(93, 94, 92, 93, 189, 188, 190, 189)
    assert "lasted for 4 results. To accept it: --since 2026-03-05" in a2av("trend", folder, status=3).stdout
    for date in ("2026-03-05", "2026/3/5"):
        assert "does not stand out" in a2av("trend", folder, "--since", date).stdout
    a2av("trend", folder, "--since", "2026-03-05", "--baseline", "days/8", "days/7", "days/6", status=3)
    a2av("trend", folder, "--baseline", "days/4", "days/3", "days/2")
    result = a2av("trend", folder, "--since", "2026-03-05", "--baseline", LINKS, status=4)
    assert "no result of the baseline" in result.stderr
    assert "no result since" in a2av("trend", folder, "--since", "2027-01-01", status=4).stderr
    assert "not a date" in a2av("trend", folder, "--since", "05.03.2026", status=2).stderr


def test_one_launch_a_side_gets_no_verdict_and_says_what_to_run():
    copy_result(RESULT, "slow", 2)
    result = a2av("compare", RESULT, "slow", "--fail-if-slower", "5%", status=4)
    assert "a2av replay wrf-16.a2av --rescale -o FOLDER" in result.stdout and " slower" not in result.stdout
    copy_result(RESULT, "slowest", 4)
    assert " is 4.00 times as fast as slowest (95%" in a2av("compare", RESULT, "slowest").stdout.splitlines()[0]


def test_a_launch_that_stands_out_is_not_averaged_away():
    assert "The newest is clearly slower: 189 ms, where 93.0 ms is usual." in a2av(
        "trend", days(93, 93, 93, 189), status=3).stdout
    a2av("report", "days")
    page = Path("report.html").read_text()
    assert "189 ms, where 93.0 ms is usual" in page and "stands out: its typical total is 189 ms" in page
    assert "days/5 stands out" in a2av("compare", LAUNCHES, "days").stderr


def test_the_host_that_has_become_slow():
    for day, rate in enumerate([100e6, 101e6, 99e6, 40e6], 1):
        shutil.copytree(LINKS, f"checks/{day}")
        rates = [{"on_node": None, "sent": each, "received": 100e6} for each in (100e6, rate, 100e6)]
        edit_json(f"checks/{day}/run.json", lambda about: about.update(
            date=f"2026-03-0{day}", hosts=["a", "b", "c"], ranks=3, bytes_per_s=rates,
            binding=[{"host": host, "cpus": ""} for host in range(3)]))
    [trend] = json.loads(a2av("trend", "checks", "--json", status=3).stdout)["trends"]
    assert [(host["host"], point["date"]) for host in trend["hosts"] for point in host["results"]
            if point["stands_out"]] == [("b", "2026-03-04")]
    assert info("checks/4")["slow_hosts"] == ["b"]


def test_several_rank_counts_are_a_curve():
    cluster = ["--fabric", "star:8,rate=10Gbit/s", "--ranks-per-node", 1]
    text = a2av("simulate", PATTERNS / "wrf-16.a2av", "--ranks", "2..8", "--keep-shares", *cluster, "-o", "r").stdout
    totals = [json_file(f"r/{ranks}/run.json")["totals"][0]["total_s"] for ranks in (2, 4, 8)]
    [curve] = info("r")["scaling"]
    assert [point["efficiency"] for point in curve["points"]] == pytest.approx(
        [2 * totals[0] / ranks / total for ranks, total in zip((2, 4, 8), totals)])
    assert json_file("r/4/run.json")["trace"]["source_identity"] == info(PATTERNS / "wrf-16.a2av")["identity"]
    compared = a2av("compare", "r/2", "r/4", "r/8").stdout
    assert "Scaling of" in text and "Scaling of" in compared and "Verdict" not in compared
    a2av("report", "r/2", "r/4", "r/8")
    assert "time against ranks" in Path("report.html").read_text()
    assert '"label":"Verdict"' not in Path("report.html").read_text()

    same = json.loads(a2av("compare", "r", "r", "--json", "--fail-if-slower", "5%").stdout)["comparisons"]
    assert [(each["ratio"], each["like_for_like"]) for each in same] == [(1, True)] * 3
    assert "r on 8 ranks has no counterpart" in a2av("compare", "r", "r/2", "--fail-if-slower", "5%", status=4).stderr


def test_a_sweep_over_rank_counts():
    a2av("sweep", "hotspot", "--ranks", "4,8", "--imbalance", "1,2", "-o", "s.a2av")
    a2av("sweep", PATTERNS / "wrf-16.a2av", "--ranks", "2,4", "-o", "w.a2av")
    assert [(about["ranks"], about["calls"]) for about in map(info, sorted(Path().glob("*.a2av")))] == [
        (4, 2), (8, 2), (2, 28), (4, 28)]
    assert "without a comma" in a2av("sweep", "uniform", "--ranks", "1,024", "--bytes", 8, "-o", "x", status=2).stderr


def test_a_grid_is_stored_without_rescaling():
    timed = PATTERNS / "lammps-2.a2av"
    a2av("derive", timed, "--grid", "1x2", "-o", "t.a2av")
    assert [info()[key] for key in ("grid", "identity", "spent_s")] == [
        [1, 2], info(timed)["identity"], info(timed)["spent_s"]]
    assert "not 2" in a2av("derive", timed, "--grid", "2x2", "-o", "x", status=2).stderr


def test_a_trend_does_not_span_two_methods():
    for day in (1, 2, 3, 4):
        copy_result(RESULT, f"days/{day}", 1 if day < 4 else 10, date=f"2026-03-0{day} 12:00:00 UTC", mode="trace",
                    time_of_calls="inside MPI")
        summary = Path(f"days/{day}/summary.csv")
        summary.write_text(summary.read_text().replace("MPI_Alltoallv", "MPI_Ialltoallv"))
    a2av("trend", "days", status=3)
    for day in (1, 2, 3):
        edit_json(f"days/{day}/run.json", lambda about: about.pop("time_of_calls"))
    assert "earlier release" in a2av("compare", "days/3", "days/4").stdout
    assert [len(each["results"]) for each in json.loads(a2av("trend", "days", "--json").stdout)["trends"]] == [3, 1]
