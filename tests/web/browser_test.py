"""The live page and the report, used as a person would in headless Chromium."""

import csv
import json
import os
import shutil
import subprocess
import unittest
from typing import Any

from mission import FLOTILLA, PATIENCE_S, Mission, eventually, temporary_folder
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

MARKUP = "<script>document.title='run'</script><!--"
QUIET_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --window-size=1280,900"""


def rectangle(west: float, south: float, east: float, north: float) -> list[list[float]]:
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def open_browser() -> Any:
    options = webdriver.ChromeOptions()
    for flag in QUIET_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "install chromium-driver"
    return webdriver.Chrome(service=Service(driver), options=options)


class PageTest(unittest.TestCase):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def open(self, url: str) -> None:
        self.browser.get("about:blank")
        self.browser.get_log("browser")
        self.browser.get_log("performance")
        self.browser.get(url)

    def find(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def wait_for(self, selector: str, text: str) -> None:
        eventually(f"'{text}' in {selector}", lambda: text in self.find(selector).text)

    def pixels(self, sheet: str) -> Any:
        return self.browser.execute_async_script(
            "const [id, done] = arguments;"
            "requestAnimationFrame(() => done(document.getElementById(id).toDataURL()))",
            f"{sheet}-sheet",
        )

    def point_at(self, right_px: int = 0, down_px: int = 0) -> Any:
        """From the middle of the map."""
        actions = ActionChains(self.browser, duration=0)
        return actions.move_to_element_with_offset(self.find("#map"), right_px, down_px)

    def names(self) -> list[str]:
        cells = self.browser.find_elements(By.CSS_SELECTOR, "#fleet-rows .row > :first-child")
        return [cell.text for cell in cells]

    def assert_clean_and_local(self, origin: str) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(line["message"]) for line in self.browser.get_log("performance")]
        urls = {
            event["message"]["params"]["request"]["url"]
            for event in events
            if event["message"]["method"] == "Network.requestWillBeSent"
        }
        self.assertIn(origin, urls)
        self.assertEqual([url for url in urls if not url.startswith((origin, "data:"))], [])
        self.assertEqual(len(self.browser.find_elements(By.TAG_NAME, "script")), 2)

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

    def test_an_operator_runs_a_live_fleet(self) -> None:
        lake = temporary_folder(self) / "lake.geojson"
        outline = rectangle(9.99, 49.995, 10.01, 50.005)
        lake.write_text(json.dumps({"type": "Polygon", "coordinates": [outline]}))
        # This planner's regions follow the boats at once, even while the mission is held.
        fleet = ("--boats", "2", "--planner", "max-variance")
        mission = Mission(self, "--map", str(lake), *fleet, "--time-scale", "40")
        eventually("samples", lambda: mission.status()["samples"] >= 5)
        mission.command("hold")
        self.open(mission.url)
        self.wait_for("#stage", "held")
        self.wait_for("#region-count", "(2)")
        self.assert_layers_differ()
        two_regions = self.pixels("regions")

        self.find("#add-boat").click()
        self.point_at().click().perform()
        self.wait_for("#region-count", "(3)")
        three_regions = self.pixels("regions")
        self.assertNotEqual(three_regions, two_regions)
        (added,) = [boat for name, boat in mission.boats().items() if name.startswith("added")]
        self.assertLess(abs(added["x_m"]) + abs(added["y_m"]), 10)

        self.find("#fleet-rows .row[title=boat-1]").click()
        self.wait_for("#boat-name", "boat-1")
        self.find("#drop").click()
        self.find("#yes").click()
        self.wait_for("#region-count", "(2)")
        self.assertNotIn(self.pixels("regions"), [two_regions, three_regions])
        self.wait_for("#events", "boat-1 dropped by the operator")

        mission.command("fault", "join", "target=<script>")
        self.wait_for("#events", "<script> joined")
        self.find("#fleet-rows .row[title='<script>']").click()
        self.wait_for("#boat-name", "<script>")
        self.find("#fault").click()
        self.find("#inject").click()
        self.wait_for("#events", "<script> fault loss of size 0.3 for 300 s")
        self.find("#time-scale").send_keys(Keys.CONTROL, "a", Keys.NULL, "200", Keys.ENTER)
        eventually("the new time scale", lambda: mission.status()["time_scale"] == 200)

        self.find("#finish").click()
        self.find("#yes").click()
        self.wait_for("#stage", "finished")
        self.assert_clean_and_local(mission.url)
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)

    def test_the_page_asks_for_the_token_and_outlasts_its_coordinator(self) -> None:
        mission = Mission(self, "--boats", "1", token="sixteen-letters-or-more")
        self.open(mission.url)
        self.wait_for("#token-dialog", "needs its token")
        self.find("#token").send_keys(mission.token, Keys.ENTER)
        self.wait_for("#fleet", "boat-1")
        mission.kill()
        self.wait_for("#link", "No link")
        self.assertFalse(self.find("#hold").is_enabled())
        mission.start()
        seen = "return document.body?.innerText.includes('began epoch 2')"
        eventually("the resumed mission", lambda: self.browser.execute_script(seen))
        self.assertFalse(self.find("#link").is_displayed())

    def test_a_report_replays_its_mission(self) -> None:
        out = temporary_folder(self)
        (out / "mission.toml").write_text(
            f'seed = 7\n[[boats]]\nname = "{MARKUP.replace("/", "")}"\n'
            f'[[parameters]]\nname = "oxygen"\nunit = "{MARKUP}"\n[[parameters]]\nname = "ph"\n'
            '[[faults]]\nkind = "crash"\ntarget = "boat-2"\nat_s = 300\n'
        )
        subprocess.run(
            [FLOTILLA, "run", str(out / "mission.toml"), "--boats", "4", "--out", str(out)],
            check=True,
            capture_output=True,
        )
        summary = json.loads((out / "summary.json").read_text())
        self.assertLess((out / "report.html").stat().st_size, 3e6)
        self.open((out / "report.html").as_uri())
        self.wait_for("#figure-r2", f"{summary['parameters']['oxygen']['r2']:.3f}")
        self.wait_for("#figure-samples", str(summary["samples"]))
        self.wait_for("#legend-name", f"oxygen ({MARKUP})")
        self.wait_for("#subtitle", "Seed 7")
        self.assert_layers_differ()
        self.find("#parameter").send_keys("ph")
        self.wait_for("#figure-r2", f"{summary['parameters']['ph']['r2']:.3f}")

        final = self.pixels("lake")
        self.find("#slider").click()
        middle_s = float(self.find("#slider").get_attribute("value"))
        with (out / "samples.csv").open() as table:
            by_then = sum(float(row["time_s"]) <= middle_s for row in csv.DictReader(table))
        eventually("the earlier count", lambda: self.find("#figure-samples").text == str(by_then))
        self.assertNotEqual(self.pixels("lake"), final)
        self.wait_for("#fleet-rows .row[title=boat-2]", "lost")
        self.wait_for("#region-count", "(3)")
        self.wait_for("#events", "boat-2 fault scheduled: crash")

        names = self.names()
        self.assertIn(MARKUP.replace("/", ""), names)
        self.find("#fleet-head button").click()
        eventually("the table in reverse", lambda: self.names() == names[::-1])
        # The planner's regions stay put while the boats move, which regions round them would not.
        pictures = set()
        for _ in range(5):
            self.find("#slider").send_keys(Keys.RIGHT)
            pictures.add(self.pixels("regions"))
        self.assertLessEqual(len(pictures), 2)
        self.find("#slider").send_keys(Keys.HOME)
        self.wait_for("#legend-layer", "No map yet")
        self.find("#play").click()
        self.wait_for("#legend-layer", "Estimated mean")
        self.assert_clean_and_local((out / "report.html").as_uri())
