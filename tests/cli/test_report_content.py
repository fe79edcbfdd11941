"""What a report says and holds, read from its file."""
import json
import math
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import PATTERNS, ROOT, a2av, csv_file, info, json_file, replay, trace_from

OLD, NEW = (ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500))
LAMMPS = PATTERNS / "lammps-2.a2av"


class Report:
    def __init__(self, *arguments):
        a2av("report", *arguments, "-o", "r.html", "--force")
        data = json.loads(re.search(r'id="data">(.*?)</script>', Path("r.html").read_text())[1])
        self.answers = data["answers"]
        self.opening, self.advice = self.answers[0]["sentences"][0], self.answers[0]["advice"]
        self.picture = data.get("picture")
        assert self.advice and not any("Follow the advice" in each["advice"] for each in self.answers)
        self.answer = " ".join(" ".join([*each["sentences"], *each["caveats"], each["advice"]])
                               for each in data["answers"]).strip()
        self.blocks = [block for section in data["sections"] for block in section["blocks"]]

    def figures(self, title):
        figures = [self.picture] * bool(self.picture) + [figure for block in self.blocks for figure in block["figures"]]
        return [figure for figure in figures if figure["title"].startswith(title)]


def column(figure, name):
    return next(each["values"] for each in figure["columns"] if each["name"] == name)


def test_a_trace_opens_with_its_share_its_costliest_pattern_the_cause_and_a_command():
    facts = info(LAMMPS)
    costliest = max(facts["patterns"], key=lambda pattern: pattern["time_share"])
    answer = Report(LAMMPS).answer
    assert answer.startswith(f"The calls take {facts['page_faults']:,} page faults")
    assert f"{facts['share_of_run']:.1%} of the run is in all-to-all calls" in answer
    assert f"Pattern {costliest['id']} costs most, with {costliest['byte_share']:.1%} of the bytes" in answer
    assert "a2av tune" in answer
    assert f"last to arrive: rank 1 ({facts['late_ranks'][0]['last']} calls)" in answer

    answer = Report(trace_from("0,90000,90000\n1,0,1\n1,1,0\n")).answer
    assert "not how long they took" in answer and "is uneven" in answer and "--explain -o explained" in answer


def test_the_faster_platform_is_named_in_either_order():
    for results in ((OLD, NEW), (NEW, OLD)):
        answer = Report(*results).answer
        assert answer.startswith("emulated-1000mbit is 1.70 times as fast as emulated-500mbit (95% interval: 1.33 to")
        assert "the same MPI library, CPU and options" in answer and "ranks outnumbered cores" in answer
    answer = Report(*(ROOT / f"results/suite-emulated-{rate}mbit" for rate in (1000, 500))).answer
    assert re.match(r"suite-emulated-1000mbit is 1\.5\d times as fast as", answer) and "widest in lammps" in answer


def test_an_answer_claims_no_more_than_was_measured():
    suite = ROOT / "results/suite-emulated-500mbit"
    assert "widest" not in Report(suite, suite).answer
    shutil.copytree(suite, "cut")
    shutil.rmtree("cut/wrf/2/3")
    assert "missing launches" in Report("cut").answer and "missing launches" in Report(suite, "cut").answer

    answer = Report(PATTERNS / "wrf-2.a2av").answer
    assert "likely" not in answer and "uneven" not in answer


@pytest.mark.timed
def test_a_replay_that_is_too_warm_says_what_to_do():
    replay(2, LAMMPS, "--samples", 3, "--buffers", "reused", "-o", "warm")
    answer = Report(LAMMPS, "warm").answer
    assert re.search(r"replay takes 0\.[0-4]\d* times as long .* Replay with --mode trace", answer)


def test_results_that_do_not_match_say_so():
    replay(2, trace_from("0,5,1\n7,0,1\n1,1,1\n"), "--rescale", "--samples", 2, "-o", "other")
    assert "rescaled from 3 ranks" in Report("other").answer
    assert Report("other").answer.endswith("a2av replay t.a2av --explain --rescale -o explained -- mpirun -np 2")
    assert "It is not compared" in Report(OLD, "other").answer
    assert "not compared" not in Report(ROOT / "tests/formats/v1/explained", "other").answer


def test_launches_of_two_platforms_have_one_axis():
    old, new = Report(OLD, NEW).figures("Launches")
    ticks = [[text.text for text in ElementTree.fromstring(figure["drawings"][-1]["svg"]).findall("{*}text")
              if text.get("text-anchor") == "middle"] for figure in (old, new)]
    assert ticks[0] == ticks[1] and len(ticks[0]) > 2
    assert max(column(new, "total")) > 1.5 * max(column(old, "total"))


def test_side_by_side_is_of_all_launches_like_the_headline():
    trace = trace_from("0,5000\n7000,0\n")
    for launch in (1, 2):
        replay(2, trace, "--samples", 10, "--exchange", "alltoallv,sparse", "-o", f"r/{launch}")
    report = Report("r")
    typical = [[total["total_s"] for total in json_file(f"r/{launch}/run.json")["totals"]] for launch in (1, 2)]
    times = column(report.figures("Side by side")[0], "total")
    means = [math.sqrt(first * second) for first, second in zip(*typical)]
    assert times == pytest.approx(sorted(means))
    number, unit = report.blocks[0]["headlines"][0]["value"].split()
    assert float(number) * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}[unit] == pytest.approx(means[0], rel=0.006)


def test_each_placement_has_its_own_nodes():
    a2av("simulate", PATTERNS / "wrf-16.a2av", "--fabric", "fat-tree:2x2,spines=1,rate=10Gbit/s", "--ranks-per-node", 4,
         "--placement", "packed,spread", "-o", "r")
    report = Report("r")
    sent = {name: sorted(int(row["off_node_bytes_sent"]) for row in csv_file("r/nodes.csv") if row["placement"] == name)
            for name in ("packed", "spread")}
    assert sent["packed"] != sent["spread"] and "simulated, not measured" in report.answer
    for name in sent:
        assert sorted(column(report.figures(f"Off-node bytes per node, placement {name}")[0], "sent")) == sent[name]


def test_a_sweep_shows_each_exchange_at_the_same_sizes():
    a2av("sweep", "hotspot", "--ranks", 2, "--imbalance", "1,1.5", "--bytes", "1KiB..32KiB", "-o", "sweep.a2av")
    replay(2, "sweep.a2av", "--samples", 2, "--exchange", "alltoallv,sparse", "-o", "r")
    assert Report("sweep.a2av").answer.startswith("This is a sweep over bytes and imbalance, with 12 points.")
    assert Report("r").opening.startswith("Imbalance 1.5 ")
    assert re.search(r"With imbalance 1.5 it takes .* as with imbalance 1, both at 32.0 KiB", a2av("info", "r").stdout)
    figure = Report("r").figures("Total against imbalance")[0]
    curves = {tuple(name.split(", ")) for name in column(figure, "curve")}
    assert curves == {(size, exchange) for size, _ in curves for exchange in ("alltoallv", "sparse")}
    assert figure["omitted"] == "It shows 8 of 12 curves."


def test_a_figure_says_how_many_rows_it_leaves_out():
    trace = trace_from("call,src,dst,bytes\n" + "".join(f"{call},0,1,{2 ** call}\n" for call in range(23)))
    for name in "ab":
        replay(2, trace, "--samples", 2, "-o", name)
    report = Report(trace, "a", "b")
    assert report.figures("Ratio per case")[0]["omitted"] == "The costliest 12 of 23 cases."
    assert report.figures("The heaviest patterns")[0]["omitted"] == "The heaviest 12 of 23 patterns."


def test_call_sites_can_be_told_apart():
    sites = column(Report(LAMMPS).figures("Call sites")[0], "called from")
    assert len(set(sites)) == len(sites) == 12


def test_launches_on_several_days_are_a_trend():
    for day, launch in enumerate((OLD / "1", OLD / "2", OLD / "3", NEW / "1"), 1):
        shutil.copytree(launch, f"nightly/{9 - day}")
        path = Path(f"nightly/{9 - day}/run.json")
        path.write_text(json.dumps({**json_file(path), "date": f"2026-01-0{day} 02:00:00 UTC"}))
    report = Report("nightly")
    assert a2av("trend", "nightly", status=3).stdout.splitlines()[-1] in report.answer
    assert column(report.figures("By date")[0], "stands out") == ["", "", "", "slower"]


def test_what_cannot_be_a_page_is_refused_and_figures_need_none():
    assert "print the page" in a2av("report", LAMMPS, "-o", "r.PDF", status=2).stderr
    shutil.copy(LAMMPS, "<a&b>.a2av")
    inputs = ["<a&b>.a2av", ROOT / "tests/formats/v1/explained", ROOT / "tests/formats/v1/simulated", OLD, NEW]
    a2av("report", *inputs, "--figures", "f")
    assert sorted(path.name for path in Path().iterdir()) == ["<a&b>.a2av", "f"]
    titles = {ElementTree.parse(path).getroot()[0].text: path.read_text() for path in Path("f").iterdir()}
    assert {"<a&b>.a2av: Calls", "<a&b>.a2av: Pattern 4, bytes per call", "emulated-500mbit: Launches"} <= set(titles)
    assert not any(re.search(r"\b(nan|inf)\b", svg) for svg in titles.values())
    assert "--force" in a2av("report", *inputs, "--figures", "f", status=1).stderr
