"""What a page opens with, and what stays out of the reader's way."""
import re
import time
from pathlib import Path

import pytest
from cli.test_advice import slower_nights
from cli.test_report_answers import PAIRS, SUITES, timed_run
from cli.test_sweep import sweep_with
from harness import APPS, PATTERNS, ROOT, a2av, capture, replay
from page import Page

RESULTS = [ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500)]


def captured():
    """Rank 1 computes longer, and no call is an all-to-all."""
    capture(2, APPS / "by_hand", "delayed", 1, 30)
    return ["t.a2av"]


def whole_job():
    captured()
    for name in ("here", "there"):
        replay(2, "t.a2av", "--mode", "trace", "--samples", 1, "-o", name)
    return ["t.a2av", "here", "there"]


def simulated(*flags):
    a2av("simulate", PATTERNS / "lammps-2.a2av", "-o", "planned", *flags)
    return ["planned"]


def scaling():
    return [PATTERNS / "lammps-2.a2av", *simulated("--ranks", "4,6,12", "--ranks-per-node", 2)]


KINDS = {
    "Where each rank's run went": captured,
    "Where each run went": lambda: [Path(captured()[0]).rename("first.a2av"), *captured()],
    "Who sends": lambda: ["wrf"],
    "The whole run": whole_job,
    "The whole run on each platform": lambda: whole_job()[1:],
    "Time on each platform": lambda: RESULTS,
    "Ratio per member": lambda: SUITES,
    "Slowdown against imbalance": lambda: [sweep_with("r", lambda size, imbalance: size * imbalance * 1e-9)],
    "The calls in each combination": lambda: simulated("--ranks-per-node", 1, "--link-rate", "1Gbit/s,9Gbit/s",
                                                       "--latency", "1us,2us"),
    "lammps-2.a2av: time against ranks": scaling,
    "By date": lambda: [slower_nights()],
    "Predicted time with the settings": lambda: [ROOT / "tests/formats/v1/settings"],
    "What each link delivers": lambda: [SUITES[0] / "links/2"],
}


@pytest.mark.parametrize("title", KINDS)
def test_it_opens_with_one_sentence_one_picture_and_one_thing_to_do(browser, title):
    page = Page(browser, *KINDS[title]())
    assert page.all("#answer h4")[0].text.startswith(title)
    assert [len(page.all(f"#answer > {part}")) for part in (".opening", "figure", ".advice")] == [1, 1, 1]
    assert len(page.all(".opening")[0].text.split()) <= 45
    for width, height in ((1280, 800), (390, 800)):
        page.resize(width, height)
        assert page.box(page.all("#answer .plot svg")[0])["top"] < height - 150
    script = "return [...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility()).length"
    assert browser.execute_script(script, ".warnings li, #answer > p ~ details p") == 0
    page.check()
    text = page.all("body")[0].text
    assert not re.search("`|Follow the advice|interval: unknown|[Nn]either can be called|Measure it", text)


def test_a_job_without_all_to_all_calls_is_not_said_to_have_any(browser):
    inputs = whole_job()
    for page in (Page(browser, *each) for each in (inputs, inputs[:1], inputs[1:], inputs[1:2])):
        assert not re.search("[Ii]ts all-to-all calls|a2av tune", page.answer())
        assert "as fast as" not in page.all(".opening")[0].text


def test_a_typical_step_marks_the_delay_and_time_goes_by_function_and_site(browser):
    page = Page(browser, *captured())
    assert page.all(".opening")[0].text.startswith("Rank 1 computes")
    step = page.figure("A typical step")
    page.press(step, "Show The delay that costs most: rank 1")
    assert (page.tip(step)["rank"], page.tip(step)["is"]) == ("1", "the delay")
    periods = page.saved(step)
    assert {(row["rank"], row["is"]) for row in periods} >= {("0", "wait"), ("0", "computing"), ("1", "computing")}
    delay = next(row for row in periods if row["is"] == "the delay")
    assert float(delay["to (s)"]) - float(delay["time into the step (s)"]) > 0.04
    assert page.tips(page.figure("Time by function"), 1)[0]["function"] == "MPI_Probe"
    assert page.tips(page.figure("Time by site"), 1)[0]["site"].startswith("MPI_Probe in ")


def test_two_runs_are_not_given_a_cause_that_both_have(browser):
    runs = [timed_run(name, "abab", PAIRS, lambda *_: seconds) for name, seconds in (("quick", 0.01), ("slow", 0.04))]
    answer = Page(browser, *runs).answer()
    assert "Nothing that the two captures record explains the difference." in answer and "off-node" not in answer


def test_each_combination_is_a_bar_with_its_values(browser):
    page = Page(browser, *KINDS["The calls in each combination"]())
    bars = page.saved(page.figure("The calls in each"))
    assert [bar["combination"] for bar in bars] == ["9Gbit/s, 1us", "9Gbit/s, 2us", "1Gbit/s, 1us", "1Gbit/s, 2us"]


def test_a_scaling_curve_marks_its_rank_counts(browser):
    page = Page(browser, *scaling())
    assert [text.text for text in page.all("#answer svg text") if text.text.isdigit() and text.text != "0"] == [
        "4", "6", "12"]


def test_the_fastest_placement_has_its_hottest_link_and_a_missing_fabric_is_named(browser):
    flags = ["wrf-16", "--ranks-per-node", 4, "--placement", "launched,spread,random,packed,optimised"]
    fabric = ["--fabric", "fat-tree:2x2,spines=1"]
    printed = a2av("simulate", *flags, *fabric, "-o", "r").stdout
    fastest = re.findall("Hottest links under (.*):", printed)[1]
    page = Page(browser, "r")
    assert "Hottest link" in page.figure(f"Load on the links, placement {fastest}").text
    a2av("simulate", *flags, "-o", "plain")
    page = Page(browser, "plain", *fabric)
    page.unfold()
    assert "is not drawn on the fabric" in page.all("body")[0].text


def test_a_typed_rank_starts_anew_after_a_pause_and_works_in_the_heat_map(browser):
    page = Page(browser, PATTERNS / "wrf-160.a2av")
    for title, name in (("Peers per rank", "rank"), ("Who sends", "sender")):
        for rank in ("1", "2", "107"):
            page.type(page.figure(title), rank)
            assert page.tip(page.figure(title))[name].split()[0] == rank
            time.sleep(1.1)


def test_a_phone_keeps_labels_apart_from_values_and_says_where_columns_hide(browser):
    page = Page(browser, PATTERNS / "lammps-2.a2av", ROOT / "tests/formats/v1/explained")
    cues = page.all(".cue")
    assert not any(cue.is_displayed() for cue in cues)
    page.resize(360)
    page.settle()
    hidden = [each.get_property("scrollWidth") > each.get_property("clientWidth") + 1 for each in page.all(".scroll")]
    assert any(hidden) and [cue.is_displayed() for cue in cues] == hidden
    script = "return [getComputedStyle(arguments[0]).columnGap, getComputedStyle(arguments[0], '::before').display]"
    cells = {tuple(browser.execute_script(script, cell)) for cell in page.all(".prose td")}
    assert cells == {("16px", "block"), ("normal", "block")}
