"""A report in headless Chromium, driven as a reader would."""
import csv
import json
import shutil
import time
from pathlib import Path

from harness import a2av
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-first-run"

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


def start_browser():
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split():
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser, *arguments):
        a2av("report", *arguments, "-o", "report.html", "--force")
        self.browser = browser
        self.url = Path("report.html").resolve().as_uri()
        self.size = Path("report.html").stat().st_size
        browser.get_log("performance")
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(Path.cwd())})
        self.resize(1280)
        browser.get(self.url)
        self.settle()

    def settle(self):
        frames = "requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(arguments[0])))"
        self.browser.execute_async_script(frames)

    def resize(self, width):
        metrics = {"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.settle()

    def all(self, selector, within=None):
        return (within or self.browser).find_elements(By.CSS_SELECTOR, selector)

    def sections(self):
        return [heading.text for heading in self.all("h2")]

    def figure(self, title):
        figure = self.browser.find_element(By.XPATH, f"//figure[.//h4[starts-with(., '{title}')]]")
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", figure)
        return figure

    def press(self, figure, label):
        self.all(f"button[aria-label^='{label}']", figure)[0].click()
        self.settle()

    def type(self, figure, *keys):
        self.all(".plot", figure)[0].send_keys(*keys)
        self.settle()

    def tip(self, figure):
        parts = [part.text for part in self.all(".tip > *", figure)]
        return dict(zip(parts[::2], parts[1::2]))

    def hover_cell(self, figure, row, column, side):
        square = self.all(".plot svg > rect", figure)[0]
        x, y = ((place + 0.5 - side / 2) / side * square.size["width"] for place in (column, row))
        ActionChains(self.browser, duration=0).move_to_element_with_offset(square, round(x), round(y)).perform()
        return self.tip(figure)

    def saved(self, figure, ending):
        self.press(figure, "Save the numbers" if ending == "csv" else "Save " + self.all("h4", figure)[0].text)
        for _ in range(200):
            # The browser may hold the name with an empty file until the bytes are there.
            for path in Path().glob(f"*-*.{ending}"):
                if content := path.read_bytes():
                    path.unlink()
                    return list(csv.DictReader(content.decode().splitlines())) if ending == "csv" else content
            time.sleep(0.05)
        raise AssertionError("nothing was saved")

    def check(self):
        """Every plot is drawn and tidy at both widths, and the page has neither complained nor called out."""
        for width in (1280, 360):
            self.resize(width)
            assert len(self.all(".plot > svg")) == len(self.all(".plot")) > 0
            assert self.browser.execute_script(MISPLACED) == []
        assert self.browser.get_log("browser") == []
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
        assert {url for url in urls if not url.startswith("data:")} == {self.url}
