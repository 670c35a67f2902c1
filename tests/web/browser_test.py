"""A mission's report, replayed in a browser."""

import csv
import json
import subprocess

from browser import BrowserTest
from mission import FLOTILLA, eventually, temporary_folder
from selenium.webdriver import Keys

MARKUP = "<script>document.title='run'</script><!--"


class ReplayTest(BrowserTest):
    def wait_for_score(self, r2: float) -> None:
        shown = (f"{r2:.3f}", f"{r2:.4f}", f"{r2:.5f}")
        eventually(f"an R² of {r2}", lambda: self.text("#figure-r2") in shown)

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
        self.wait_for_score(summary["parameters"]["oxygen"]["r2"])
        self.wait_for("#figure-samples", str(summary["samples"]))
        self.wait_for("#legend-name", f"oxygen ({MARKUP})")
        self.wait_for("#subtitle", "Seed 7")
        self.assert_layers_differ()
        self.find("#parameter").send_keys("ph")
        self.wait_for_score(summary["parameters"]["ph"]["r2"])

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
        eventually("the lost boat, and then the reverse", lambda: self.names()[1:] == names[:0:-1])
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
