"""The terminal, --json and the page give the same figures, in whatever order the inputs are named."""
import itertools
import json
import re
from pathlib import Path

import pytest
from cli.test_report_content import NEW, OLD, Report, column
from edits import copy_result
from harness import APPS, PATTERNS, ROOT, a2av, capture, info, replay

STORED = ROOT / "tests/formats/v1"
SUITES = sorted(ROOT.glob("results/suite-*"))
SHIPPED = [OLD, NEW, *sorted(OLD.glob("?")), *sorted(NEW.glob("?")),
           *(each for suite in SUITES for each in suite.glob("*/2") if each.parent.name != "links"),
           *(STORED / name for name in ("result", "simulated", "rest/launches", "timeline/result"))]
UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
TIME = r"([\d.]+) ([num]?s)\b"


def seconds_in(text):
    return [pytest.approx(float(number) * UNITS[unit], rel=0.006) for number, unit in re.findall(TIME, text)]


def line_of(text, start):
    return next(line for line in text.splitlines() if line.startswith(start))


def check_platform(path):
    about, text, page = info(path), a2av("info", path).stdout, Report(path)
    total = [about[key] for key in ("total_s", "ci_low_s", "ci_high_s")]
    total = total[:1] if total[1] == total[2] else total
    tile = next(block for block in page.blocks if block["headlines"])["headlines"][0]
    assert seconds_in(tile["value"] + " " + tile["detail"]) == total
    for headline in re.findall(r"^(?:Typical|Predicted) total: .*", text, re.M):
        assert seconds_in(headline) == total
    findings = [each for block in page.blocks if block["headlines"] for each in block["findings"]]
    assert {line for line in text.splitlines() if re.match(r"(?!Note)[A-Z].*\.$", line)} <= set(findings)
    if len(about["launches"]) > 1:
        assert column(page.figures("Launches")[0], "total") == pytest.approx(
            [launch["total_s"] for launch in about["launches"]])


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: "-".join(path.parts[-3:]))
def test_a_shipped_result_has_one_total(path):
    check_platform(path)


def test_a_launch_that_stands_out_counts_everywhere():
    for launch, factor in enumerate((1, 1.01, 0.99, 2), 1):
        copy_result(OLD / "1", f"mixed/{launch}", factor)
    check_platform("mixed")
    assert "Launch 4, of" in Report("mixed").answer
    [compared] = json.loads(a2av("compare", OLD, "mixed", "--json").stdout)["comparisons"]
    assert compared["other_s"] == pytest.approx(info("mixed")["total_s"])
    assert json.loads(a2av("trend", OLD / "1", "--json").stdout)["trends"][0]["results"][0]["total_s"] == pytest.approx(
        info(OLD / "1")["total_s"])


@pytest.mark.parametrize("baseline, other", itertools.permutations([OLD, NEW]))
def test_a_comparison_has_one_ratio(baseline, other):
    [about] = json.loads(a2av("compare", baseline, other, "--json").stdout)["comparisons"]
    verdict = line_of(a2av("compare", baseline, other).stdout, "Verdict")
    ratio = [about[key] for key in ("ratio", "ci_low", "ci_high")]
    assert re.findall(r"\d\.\d{3}", verdict) == [f"{each:.3f}" for each in ratio]
    page = Report(baseline, other)
    assert verdict in page.blocks[0]["findings"] and page.blocks[0]["headlines"][1]["value"] == f"{ratio[0]:.3f}"
    assert column(page.figures("Ratio per case")[0], "ratio")[-1] == pytest.approx(ratio[0])
    assert f" is {max(ratio[0], 1 / ratio[0]):.2f} times as fast" in page.answer


@pytest.mark.parametrize("baseline, other", itertools.permutations(SUITES))
def test_a_suite_has_one_score(baseline, other):
    [about] = json.loads(a2av("suite", "score", baseline, other, "--json").stdout)["scores"]
    score = line_of(a2av("suite", "score", baseline, other).stdout, "Score")
    assert score.startswith(f"Score: {about['score']:.3f} (95% interval: {about['ci_low']:.3f}")
    page = Report(baseline, other)
    assert score in page.blocks[0]["findings"]
    times = [member["total_s"] for member in info(baseline)["members"]]
    assert column(page.figures("Time per member")[0], "time") == pytest.approx(times)
    assert [member["baseline_s"] for member in about["members"]] == pytest.approx(times)


def same_page_in_every_order(baseline, *others):
    """The baseline stays before the other results that it can be compared with."""
    pages = set()
    for order in itertools.permutations([*baseline, *others]):
        if [each for each in order if each in baseline or str(each).startswith("later")][:len(baseline)] == baseline:
            page = Report(*order, "--title", "t")
            pages.add(json.dumps([page.answers, sorted(map(json.dumps, page.blocks))]))
    assert len(pages) == 1
    return page


def test_a_page_does_not_depend_on_the_order_of_its_inputs():
    copy_result(OLD / "1", "later/a", 3, label="same")
    copy_result(OLD / "2", "later/b", 3, label="same")
    page = same_page_in_every_order([OLD], "later/a", "later/b", STORED / "explained")
    assert page.answer.startswith("The fastest of the 3 is emulated-1000mbit.") and "not compared" not in page.answer
    ranked = {a2av("compare", OLD, *order).stdout.split("\n\n")[0]
              for order in itertools.permutations(["later/a", "later/b"])}
    assert len(ranked) == 1


@pytest.mark.parametrize("program", [["halos", 5], ["sends"]], ids=["with calls", "without"])
def test_the_whole_job_is_the_same_everywhere(program):
    trace = "t.a2av"
    capture(2, APPS / "rest", *program)
    for name, flags in (("there", []), ("why", ["--explain"])):
        replay(2, trace, "--samples", 1, "--sync", "barrier", "--max-time", "280s", *flags, "-o", name)
    [about] = json.loads(a2av("compare", trace, "there", "--json").stdout)["comparisons"]
    run = [about[f"predicted_run_s{end}"] for end in ("", "_ci_low", "_ci_high")]
    page = same_page_in_every_order([], trace, "there", "why")
    sentences = [a2av("compare", trace, "there").stdout.splitlines()[0],
                 line_of(a2av("info", "there").stdout, "The whole run"),
                 next(each for each in page.answers[0]["sentences"] if " on there (range" in each)]
    assert [seconds_in(each)[:3] for each in sentences] == [run] * 3


def test_the_shares_of_a_run_add_up():
    for trace in (next((STORED / "timeline").glob("*.a2av")), next((STORED / "rest").glob("*.a2av"))):
        shares = [float(each) for each in re.findall(r"([\d.]+)% to", Report(trace).answers[0]["sentences"][0])]
        about = info(trace)
        assert 90 < sum(shares) < 100.3
        assert shares[0] == pytest.approx(100 * about["computing_s"] / about["run_s"], abs=0.06)


def simulated(name, *flags):
    a2av("simulate", PATTERNS / "wrf-16.a2av", "--ranks-per-node", 4, *flags, "-o", name)
    return name


def test_two_predictions_have_a_range_in_which_their_shared_errors_cancel():
    simulated("usual")
    for name, flags in (("spread", ["--placement", "spread"]), ("slow", ["--link-rate", "2Gbit/s"])):
        [about] = json.loads(a2av("compare", "usual", simulated(name, *flags), "--json").stdout)["comparisons"]
        own = [info(each) for each in ("usual", name)]
        assert own[1]["ci_low_s"] / own[0]["ci_high_s"] < about["ci_low"] < about["ratio"] < about["ci_high"]
        for text in (a2av("compare", "usual", name).stdout, Report("usual", name).answer):
            assert "95%" not in text and "easured" not in text.replace("not measured", "")
    assert about["verdict"] == "slower"


def test_the_traces_own_ranks_are_on_its_curve():
    trace = PATTERNS / "lammps-2.a2av"
    text = a2av("simulate", trace, "--ranks", "2,4,8", "--ranks-per-node", 2, "-o", "r").stdout
    [curve] = info("r")["scaling"]
    assert [point["ranks"] for point in curve["points"]] == [2, 4, 8]
    finding = f"at an efficiency of {curve['points'][-1]['efficiency']:.1%}."
    assert finding in text and finding in a2av("info", "r").stdout and finding in Report("r").answer
    assert len({Path(f"r/{ranks}/summary.csv").read_text().splitlines()[1].split(",")[5] for ranks in (2, 4, 8)}) == 1
