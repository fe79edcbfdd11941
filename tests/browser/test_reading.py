"""What a reader does on a page: finding, zooming, tapping, saving and printing."""
import base64
import re
from pathlib import Path
from xml.etree import ElementTree

from cli.test_report_answers import timed_run
from harness import PATTERNS, ROOT, a2av, table, trace_from
from page import Page
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

WRF = PATTERNS / "wrf-160.a2av"
LAMMPS = PATTERNS / "lammps-2.a2av"
EXPLAINED = ROOT / "tests/formats/v1/explained"


def cell_of(tip):
    return int(tip["sender"].split()[0]), int(tip["receiver"].split()[0])


def slowest_call():
    return max(table("timings", LAMMPS), key=lambda row: float(row["exit_s"]) - float(row["enter_s"]))["call"]


def svg_texts(content):
    return [text.text for text in ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text")]


def test_the_heaviest_message_the_slowest_call_and_the_hottest_link_are_a_press_away(browser):
    page = Page(browser, WRF, "--ranks-per-node", 4, "--fabric", "fat-tree:20x2,spines=2")
    heat = page.figure("Who sends")
    Select(page.all("select[name=by]")[0]).select_by_visible_text("node")
    page.press(heat, "Show Heaviest message")
    messages = table("messages", WRF)
    most = max(int(row["bytes"]) for row in messages)
    src, dst = cell_of(page.tip(heat))
    assert (src, dst) in [(int(row["src"]), int(row["dst"])) for row in messages if int(row["bytes"]) == most]
    assert page.tip(heat)["bytes"].startswith(f"{most:,} B") and f"from rank {src} to rank {dst}" in heat.text

    fabric = page.figure("Load on the links")
    hottest = max(page.saved(fabric), key=lambda link: float(link["load (B)"]))
    page.press(fabric, "Show Hottest link")
    ends = {hottest["from"], hottest["to"]}
    assert {page.tip(fabric)["from"], page.tip(fabric)["to"]} == ends
    assert set(re.search(r"Hottest link: from (\w+) to (\w+)", fabric.text).groups()) == ends
    for width in (1280, 390):
        page.resize(width)
        assert {f"leaf{i}" for i in range(20)} <= {text.text for text in page.all("svg text", fabric)}
    page.check()

    page = Page(browser, LAMMPS)
    calls = page.figure("Calls")
    page.press(calls, "Next call")
    page.press(calls, f"Show Slowest call: call {slowest_call()},")
    assert page.tip(calls)["call"] == slowest_call() and page.figure(f"Time in call {slowest_call()}")


def test_the_cursor_stays_through_a_zoom_and_a_key_finds_the_next_message(browser):
    page = Page(browser, WRF)
    heat = page.figure("Who sends")
    cells = sorted({(int(row["src"]), int(row["dst"])) for row in table("messages", WRF)})
    page.type(heat, "nnn")
    assert cell_of(page.tip(heat)) == cells[2]
    page.type(heat, "pppp")
    assert cell_of(page.tip(heat)) == cells[-2]

    page.tap(*page.place_of_cell(heat, 70, 90, 160))
    tapped = cell_of(page.tip(heat))
    assert max(abs(tapped[0] - 70), abs(tapped[1] - 90)) <= 1
    page.press(heat, "Zoom in")
    assert cell_of(page.tip(heat)) == tapped
    for keys in ("+", Keys.SHIFT + Keys.DOWN, "-"):
        before = page.all(".plot svg", heat)[0].text
        page.type(heat, keys)
        assert cell_of(page.tip(heat)) == tapped and page.all(".plot svg", heat)[0].text != before
    page.type(heat, "n")
    assert cell_of(page.tip(heat)) == next(cell for cell in cells if cell > tapped)


def test_a_finger_beside_the_slowest_call_picks_it(browser):
    page = Page(browser, LAMMPS)
    page.resize(390)
    calls = page.figure("Calls")
    pointer = page.box(page.all("svg path.strong", calls)[0])
    page.press(calls, "Next call")
    dots = min((page.box(path) for path in page.all("svg path:not(.strong)", calls)), key=lambda box: box["y"])
    page.tap(pointer["x"] + pointer["width"] / 2 + 6, dots["y"] + 6)
    assert page.all("input[name=call]")[0].get_attribute("value") == slowest_call()


def late_rank_116():
    counts = [(range(3), f"Rank(s) 0-159:{' 9' * 160} \n")]
    return timed_run("t", [f"n{rank // 40}" for rank in range(160)], counts, lambda *_: 0.5,
                     lambda _, rank: 0 if rank == 116 else 0.3 + rank % 7 / 1000)


def test_the_last_rank_is_named_and_any_rank_is_near(browser):
    page = Page(browser, late_rank_116())
    page.resize(390)
    arrivals = page.figure("Arrival in call")
    page.press(arrivals, "Show Last to arrive: rank 116 on n2")
    assert (page.tip(arrivals)["rank"], page.tip(arrivals)["host"]) == ("116", "n2")
    for keys, rank in (("57", "57"), (Keys.PAGE_DOWN, "73"), ("159", "159"), ("8", "8")):
        page.type(arrivals, keys)
        assert page.tip(arrivals)["rank"] == rank
    times = page.figure("Bytes in call")
    box = page.box(page.all(".plot svg", times)[0])
    for rank in range(100, 108):
        page.tap(box["x"] + box["width"] * (rank + 0.5) / 160, box["y"] + box["height"] / 2)
        assert page.tip(times)["rank"] == str(rank)


def test_a_typed_call_is_the_one_that_is_shown_or_the_page_says_so(browser):
    trace = timed_run("t", "ab", [(range(2000), "Rank(s) 0-1: 9 9 \n")], lambda call, _: 0.02 if call % 2 else 0.01)
    for source, shown in ((LAMMPS, 350), (trace, 349)):
        page = Page(browser, source)
        field = page.all("input[name=call]")[0]
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys("350", Keys.ENTER)
        assert page.figure(f"Time in call {shown}")
        assert ("Call 350 is not on this page" in page.figure("Calls").text) == (shown != 350)


def test_a_heat_maps_tip_stays_in_the_window_and_its_cursor_shows_on_any_colour(browser):
    page = Page(browser, WRF)
    heat = page.figure("Who sends")
    for width in (1280, 390):
        page.resize(width, 500)
        for act in (lambda: page.press(heat, "Show Heaviest"), lambda: page.type(heat, Keys.END),
                    lambda: page.type(heat, Keys.HOME)):
            act()
            tip = page.box(page.all(".tip", heat)[0])
            assert tip["top"] >= 0 and tip["bottom"] <= 500 and tip["left"] >= 0 and tip["right"] <= width
            assert tip["width"]
    strokes = [outline.value_of_css_property("stroke") for outline in page.all(".cursor rect", heat)]
    assert strokes == ["rgb(255, 255, 255)", "rgb(28, 32, 39)"]


def test_a_legend_has_the_unit_of_the_tooltip_and_nearly_equal_cells_one_colour(browser):
    page = Page(browser, trace_from("31840,32160\n32160,31840\n"))
    heat = page.figure("Who sends")
    assert len([path for path in page.all(".plot path.tone", heat) if path.get_attribute("d")]) == 1
    assert page.hover_cell(heat, 0, 1, 2)["bytes"] == "32,160 B (31.4 KiB)" and "– 31.4 KiB" in heat.text

    page = Page(browser, trace_from("2000000,30000000\n400000000,5000000000\n"))
    heat = page.figure("Who sends")
    Select(page.all("select[name=scale]")[0]).select_by_visible_text("decades")
    assert len([path for path in page.all(".plot path.tone", heat) if path.get_attribute("d")]) == 4
    assert "> 1,000,000,000 B" in heat.text
    page.check()


def test_a_saved_figure_says_whose_it_is_and_keeps_its_notes(browser):
    results = [ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500)]
    a2av("generate", "stencil", "--ranks", 1024, "--bytes", 1000, "-o", "wide.a2av")
    page = Page(browser, "wide.a2av", *results)
    a2av("report", "wide.a2av", *results, "--figures", "figures")
    for index, result in enumerate(results):
        figure = page.figure("Launches", index)
        name, content = page.save(figure, "svg")
        assert name == f"{result.name}-launches.svg" and page.save(figure, "png")[0] == f"{result.name}-launches.png"
        totals = [tip["total"] for tip in page.tips(figure, 3)]
        for texts in (svg_texts(content), svg_texts(Path("figures", name).read_text())):
            assert texts[0] == f"{result.name}: Launches" and "95%" in texts[1] and set(totals) <= set(texts)
    for title in ("Who sends", "Peers per rank"):
        name, content = page.save(page.figure(title), "svg")
        assert name.startswith("wide-a2av-") and b"Binned" in content and "Binned" in Path("figures", name).read_text()
    assert page.saved(page.figure("Peers per rank"))[0]["note"] == "Binned: a bar is the highest of 2 ranks."
    assert len(list(Path("figures").iterdir())) == len(page.all(".plot"))


# Each word of the page's prose that is broken over two lines, or lies beyond the screen.
CUT_WORDS = """
const found = [];
for (const part of document.querySelectorAll('#answer, li, .prose td')) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/(--)?\\w{2,30}/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      const {height, right} = range.getBoundingClientRect();
      if (height > 28 || right > innerWidth - 14) found.push(word[0]);
    }
  }
}
return found;
"""

WATCH_PRINTING = """
addEventListener('beforeprint', () => {
  window.printed = [...document.querySelectorAll('.plot svg')].map((svg) => svg.outerHTML);
});
"""


def test_a_phone_wraps_advice_and_prints_as_a_desktop_does(browser):
    page = Page(browser, LAMMPS, EXPLAINED)
    browser.execute_script(WATCH_PRINTING)
    printed = []
    for width in (1280, 390):
        page.resize(width)
        assert browser.execute_script(CUT_WORDS) == []
        browser.execute_script("window.printed = null")
        assert base64.b64decode(browser.print_page()).startswith(b"%PDF")
        printed.append(browser.execute_script("return window.printed"))
    assert printed[0] and printed[0] == printed[1] and page.all("table.prose td.long")
    if page.in_chromium:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        assert {page.all("h3")[0].value_of_css_property(name) for name in ("break-inside", "break-after")} == {"avoid"}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    page.check()


def test_an_address_opens_at_its_section(browser):
    page = Page(browser, LAMMPS, *[ROOT / f"results/emulated-{rate}mbit" for rate in (1000, 500)])
    page.resize(1280, 600)
    page.open("#fabric")
    assert 0 <= page.box(page.all("#fabric h2")[0])["y"] < 120
