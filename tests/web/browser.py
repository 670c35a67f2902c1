"""A headless browser for tests of the page: Chromium, or Firefox if FLOTILLA_BROWSER says so."""

import atexit
import functools
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

from marionette import open_firefox
from mission import eventually
from selenium import webdriver
from selenium.common.exceptions import (
    JavascriptException,
    NoSuchElementException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

IS_FIREFOX = os.environ.get("FLOTILLA_BROWSER") == "firefox"
DOWNLOADS = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, DOWNLOADS)
QUIET_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --window-size=1280,900
    --disable-features=BackForwardCache"""
# The driver would otherwise keep a hidden tab as lively as one in view.
DRIVER_FLAGS = ["disable-background-timer-throttling", "disable-backgrounding-occluded-windows"]


def open_browser(with_logs: bool = True) -> Any:
    if IS_FIREFOX:
        return open_firefox(DOWNLOADS)
    options = webdriver.ChromeOptions()
    for flag in QUIET_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_experimental_option("excludeSwitches", DRIVER_FLAGS)
    options.add_experimental_option("prefs", {"download.default_directory": str(DOWNLOADS)})
    if with_logs:
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "install chromium-driver"
    return webdriver.Chrome(service=Service(driver), options=options)


@functools.cache
def shared_browser() -> Any:
    browser = open_browser()
    unittest.addModuleCleanup(shared_browser.cache_clear)
    unittest.addModuleCleanup(browser.quit)
    return browser


class BrowserTest(unittest.TestCase):
    def setUp(self) -> None:
        self.browser = shared_browser()
        self.addCleanup(self.browser.get, "about:blank")

    def open(self, url: str) -> None:
        if not IS_FIREFOX:
            self.browser.get_log("browser")
            self.browser.get_log("performance")
        self.browser.get(url)

    def find(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> str:
        """What can be seen of it, which is nothing while it is absent or the page is reloading."""
        try:
            return str(self.find(selector).text)
        except (NoSuchElementException, StaleElementReferenceException, JavascriptException):
            return ""

    def wait_for(self, selector: str, text: str) -> None:
        eventually(f"'{text}' in {selector}", lambda: text in self.text(selector))

    def click(self, selector: str) -> None:
        eventually(f"{selector} to be enabled", lambda: self.find(selector).is_enabled())
        self.find(selector).click()

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def once_drawn(self, expression: str, *values: Any) -> Any:
        """The value of some JavaScript, which may use `values`, after the next drawing."""
        return self.browser.execute_async_script(
            "const values = [...arguments], done = values.pop();"
            f"requestAnimationFrame(() => done({expression}))",
            *values,
        )

    def pixels(self, sheet: str) -> Any:
        return self.once_drawn(f"document.getElementById('{sheet}-sheet').toDataURL()")

    def colour_at(self, sheet: str, right_px: int = 0, down_px: int = 0) -> Any:
        """Red, green, blue and alpha, from the middle of the map."""
        return self.once_drawn(
            "(([sheet, right, down]) => { const pen = new OffscreenCanvas(1, 1).getContext('2d');"
            " pen.drawImage(sheet, -(sheet.width >> 1) - right, -(sheet.height >> 1) - down);"
            " return [...pen.getImageData(0, 0, 1, 1).data] })(values)",
            self.find(f"#{sheet}-sheet"),
            right_px,
            down_px,
        )

    def point_at(self, right_px: int = 0, down_px: int = 0) -> Any:
        """From the middle of the map."""
        actions = ActionChains(self.browser, duration=0)
        return actions.move_to_element_with_offset(self.find("#map"), right_px, down_px)

    def names(self) -> list[str]:
        rows = "[...document.querySelectorAll('#fleet-rows .row')]"
        return list(self.once_drawn(f"{rows}.map((row) => row.firstChild.textContent)"))

    def is_inside(self, inner: str, outer: str = "") -> bool:
        """Whether it is shown, and lies wholly within the other, or else within the window."""
        box = "document.querySelector(values[{}]).getBoundingClientRect().toJSON()"
        window = "({left: 0, top: 0, right: innerWidth, bottom: innerHeight})"
        a, b = self.once_drawn(
            f"[{box.format(0)}, {box.format(1) if outer else window}]", inner, outer
        )
        starts = all(a[side] >= b[side] - 1 for side in ("left", "top"))
        return a["width"] > 0 and starts and all(a[s] <= b[s] + 1 for s in ("right", "bottom"))

    def use_phone(self) -> None:
        phone = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})

    def assert_clean_and_local(self, origin: str) -> None:
        self.assertEqual(len(self.browser.find_elements(By.TAG_NAME, "script")), 2)
        if IS_FIREFOX:  # Marionette keeps no logs.
            return
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(line["message"]) for line in self.browser.get_log("performance")]
        urls = {
            event["message"]["params"]["request"]["url"]
            for event in events
            if event["message"]["method"] == "Network.requestWillBeSent"
        }
        self.assertIn(origin, urls)
        self.assertEqual([u for u in urls if not u.startswith((origin, "data:", "blob:"))], [])

    def assert_layers_differ(self) -> None:
        pictures = set()
        for layer, title in [
            ("sd", "Uncertainty"),
            ("truth", "Simulated truth"),
            ("error", "Error"),
            ("mean", "Estimated mean"),
        ]:
            self.find(f"label:has([value={layer}])").click()
            self.wait_for("#legend-layer", title)
            pictures.add(self.pixels("lake"))
        self.assertEqual(len(pictures), 4)
