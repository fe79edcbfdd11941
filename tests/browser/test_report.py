import json
import os
import shutil
from pathlib import Path

import pytest
from harness import APPS, PATTERNS, ROOT, a2av, capture, csv_file, info, json_file, replay, table, trace_from
from page import Page
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

WRF = PATTERNS / "wrf-160.a2av"


def exported(trace, *flags):
    return [list(map(int, line.split(","))) for line in a2av("export", trace, *flags).stdout.splitlines()]


def cells_of(matrix):
    return [(src, dst, size) for src, row in enumerate(matrix) for dst, size in enumerate(row) if size]


def bytes_in(text):
    return int(text.split(" B")[0].replace(",", ""))


def test_the_heat_map_of_wrf_gives_the_exported_bytes(browser):
    page = Page(browser, WRF, "--ranks-per-node", 40, "--fabric", "fat-tree:2x2,spines=2")
    assert page.sections() == ["Summary", "Patterns", "Fabric"]
    assert all(finding in page.all("#summary")[0].text for finding in info(WRF, "--ranks-per-node", 40)["findings"])
    heat = page.figure("Who sends")
    total = exported(WRF, "--table", "sum")
    for src, dst, size in cells_of(total)[::150]:
        tip = page.hover_cell(heat, src, dst, 160)
        assert (tip["sender"], tip["receiver"]) == (f"{src} on node{src // 40}", f"{dst} on node{dst // 40}")
        assert (bytes_in(tip["bytes"]), bytes_in(tip["sender sends"])) == (size, sum(total[src]))

    Select(page.all("select[name=by]")[0]).select_by_visible_text("node")
    assert bytes_in(page.hover_cell(heat, 1, 2, 4)["bytes"]) == sum(sum(row[80:120]) for row in total[40:80])
    Select(page.all("select[name=by]")[0]).select_by_visible_text("rank")
    Select(page.all("select[name=scale]")[0]).select_by_visible_text("decades")
    assert "> 1,000,000 B" in heat.text

    page.press(heat, "Pattern 1")
    pattern = exported(WRF, "--table", "matrix", "--pattern", 1)
    assert [tuple(map(int, row.values())) for row in page.saved(heat, "csv")] == cells_of(pattern)
    page.press(heat, "Zoom in")
    src, dst, size = next(cell for cell in cells_of(pattern) if 45 <= cell[0] < 120 and 40 <= cell[1] < 120)
    assert bytes_in(page.hover_cell(heat, src - 40, dst - 40, 80)["bytes"]) == size
    page.type(heat, Keys.SHIFT, Keys.LEFT)
    page.type(heat, Keys.HOME, Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
    assert (page.tip(heat)["sender"], page.tip(heat)["receiver"]) == ("41 on node1", "22 on node0")
    assert page.saved(heat, "png").startswith(b"\x89PNG")

    fabric = page.figure("Load on the links")
    page.type(fabric, Keys.HOME)
    nodes = table("nodes", WRF, "--ranks-per-node", 40)
    busiest = max(int(value) for node in nodes for name, value in node.items() if name.startswith("off_node"))
    assert bytes_in(page.tip(fabric)["load"]) == busiest
    page.check()


def test_a_call_of_a_capture_can_be_picked(browser):
    capture(2, APPS / "nest")
    replay(2, "t.a2av", "--mode", "trace", "--exchange", "alltoallv,sparse", "--samples", 2, "-o", "again")
    page = Page(browser, "t.a2av", "again")
    assert page.sections() == ["Summary", "Patterns", "Time", "Replay", "Platforms"]
    page.type(page.figure("Calls"), Keys.HOME, Keys.RIGHT * 3, Keys.ENTER)
    spans = [(float(row["enter_s"]), float(row["exit_s"])) for row in table("timings") if row["call"] == "3"]
    rows = page.saved(page.figure("Time in call 3"), "csv")
    assert [float(row["time (s)"]) for row in rows] == pytest.approx([end - begin for begin, end in spans])
    assert [float(row["arrival (s)"]) for row in rows] == pytest.approx([begin - min(spans)[0] for begin, _ in spans])
    sent = sum(int(row["bytes"]) for row in table("messages") if (row["call"], row["src"]) == ("3", "0"))
    assert int(rows[0]["sent (B)"]) == sent
    page.press(page.figure("Calls"), "Next call")
    assert page.figure("Bandwidth in call 4")
    ActionChains(browser).click(page.all(".plot", page.figure("Calls"))[0]).perform()
    assert page.figure("Arrival in call " + page.tip(page.figure("Calls"))["call"])

    ratio = json.loads(a2av("compare", "t.a2av", "again", "--json").stdout)["comparisons"][0]["ratio"]
    assert float(page.saved(page.figure("Ratio per case"), "csv")[-1]["ratio"]) == pytest.approx(ratio)
    assert {row["condition"]: row["is"] for row in page.saved(page.figure("Side by side"), "csv")} == {
        "alltoallv": "baseline", "sparse": ""}
    page.check()


def test_a_sweep_and_an_explanation(browser):
    a2av("sweep", "hotspot", "--ranks", 2, "--imbalance", "1,1.5", "--bytes", "1KiB..8KiB", "-o", "sweep.a2av")
    replay(2, "sweep.a2av", "--samples", 10, "-o", "swept")
    explained = ROOT / "tests/formats/v1/explained"
    page = Page(browser, "swept", explained)
    curves = page.saved(page.figure("Total against bytes"), "csv")
    totals = [total["total_s"] for total in json_file("swept/run.json")["totals"]]
    assert sorted(float(row["total (s)"]) for row in curves) == pytest.approx(sorted(totals))
    ranking = page.saved(page.figure("What one change"), "csv")
    savings = [float(row["saving"]) for row in csv_file(explained / "explain.csv")]
    assert [float(row["saving"]) for row in ranking] == pytest.approx(savings)
    page.check()


def test_a_comparison_in_light_dark_and_print(browser):
    results = [ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500)]
    page = Page(browser, *results)
    comparison = json.loads(a2av("compare", *results, "--json").stdout)["comparisons"][0]
    assert [value.text for value in page.all("dd.value")[:2]] == [comparison["verdict"], f"{comparison['ratio']:.3f}"]
    ratios = page.figure("Ratio per case")
    page.type(ratios, Keys.END)
    assert page.tip(ratios)["95% low"] == f"{comparison['ci_low']:.2f}"

    def ink():
        return page.all("h1")[0].value_of_css_property("color")

    light = ink()
    page.press(browser, "Switch between")
    assert ink() != light
    if page.in_chromium:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        assert ink() == light and not page.all("nav")[0].is_displayed()
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    page.open()
    assert ink() != light
    page.press(browser, "Switch between")
    assert ink() == light
    page.check()


def test_two_suites_are_scored(browser):
    results = [ROOT / f"results/suite-emulated-{rate}mbit" for rate in (1000, 500)]
    page = Page(browser, *results, results[0] / "links/2")
    score = json.loads(a2av("suite", "score", *results, "--json").stdout)["scores"][0]
    assert [value.text for value in page.all("dd.value")[:2]] == ["slower", f"{score['score']:.3f}"]
    assert [float(row["score"]) for row in page.saved(page.figure("Ratio per member"), "csv")] == pytest.approx(
        [each["score"] for each in [*score["members"], score]])
    page.check()


def test_a_scaling_curve(browser):
    a2av("simulate", WRF, "--ranks", "2..8", "--fabric", "star:8,rate=10Gbit/s", "--ranks-per-node", 1, "-o", "r")
    page = Page(browser, "r")
    saved = page.saved(page.figure("wrf-160.a2av: time against ranks"), "csv")
    assert [float(row["efficiency"]) for row in saved] == pytest.approx(
        [point["efficiency"] for point in info("r")["scaling"][0]["points"]])
    page.check()


def test_text_stays_text(browser):
    hostile = "=1+1</script><img src=x onerror=alert(1)><!--"
    shutil.copytree(ROOT / "results/emulated-500mbit/1", "r")
    for path in Path("r").iterdir():
        path.write_text(path.read_text().replace("node1", hostile))
    shutil.copy(WRF, "<b>.a2av")
    page = Page(browser, "r", "<b>.a2av", "--title", hostile)
    assert page.all("h1")[0].text == hostile and page.all("h3")[0].text == "<b>.a2av" and not page.all("img")
    assert "'" + hostile in [row["host"] for row in page.saved(page.figure("Bytes and time"), "csv")]
    page.check()


def test_bytes_past_53_bits_and_no_bytes_at_all(browser):
    size = 2**60 + 1
    page = Page(browser, trace_from(f"0,{size}\n1,0\n"), trace_from("0,0\n0,0\n", output="empty.a2av"))
    assert bytes_in(page.hover_cell(page.figure("Who sends"), 0, 1, 2)["bytes"]) == size
    page.check()


def test_a_large_trace_says_where_it_is_binned_and_zooms_to_single_cells(browser):
    a2av("generate", "stencil", "--ranks", 100_000, "--bytes", 1000, "-o", "t.a2av")
    page = Page(browser, "t.a2av", "--ranks-per-node", 64)
    heat = page.figure("Who sends")
    assert page.size < 20e6 and "Binned" in heat.text and "Binned" in page.figure("Peers").text
    page.type(heat, "+" * 12, Keys.HOME, Keys.RIGHT)
    assert "Binned" not in heat.text and page.tip(heat)["bytes"] == "1,000 B"
    page.check()


def test_the_public_wrf_capture(browser):
    if "A2AV_PUBLIC_DATA" not in os.environ:
        pytest.skip("A2AV_PUBLIC_DATA is not set")
    a2av("import", Path(os.environ["A2AV_PUBLIC_DATA"]) / "wrf-160", "-o", "t.a2av")
    page = Page(browser, "t.a2av")
    assert page.size <= 3e6 and "Binned" not in page.all("main")[0].text
    assert "Pattern 2 costs most, with 52.8% of the bytes and 45.5% of the time" in page.answer()
    assert "rank 65 (76 calls) and host nia0889 (389 calls)" in page.answer()
    waits = [tip["wait"] for tip in page.tips(page.figure("Wait per host"), 4)]
    assert waits == ["6.66 s", "6.66 s", "6.68 s", "6.69 s"]
    page.check()
