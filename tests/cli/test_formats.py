"""What a released a2av stored must open whole. The samples in tests/formats are never written again."""
import json
import shutil
import statistics
from pathlib import Path

import pytest
from expected import FORMS
from harness import ROOT, a2av, calls_of, csv_file, info, json_file

VERSIONS = sorted((ROOT / "tests/formats").glob("v*"))
REFERENCE = ROOT / "results"


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_trace_and_its_rank_logs(version):
    a2av("import", version / "logs", "-o", "joined.a2av")
    for trace in (version / "trace.a2av", "joined.a2av"):
        assert calls_of(trace) == FORMS["family"]
        assert a2av("export", trace, "--table", "timings").stdout == (version / "timings.csv").read_text()
        about = info(trace)
        assert about["complete"] and about["hosts"] == ["node0", "node1"] and about["sites"]


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_result(version):
    result = version / "result"
    summary = csv_file(result / "summary.csv")
    comparison = json.loads(a2av("compare", result, result, "--json").stdout)["comparisons"][0]
    assert comparison["ratio"] == 1 and len(comparison["cases"]) == len(summary)
    assert comparison["baseline_s"] == pytest.approx(json_file(result / "run.json")["totals"][0]["total_s"])

    benchmarks = json.loads(a2av("export", result, "--format", "gbench").stdout)["benchmarks"]
    assert sum(each["iterations"] for each in benchmarks if each["run_type"] == "iteration") == len(
        csv_file(result / "samples.csv")
    )
    assert [each["real_time"] for each in benchmarks if each["name"].endswith("_median")] == pytest.approx(
        [float(row["median_s"]) * 1e9 for row in summary]
    )
    summary.sort(key=lambda row: row["exchange"])  # each has a block of its own
    rows = [line.split() for line in a2av("export", result, "--format", "osu").stdout.splitlines() if line[0] != "#"]
    assert [float(row[1]) for row in rows] == pytest.approx(
        [float(row["rank_mean_s"]) * 1e6 for row in summary], abs=1e-3
    )


@pytest.mark.parametrize("name, marks", [("explained", ["node2 is slow", "leaf0"]), ("simulated", ["simulated, not"])])
def test_stored_results_keep_their_extras(name, marks):
    a2av("report", VERSIONS[0] / name, "-o", "r.html")
    assert all(mark in Path("r.html").read_text() for mark in marks)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_trace_with_states(version):
    header, *rows = (version / "states.csv").read_text().splitlines()
    exported = a2av("export", version / "states.a2av", "--table", "states").stdout.splitlines()
    assert exported == [f"{header},resent", *(f"{row},0" for row in rows)]
    assert info(version / "states.a2av")["calls"] == 38


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_stored_settings(version):
    applied = a2av("run", version / "settings", "--", "env").stdout.splitlines()
    assert {"MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=4294967296"} <= set(applied)
    a2av("report", version / "states.a2av", version / "settings")
    assert all(part in Path("report.html").read_text() for part in ("predicted at 0.19", "stays at its peak"))


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_kit_and_its_results(version):
    results = version / "suite"
    scored = a2av("suite", "score", results, results, "--suite", version / "kit", "--json")
    (score,) = json.loads(scored.stdout)["scores"]
    assert score["score"] == 1 and score["problems"] == []
    for member, name, weight in zip(score["members"], ["lammps", "uniform"], [0.75, 0.25], strict=True):
        totals = [json_file(path)["totals"][0]["total_s"] for path in results.glob(f"{name}/2/*/run.json")]
        assert (member["name"], member["weight"], len(totals)) == (name, weight, 2)
        assert member["baseline_s"] == pytest.approx(statistics.geometric_mean(totals))


def test_newer_versions_are_refused():
    shutil.copytree(VERSIONS[0], "copy")
    run = Path("copy/result/run.json")
    run.write_text(run.read_text().replace('"format_version": 1', '"format_version": 99'))
    log = next(Path("copy/logs").iterdir())
    log.write_bytes(log.read_bytes()[:8] + b"\x63" + log.read_bytes()[9:])
    trace = Path("copy/trace.a2av")
    trace.write_bytes(trace.read_bytes()[:8] + b"\x63" + trace.read_bytes()[9:])
    for command in (["compare", "copy/result", "copy/result"], ["import", "copy/logs", "-o", "t"], ["info", trace]):
        assert "format version 99" in a2av(*command, status=1).stderr


def test_the_reference_results_compare():
    text = a2av(
        "compare", REFERENCE / "emulated-1000mbit", REFERENCE / "emulated-500mbit", "--fail-if-slower", "5%", status=3
    ).stdout
    assert "3 launches" in text and "Verdict: slower" in text


def test_a_summary_that_a_spreadsheet_has_saved_again():
    result = VERSIONS[0] / "result"
    shutil.copytree(result, "copy")
    lines = (result / "summary.csv").read_text().replace(",", ";").replace(".", ",").splitlines()
    Path("copy/summary.csv").write_text("\ufeff" + "\r\n".join([lines[0].upper(), *reversed(lines[1:])]))
    assert json.loads(a2av("compare", result, "copy", "--json").stdout)["comparisons"][0]["ratio"] == 1


def test_a_stored_capture_with_the_rest_and_what_was_made_of_it():
    """These were written by efb567e."""
    stored = VERSIONS[0] / "rest"
    a2av("import", stored / "logs", "-o", "joined.a2av")
    for trace in (stored / "trace.a2av", "joined.a2av"):
        assert a2av("export", trace, "--table", "point-to-point").stdout == (stored / "pairs.csv").read_text()
        assert info(trace)["computing_s"] > 0 and info(trace)["timeline"] is None
    launches = stored / "launches"
    assert len(info(launches)["launches"]) == 2 and "The rest of the application's" in a2av("info", launches).stdout

    def job(there):
        line = ["compare", launches, there, "--application", stored / "trace.a2av", "--json"]
        return json.loads(a2av(*line).stdout)["comparisons"][0]

    assert job(launches)["predicted_spent_s"] > 0 and "Capture the job again" in job(launches)["prediction"][-1]
    assert job(stored / "simulated")["predicted_run_s"] > 0
    a2av("simulate", stored / "trace.a2av", "--platform", stored / "platform.yaml", "-o", "r")


def test_a_stored_timeline():
    stored = VERSIONS[0] / "timeline"
    a2av("import", stored / "logs", "-o", "joined.a2av")
    assert info("joined.a2av")["timeline"] == info(stored / "trace.a2av")["timeline"]
    assert info("joined.a2av")["timeline"]["share_of_run"] == 1
    job = json.loads(a2av("compare", stored / "trace.a2av", stored / "result", "--json").stdout)["comparisons"][0]
    assert job["predicted_run_s"] == json_file(stored / "result/run.json")["whole_run"]["runs"][0]["run_s"]
