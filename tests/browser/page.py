"""A report in a headless browser, driven as a reader would."""
import csv
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from harness import ROOT, a2av
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys, chrome, firefox
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By

GECKODRIVER = shutil.which("geckodriver", path=f"{ROOT}/build/geckodriver/bin:{os.environ['PATH']}")
FLAGS = "--headless --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-first-run"

# The texts of a drawing that leave it, or lie on one another.
MISPLACED = """
const found = [];
for (const svg of document.querySelectorAll('.plot svg')) {
  const frame = svg.getBoundingClientRect();
  const boxes = [...svg.querySelectorAll('text')].map((text) => [text.textContent, text.getBoundingClientRect()]);
  boxes.forEach(([text, a], i) => {
    if (a.left < frame.left - 2 || a.right > frame.right + 2 || a.top < frame.top - 2 || a.bottom > frame.bottom + 2)
      found.push(`${text} is clipped`);
    for (const [other, b] of boxes.slice(0, i))
      if (a.left < b.right - 2 && b.left < a.right - 2 && a.top < b.bottom - 3 && b.top < a.bottom - 3)
        found.push(`${text} overlaps ${other}`);
  });
  if (/NaN|undefined|Infinity/.test(svg.outerHTML)) found.push(`${svg.closest('figure').innerText} has no number`);
}
if (document.documentElement.scrollWidth > innerWidth) found.push('the page is too wide');
return found;
"""


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    browser = webdriver.Chrome(service=chrome.service.Service(shutil.which("chromedriver")), options=options)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
    return browser


def start_firefox(downloads):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program or not GECKODRIVER:
        pytest.skip("needs Firefox and geckodriver, which `scripts/test --all` installs")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    for name, value in (("folderList", 2), ("dir", str(downloads)), ("alwaysOpenPanel", False)):
        options.set_preference(f"browser.download.{name}", value)
    service = firefox.service.Service(GECKODRIVER, service_args=["--allow-system-access"], log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Page:
    def __init__(self, browser, *arguments):
        a2av("report", *arguments, "-o", "report.html", "--force")
        self.browser = browser
        self.in_chromium = browser.name != "firefox"
        self.url = Path("report.html").resolve().as_uri()
        self.size = Path("report.html").stat().st_size
        if self.in_chromium:
            browser.get_log("performance")
        self.resize(1280)
        self.open()

    def open(self, anchor=""):
        self.browser.get("about:blank")
        self.browser.get(self.url + anchor)
        self.settle()

    def settle(self):
        frames = "requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(arguments[0])))"
        self.browser.execute_async_script(frames)

    def resize(self, width, height=1000):
        if self.in_chromium:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        else:
            # Its window is never as narrow as a phone, so the page's frame inside it is set.
            self.browser.set_window_size(1400, 1200)
            with self.browser.context(self.browser.CONTEXT_CHROME):
                style = f"max-width: {width}px; max-height: {height}px"
                self.browser.execute_script("gBrowser.selectedBrowser.style = arguments[0]", style)
        while self.browser.execute_script("return innerWidth") != width:
            time.sleep(0.02)
        self.settle()

    def answer(self):
        """With what is folded away."""
        self.unfold()
        return self.all("#answer")[0].text

    def unfold(self):
        self.browser.execute_script("for (const each of document.querySelectorAll('details')) each.open = true")
        self.settle()

    def all(self, selector, within=None):
        return (within or self.browser).find_elements(By.CSS_SELECTOR, selector)

    def sections(self):
        return [heading.text for heading in self.all("h2")]

    def figure(self, title, index=0):
        figure = self.browser.find_elements(By.XPATH, f"//figure[.//h4[starts-with(., '{title}')]]")[index]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", figure)
        return figure

    def press(self, figure, label):
        button = self.all(f"button[aria-label^='{label}']", figure)[0]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()
        self.settle()

    def type(self, figure, *keys):
        self.all(".plot", figure)[0].send_keys(*keys)
        self.settle()

    def tip(self, figure):
        parts = [part.text for part in self.all(".tip > *", figure)]
        return dict(zip(parts[::2], parts[1::2]))

    def place_of_cell(self, figure, row, column, side):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.all(".plot", figure)[0])
        square = self.box(self.all(".plot svg > rect", figure)[0])
        return [square[axis] + (place + 0.5) / side * square["width"] for axis, place in (("x", column), ("y", row))]

    def box(self, element):
        return self.browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)

    def hover_cell(self, figure, row, column, side):
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*map(round, self.place_of_cell(figure, row, column, side)))
        actions.perform()
        return self.tip(figure)

    def tap(self, x, y):
        actions = ActionBuilder(self.browser, mouse=PointerInput("touch", "finger"), duration=0)
        actions.pointer_action.move_to_location(round(x), round(y)).pointer_down().pointer_up()
        actions.perform()
        self.settle()

    def tips(self, figure, count):
        """Of the first marks."""
        found = []
        for key in [Keys.HOME] + [Keys.RIGHT] * (count - 1):
            self.type(figure, key)
            found.append(self.tip(figure))
        return found

    def save(self, figure, ending):
        """The file's name and content."""
        self.press(figure, "Save the numbers" if ending == "csv" else f"Save as {ending.upper()}")
        for _ in range(400):
            # The browser may hold the name with an empty file until the bytes are there.
            for path in self.browser.downloads.glob(f"*.{ending}"):
                if content := path.read_bytes():
                    path.unlink()
                    return path.name, content
            time.sleep(0.05)
        raise AssertionError("nothing was saved")

    def saved(self, figure, ending="csv"):
        content = self.save(figure, ending)[1]
        return list(csv.DictReader(content.decode().splitlines())) if ending == "csv" else content

    def check(self):
        """Every plot is drawn and tidy at both widths, and the page has neither complained nor called out."""
        self.unfold()
        for width in (1280, 360):
            self.resize(width)
            assert len(self.all(".plot > svg")) == len(self.all(".plot")) > 0
            assert self.browser.execute_script(MISPLACED) == []
        if not self.in_chromium:
            return
        assert self.browser.get_log("browser") == []
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
        assert {url for url in urls if not url.startswith(("data:", "about:"))} == {self.url}
