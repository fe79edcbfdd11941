"""What a run's calls cost, and replays that are estimated from a sample of them."""
import json
from pathlib import Path

import pytest
from harness import APPS, PATTERNS, a2av, capture, csv_file, info, json_file, replay, said, trace_from


@pytest.mark.timed
def test_run_and_spent_agree_with_the_applications_own_clock():
    printed = capture(2, APPS / "long_run", 2000, "distinct").stdout.splitlines()
    run, spent = max((tuple(map(float, line.split())) for line in printed), key=lambda rank: rank[1])
    facts = info()
    # Our run encloses the application's, and its calls enclose ours. Its stalls alone are 0.5 s.
    assert 0.999 * run < facts["run_s"] < run + 0.2 and 0.4 < facts["spent_s"] < 1.001 * spent
    assert facts["share_of_run"] == pytest.approx(facts["spent_s"] / facts["run_s"])
    assert facts["findings"][0].startswith("Rank 1 computes") and facts["waiting_share"] > 0.1
    assert sum(cohort["calls"] for cohort in facts["cohorts"]) == 2000
    text = a2av("info", "t.a2av").stdout
    assert "Rank 0 spent most in all-to-all calls" in text.split("\n\n")[2] and "cohorts" in text


@pytest.mark.timed
def test_many_distinct_matrices_are_estimated_and_two_replays_pair_up():
    trace = trace_from("call,src,dst,bytes\n" + "".join(f"{call},0,1,{1 + call}\n" for call in range(60_000)))
    for name in "ab":
        text = replay(2, trace, "--draw", "2s", "-o", name).stdout
        run = json_file(f"{name}/run.json")
        total = run["totals"][0]
        assert run["complete"] and total["spent_ci_low_s"] < total["spent_s"] < total["spent_ci_high_s"]
        assert total["ci_low_s"] < total["total_s"] < total["ci_high_s"]
        assert f"Estimated from {run['drawn']['calls']:,} calls" in text and "cohort" in a2av("info", name).stdout
    fewer, more = sorted(({row["case"] for row in csv_file(f"{name}/summary.csv") if row["samples"] != "0"}
                          for name in "ab"), key=len)
    assert len(fewer & more) > 0.9 * len(fewer) and {int(case) // 6000 for case in fewer} == set(range(10))
    comparison = json.loads(a2av("compare", "a", "b", "--json").stdout)["comparisons"][0]
    assert comparison["complete"] and len(comparison["cases"]) == len(fewer & more) and comparison["spent_ratio"] > 0
    a2av("report", trace, "a", "b")
    assert "The heaviest cohorts" in Path("report.html").read_text()


@pytest.mark.timed
def test_spent_holds_the_stalls_that_the_typical_total_drops():
    capture(2, APPS / "long_run", 60_000, "repeated", 200)  # 2 s in all, far above what a scheduler adds
    replay(2, "t.a2av", "--mode", "trace", "--draw", "6s", "-o", "r")
    run = json_file("r/run.json")
    assert run["drawn"] and run["totals"][0]["spent_s"] - run["totals"][0]["spent_transfer_s"] > 1


def test_explain_without_data_draws_no_conclusion():
    result = replay(2, trace_from("0,9\n9,0\n"), "--explain", "--max-time", "1ms", "-o", "r", status=4)
    assert "No conclusion" in result.stdout and "No change" not in result.stdout
    assert {row["verdict"] for row in csv_file("r/explain.csv")} == {"unclear"}


@pytest.mark.timed
def test_even_traffic_has_no_imbalance_to_blame_and_bytes_to_self_have_a_limit():
    replay(2, trace_from("4194304,1\n1,4194304\n"), "--explain", "--max-time", "3s", "-o", "r")
    assert "imbalance" not in {row["cause"] for row in csv_file("r/explain.csv")}
    explain = json_file("r/run.json")["explain"]
    assert explain["limit_s"] == pytest.approx(2 * 4194304 / explain["bytes_per_s"][0]["to_self"], rel=0.01)


def test_rescaling_says_what_it_did_to_the_shares():
    flags = [PATTERNS / "wrf-160.a2av", "--rescale", "--samples", 1, "--force", "-o", "r"]
    before = f"{100 * info(flags[0])['self_bytes'] / info(flags[0])['total_bytes']:.1f}%"
    assert f"to self go from {before} to 73.8%" in said(replay(2, *flags), "warning")[0]
    assert f"to self go from {before} to {before}" in said(replay(2, *flags, "--keep-shares"), "warning")[0]
    assert "--keep-shares keeps" in said(a2av("derive", flags[0], "--ranks", 2, "-o", "small.a2av"), "note")[0]


def test_advice_on_memory_counts_the_scale_that_was_given():
    def advised(*flags):
        return float(said(replay(2, trace, *flags, "-o", "r", status=1), "error")[0].split()[-1])

    trace = trace_from(f"0,{2**47}\n{2**47},0\n")
    assert advised("--scale-bytes", 0.1) == pytest.approx(advised(), rel=0.6)
