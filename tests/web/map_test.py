"""The map that the live page and every report share, as a reader meets it."""

import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

from browser import BrowserTest
from mission import FLOTILLA, eventually, temporary_folder
from pictures import write_lake
from selenium.webdriver import Keys


@functools.cache
def report_text() -> str:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        (out / "m.toml").write_text(
            '[[parameters]]\nname = "oxygen"\n[[parameters]]\nname = "ph"\n'
        )
        run = [FLOTILLA, "run", out / "m.toml", "--map", write_lake(out), "--out", out / "out"]
        subprocess.run(run + ["--boats", "2"], check=True, capture_output=True)
        return (out / "out/report.html").read_text()


class MapTest(BrowserTest):
    def open_report(self, change: Callable[[Any], None] = lambda report: None) -> None:
        before, data, after = re.split(
            r'(?<="application/json">)(.*?)(?=</script>)', report_text(), 1
        )
        report = json.loads(data)
        change(report)
        page = temporary_folder(self) / "report.html"
        page.write_text(before + json.dumps(report) + after)
        self.open(page.as_uri())
        self.wait_for("#legend-layer", "Estimated mean")
        self.once_drawn("document.getElementById('map').scrollIntoView({block: 'center'})")

    def test_a_pop_up_names_its_parameter_and_follows_it_and_the_time(self) -> None:
        self.open_report()
        self.click("#show-samples")
        self.point_at(20, 20).click().perform()
        self.wait_for("#popup", "oxygen ")
        self.find("#parameter").send_keys("ph")
        self.wait_for("#popup", "ph ")
        self.assertNotIn("oxygen", self.text("#popup"))
        self.find("#slider").send_keys(Keys.HOME)
        eventually("no estimate", lambda: "±" not in self.text("#popup"))
        self.assertIn("° N", self.text("#popup"))

    def test_a_pop_up_stays_inside_the_map(self) -> None:
        self.open_report()
        size = self.find("#map").rect
        across, down = int(size["width"] / 2 - 4), int(size["height"] / 2 - 4)
        for corner in [(-across, -down), (across, down), (-across, down)]:
            self.point_at(*corner).click().perform()
            self.assertTrue(self.is_inside("#popup", "#map"), corner)
            self.press(Keys.ESCAPE)

    def test_values_are_read_by_keyboard(self) -> None:
        self.open_report()
        self.click("#show-samples")
        self.find("#map").send_keys(Keys.RIGHT)
        self.wait_for("#readout", "oxygen ")
        first = self.text("#readout")
        self.press(Keys.UP)
        eventually("another place", lambda: self.text("#readout") != first)
        self.press(Keys.ENTER)
        self.wait_for("#popup", "±")

    def test_the_controls_agree_with_the_map_after_back(self) -> None:
        self.open_report()
        self.find("#parameter").send_keys("ph")
        self.click("label:has([value=sd])")
        self.click("#show-tracks")
        self.find("#slider").send_keys(Keys.HOME)
        # A page with this listener is loaded afresh, as it is once the browser needs the memory.
        self.browser.execute_script("addEventListener('unload', () => {})")
        self.browser.get("about:blank")
        self.browser.back()
        self.wait_for("#legend-name", "ph")
        self.assertEqual(self.find("#parameter").get_property("value"), "ph")
        self.assertTrue(self.find("[value=sd]").is_selected())
        self.assertFalse(self.find("#show-tracks").is_selected())
        hours, minutes, seconds = map(int, self.text("#figure-time").split(":"))
        shown_s = 3600 * hours + 60 * minutes + seconds
        self.assertEqual(int(self.find("#slider").get_property("value")), shown_s)
        self.find("#slider").send_keys(Keys.END)
        self.wait_for("#legend-layer", "Uncertainty")

    def test_a_score_short_of_one_is_not_shown_as_one(self) -> None:
        def set_scores(report: Any) -> None:
            for layers, r2 in zip(report["maps"]["frames"][-1]["parameters"], [0.9999, 0.999996]):
                layers["score"]["r2"] = r2

        self.open_report(set_scores)
        self.assertEqual(self.text("#figure-r2"), "0.9999")
        self.find("#parameter").send_keys("ph")
        self.wait_for("#figure-r2", "0.999996")

    def test_thousands_of_samples_keep_their_colours(self) -> None:
        def set_samples(report: Any) -> None:
            report["history"]["samples"] = [
                ["boat-1", 1, x, y, 1e6 if x > 0 else -1e6, 0]
                for x in range(-200, 200, 4)
                for y in range(-60, 60, 4)
            ]
            report["history"]["tracks"] = []

        self.open_report(set_samples)
        self.assertEqual(self.text("#figure-samples"), "3,000")
        (low_red, _, low_blue, _), high = self.colour_at("fleet", -20), self.colour_at("fleet", 20)
        self.assertEqual((low_red // 10, low_blue // 10), (6, 8))  # The ends of viridis.
        self.assertEqual([value // 10 for value in high[:2]], [25, 23])
