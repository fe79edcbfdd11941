"""How a report sets its inputs against each other, and what it tells the reader to do."""
import os
import re
import shutil
from pathlib import Path

import pytest
from cli.test_collective_profiler import HEAD, block, imported, location
from cli.test_report_content import NEW, OLD, Report, column
from edits import copy_result, edit_json
from harness import APPS, ROOT, a2av, capture, replay, trace_from, with_few_samples

SUITES = [ROOT / f"results/suite-emulated-{rate}mbit" for rate in (1000, 500)]
EXPLAINED = ROOT / "tests/formats/v1/explained"


def timed_run(name, hosts, patterns, seconds, late=lambda call, rank: 0):
    """`patterns` has each one's calls and counts. `seconds` and `late` are of a call and a rank."""
    calls = sum(len(own) for own, _ in patterns)
    ranks = range(len(hosts))

    def times(of):
        return HEAD + "".join(f"# Call {call}\n" + "".join(f"{of(call, rank):.6f}\n" for rank in ranks) + "\n"
                              for call in range(calls))

    Path(name + ".d").mkdir()
    os.chdir(name + ".d")
    imported({
        "send-counters.job1.rank0.txt": "".join(
            block(len(hosts), 8, ", ".join(map(str, own)), rows) for own, rows in patterns),
        "alltoallv_locations_comm0_rank0.md": location(f"0-{calls - 1}", f"0-{len(hosts) - 1}", *hosts),
        "alltoallv_execution_times.rank0_comm0_job7.md": times(seconds),
        "alltoallv_late_arrival_times.rank0_comm0_job8.md": times(late),
    })
    os.chdir("..")
    return Path(name + ".d/t.a2av").rename(name)


PAIRS = [(range(20),
          "Rank(s) 0: 0 9000 0 0 \nRank(s) 1: 9000 0 0 0 \nRank(s) 2: 0 0 0 9000 \nRank(s) 3: 0 0 9000 0 \n")]


@pytest.mark.parametrize("slower, sure", [(0.011, "It is not clear whether near and apart differ"),
                                          (0.04, "near is 4.00 times as fast as apart")])
def test_two_captures_are_set_against_each_other(slower, sure):
    report = Report(timed_run("apart", "abab", PAIRS, lambda *_: slower),
                    timed_run("near", "aabb", PAIRS, lambda *_: 0.01))
    assert len(report.answers) == 1 and report.answer.startswith(sure)
    assert f"of the calls is {20_000 * slower:.0f} ms on apart, and 200 ms on near." in report.answer
    assert report.blocks[0]["headlines"][1]["value"] == f"{0.01 / slower:.3f}"
    assert "another placement: 100.0% of the bytes leave their node in apart, and 0.0% in near." in report.answer
    assert "only what the network costs. In apart that is predicted to be" in report.answer
    for title in ("Time per rank", "Calls"):
        ticks = [re.findall(r"text-anchor=.end.[^>]*>([^<]*)", each["drawings"][0]["svg"])
                 for each in report.figures(title)]
        assert ticks[0] == ticks[1] != []


def test_the_costliest_pattern_leads_everywhere_however_few_its_bytes():
    patterns = [(range(10 * i, 10 * i + 10), f"Rank(s) 0-1: {1000 - 100 * i} 50 \n") for i in range(7)]
    report = Report(timed_run("t", "ab", patterns, lambda call, _: 0.5 if call >= 60 else 0.01))
    assert "Pattern 6 costs most" in report.answer and "Pattern 6 costs most" in " ".join(report.blocks[0]["findings"])
    assert column(report.figures("The costliest patterns")[0], "pattern")[0] == 6
    assert report.figures("Who sends")[0]["maps"][1]["name"] == "Pattern 6"
    calls = report.figures("Calls")[0]
    assert column(calls, "")[-1] == re.search(r">(pattern \d)<", calls["drawings"][0]["svg"])[1] == "pattern 6"


def test_binning_keeps_a_quick_pattern_and_one_long_call_does_not_flatten_the_rest():
    patterns = [([call for call in range(3000) if call % 10], "Rank(s) 0-1: 90 90 \n"),
                (range(0, 3000, 10), "Rank(s) 0-1: 1 1 \n")]
    calls = Report(timed_run("t", "ab", patterns, lambda call, _: 9 if call == 7 else 0.02 if call % 10 else 0.01)
                   ).figures("Calls")[0]
    quick = [time for time in column(calls, "time") if time == 0.01]
    assert len(quick) == 100 and len(column(calls, "time")) == 1000
    svg = calls["drawings"][0]["svg"]
    assert "one goes on past the axis" in svg and "40 ms" in svg and "9.00 s" in calls["highlights"][0]["text"]


def test_the_model_is_shown_beside_the_times_and_lock_step_as_a_staircase():
    size = 16
    fan_out = [(range(5), f"Rank(s) 0: 0{' 500000' * (size - 1)} \nRank(s) 1-{size - 1}:{' 0' * size} \n")]
    report = Report(timed_run("t", "a" * size, fan_out, lambda _, rank: 0.001 * (rank or size - 1)))
    fit = report.figures("The model beside")[0]
    assert column(fit, "measured") == pytest.approx([0.015, 0.075]) and 0.8 < column(fit, "ratio")[-1] < 1.25
    picture = report.figures("One call in the model")[0]
    since = "time since the first rank came"
    starts = [start for rank, kind, start in zip(*(column(picture, name) for name in ("rank", "is", since)))
              if kind == "moving bytes" and rank > 0]
    assert len(starts) == size - 1 and all(later - earlier > 0.0005 for earlier, later in zip(starts, starts[1:]))


def test_where_the_run_went_and_the_whole_job():
    capture(2, APPS / "nest", 5)
    for name in ("here", "there"):
        replay(2, "t.a2av", "--mode", "trace", "--samples", 2, "-o", name)
    report = Report("t.a2av", "here", "there")
    parts = report.figures("Where the run of")[0]
    assert column(parts, "part")[:2] == ["computing", "all-to-all"] and sum(column(parts, "of the run")) <= 1.001
    assert f"{column(parts, 'of the run')[0]:.1%}" in a2av("info", "t.a2av").stdout
    alone = a2av("compare", "t.a2av", "here").stdout.splitlines()[0]
    assert Report("t.a2av", "here").opening == alone and alone in report.answer
    assert re.search(r"take (.*? on here)", alone)[1] + " and " in report.opening
    assert column(report.figures("The whole run")[0], "platform") == ["measured", "here, predicted", "there, predicted"]


def offers(**factors):
    for name, factor in factors.items():
        for launch, noise in enumerate((0.99, 1, 1.01), 1):
            copy_result(OLD / "1", f"{name}/{launch}", factor * noise)
    return list(factors)


def test_many_platforms_get_a_ranking():
    names = offers(ours=1, b=1.3, c=2, d=1.5, e=1.2, f=0.7)
    report = Report(*names)
    opening = "The fastest of the 6 is f. The baseline, ours, comes in place 2. f takes 0.70 times as long"
    assert report.answer.startswith(opening) and "The slowest is c" in report.answer and len(report.answers) == 1
    assert a2av("compare", *names).stdout.replace("\n", " ").startswith(opening)
    assert column(report.figures("Ranking")[0], "platform") == ["f", "ours", "e", "b", "d", "c"]
    assert "a tie between f, g and h:" in Report(*names, *offers(g=0.71, h=0.72)).answer

    shutil.copytree(SUITES[1], "third")
    opening = "The fastest of the 3 is suite-emulated-1000mbit. The baseline, third, comes in place"
    answer = Report("third", *SUITES).answer
    assert answer.startswith(opening)
    assert "Their links differ: 57.8 MiB/s on third, against 102 MiB/s on suite-emulated-1000mbit." in answer
    assert a2av("suite", "score", "third", *SUITES).stdout.startswith(f"The fastest of the 3 is {SUITES[0]}.")


def test_both_comparison_charts_have_the_slower_to_the_right():
    for report, title in ((Report(OLD, NEW), "Ratio per case"), (Report(*SUITES), "Ratio per member")):
        figure = report.figures(title)[0]
        assert column(figure, "verdict")[-1] == "slower" and column(figure, "ratio")[-1] > 1


def test_an_answer_carries_what_qualifies_it():
    answer = Report(OLD, NEW).answer
    assert "was rescaled" in answer
    assert re.search(r"emulated-1000mbit are noisy: its total is uncertain by \d+%", answer)
    replay(2, trace_from("0,4096\n4096,0\n"), "--scale-bytes", 0.25, "--samples", 2, "-o", "r")
    assert "multiplied by 0.25" in Report("r").answer
    report = Report(*SUITES)
    assert re.search(r"differ in: link rate \(\d\d\.\d MiB/s against \d+ MiB/s\)", report.answer)
    assert "rescaled to the ranks" in report.answer
    assert str(ROOT) not in " ".join(each["title"] for each in report.blocks)
    members = report.figures("What the members are")[0]
    assert len(set(column(members, "traffic"))) == len(column(members, "member")) == 11


def test_savings_agree_with_their_bars():
    shutil.copytree(EXPLAINED, "r")
    edit_json("r/run.json", lambda about: about["explain"]["experiments"][0].update(ratio=1.1, ci_low=0.5, ci_high=100))
    figure = Report("r").figures("What one change")[0]
    wholes = [saved / share for saved, share in zip(column(figure, "saved"), column(figure, "saving")) if share]
    assert wholes == pytest.approx([wholes[0]] * len(wholes))
    lows = column(figure, "95% low")
    assert None in lows and min(low for low in lows if low is not None) > -9


def test_a_sweeps_points_add_up():
    a2av("sweep", "hotspot", "--ranks", 2, "--imbalance", "1,1.5", "--bytes", "1KiB..4KiB", "-o", "sweep.a2av")
    replay(2, "sweep.a2av", "--samples", 3, "-o", "r")
    report = Report("r")
    number, unit = report.blocks[0]["headlines"][0]["value"].split()
    points = column(report.figures("Total against bytes")[0], "total")
    assert float(number) * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}[unit] == pytest.approx(sum(points), rel=0.006)


def test_nights_are_a_trend():
    launcher = ["--launches", 2, "--", with_few_samples("mpirun"), "-np", 2]
    a2av("replay", trace_from("0,4096\n4096,0\n"), "-o", "first", *launcher)
    for day, factor in enumerate((1, 1.01, 0.99, 1, 9), 1):
        shutil.copytree("first", f"nights/2026-01-0{day}",
                        ignore=lambda _, names: [each for each in names if each.isdigit()])
        for launch in (1, 2):
            copy_result("first/1", f"nights/2026-01-0{day}/{launch}", factor,
                        date=f"2026-01-0{day} 02:00:0{launch} UTC")
    assert column(Report("nights").figures("By date")[0], "stands out") == ["", "", "", "", "slower"]


@pytest.mark.parametrize("calls, whole_run", [("at 0.19 of what it was", "at 0.98,"),
                                              ("to take 0.19 times as long", "to take 0.98 times as long,")])
def test_settings_show_what_was_predicted(calls, whole_run):
    released = (ROOT / "tests/formats/v1/settings").read_text()
    Path("settings").write_text(released.replace("at 0.19 of what it was", calls).replace("at 0.98,", whole_run))
    picture = Report("settings").picture
    assert column(picture, "of") == ["the calls", "the whole run", "without the settings"]
    assert [column(picture, name) for name in ("with / without", "95% low", "95% high")] == [
        [0.19, 0.98, 1], [0.13, None, None], [0.26, None, None]]


def test_two_runs_without_all_to_all_calls_are_set_against_each_other():
    capture(2, APPS / "jobs", "hidden_halo", 1)
    shutil.copy("t.a2av", "again.a2av")
    report = Report("t.a2av", "again.a2av")
    assert report.opening.startswith("The runs took about as long") and "not the same" not in report.answer
    assert column(report.picture, "run") == ["t.a2av", "again.a2av"]
    assert "`a2av report`" in a2av("compare", "t.a2av", "again.a2av", status=1).stderr
