"""Each kind of report, as it is read, saved and printed in a headless browser."""

import base64
import csv
import functools
import json
import math
import random
import re
import subprocess
import tempfile
import unicodedata
import unittest
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from browser import BrowserTest
from mission import FLOTILLA, Mission, eventually, temporary_folder
from osgeo import gdal
from selenium.webdriver import Keys
from selenium.webdriver.common.print_page_options import PrintOptions

gdal.UseExceptions()

EXAMPLES = Path(__file__).parents[2] / "examples"
SVG = "{http://www.w3.org/2000/svg}"
VIRIDIS_ENDS = (0x44, 0x01, 0x54), (0xFD, 0xE7, 0x25)
LAND = (0xEF, 0xED, 0xE6)
SMALL = "--range-m 2500 --set map.cell_m=15".split()
BOUNDARY = """
threshold = 7
focus = "oxygen"
planner = { name = "isolines", side = "below" }
fleet.boats = 3
parameters = [{ name = "oxygen", unit = "mg/L", mean = 8, sd = 1.2 }, { name = "ph" }]
faults = [
  { kind = "crash", target = "boat-2", at_s = 300, for_s = 200 },
  { kind = "power-cut", target = "coordinator", at_s = 700, for_s = 90 },
]
expect.home_share_at_least = 1
"""


class Made(NamedTuple):
    folder: Path
    printed: list[str]
    page: str = "report.html"

    @property
    def url(self) -> str:
        return (self.folder / self.page).as_uri()

    def json(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def events(self) -> list[dict[str, str]]:
        return list(csv.DictReader((self.folder / "events.csv").read_text().splitlines()))


@functools.cache
def scratch() -> Path:
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    return Path(folder.name)


@functools.cache
def flotilla(name: str, *words: Any, status: int = 0) -> Made:
    command = [FLOTILLA, *map(str, words), "--out", name]
    done = subprocess.run(command, cwd=scratch(), capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return Made(scratch() / name, done.stdout.splitlines())


def written(name: str, text: str) -> str:
    (scratch() / name).write_text(text)
    return name


def boundary() -> Made:
    return flotilla("boundary", "run", written("boundary.toml", BOUNDARY), *SMALL)


def example(name: str) -> Made:
    return flotilla(name, "run", EXAMPLES / f"{name}.toml", "--max-samples", 60)


def log() -> Made:
    """A smooth field under much noise, in UTM metres, with one bad row after many bad cells."""
    draw = random.Random(1)
    lines = ["x,y,depth,salt"]
    for row in range(600):
        x, y = draw.uniform(0, 400), draw.uniform(0, 300)
        depth = 15 + 3 * math.sin(x / 200) + draw.gauss(0, 1)
        lines.append(f"{500_000 + x:.1f},{4_000_000 + y:.1f},{depth:.2f},{'' if row < 30 else y}")
    table = written("log.csv", "\n".join([*lines, "500100,4000100,,"]))
    flags = "--crs local --value depth,salt --cv 5x1 --pictures svg".split()
    return flotilla("log", "map", table, *flags)


def comparison(seeds: str = "1..6") -> Made:
    flags = "--planners lawnmower,isolines --threshold 0.5 --set truth.count=1 --score-points 300"
    more = ["--seeds", seeds, "--jobs", 1, "--pictures", "png"]
    return flotilla(f"compare-{seeds}", "compare", *flags.split(), *SMALL, *more)


def failure() -> Made:
    mission = written("strict.toml", BOUNDARY + "expect.rejoin_within_s = 0.001")
    made = flotilla("chaos", "chaos", mission, *SMALL, "--only-scheduled", "--seeds", 1, status=1)
    start = next(i for i, line in enumerate(made.printed) if line.startswith("Seed 1"))
    return Made(made.folder, made.printed[start:], "seed-1.html")


def squeezed(text: str) -> str:
    """With no spaces, nor the ligatures that Firefox prints."""
    return re.sub(r"\s+", "", unicodedata.normalize("NFKC", text))


def pixels_of(file: Path) -> Any:
    return gdal.Open(str(file)).ReadAsArray()[:3].transpose(1, 2, 0).astype(int)


def near(pixels: Any, colour: tuple[int, int, int], tolerance: int = 16) -> Any:
    return np.abs(pixels - colour).max(axis=2) <= tolerance


class ReportTest(BrowserTest):
    def show(self, made: Made) -> None:
        self.open(made.url)
        self.once_drawn("0")

    def time_s(self) -> float:
        return float(self.once_drawn("document.getElementById('slider').valueAsNumber"))

    def count(self, selector: str) -> int:
        return int(self.once_drawn("document.querySelectorAll(values[0]).length", selector))

    def assert_is_framed_map(self, pixels: Any) -> None:
        """The land fills a frame, and to its right stands a colour bar as tall as that."""
        land = near(pixels, LAND, 2)
        rows, columns = (np.flatnonzero(land.mean(axis=axis) > 0.01) for axis in (1, 0))
        beside = pixels[:, columns[-1] + 1 :]
        low, high = (np.flatnonzero(near(beside, end).any(axis=1)) for end in VIRIDIS_ENDS)
        slack = 0.006 * (rows[-1] - rows[0]) + 1
        self.assertAlmostEqual(high[0], rows[0], delta=slack)
        self.assertAlmostEqual(low[-1], rows[-1], delta=slack)
        # Land all the way round shows that none of the lake is cut off.
        inner = land[rows[0] + 2 : rows[-1] - 1, columns[0] + 2 : columns[-1] - 1]
        for edge in (inner[0], inner[-1], inner[:, 0], inner[:, -1]):
            self.assertGreater(edge.mean(), 0.9)

    def assert_has_map_furniture(self, file: Path, bar_label: str) -> None:
        texts = [text.text or "" for text in ElementTree.parse(file).iter(f"{SVG}text")]
        self.assertIn(bar_label, texts)
        self.assertIn("500 m", texts)
        for pattern in (r"47\.\d+° N", r"87\.\d+° W"):
            self.assertGreater(sum(bool(re.fullmatch(pattern, text)) for text in texts), 1)


class AnswerTest(ReportTest):
    def assert_holds_the_terminal(self, made: Made, answer: str, at: str = "#answer") -> None:
        self.show(made)
        self.assertRegex(self.text(at).splitlines()[0], answer)
        self.assertTrue(self.is_inside(at))
        page = squeezed(self.text("body"))
        for line in made.printed:
            if not re.search(r"(are in|report is) \S+$", line):
                self.assertIn(squeezed(line), page)
        self.assert_clean_and_local(made.url)

    def test_a_mission_of_four_boats(self) -> None:
        made = flotilla("mission", "run", "--boats", 4)
        self.assert_holds_the_terminal(made, r"^field_1 ranges from .* simulated truth")
        self.assertEqual(self.text("#answer"), made.printed[0])
        self.assertLess((made.folder / "report.html").stat().st_size, 3e6)

    def test_a_boundary_gives_its_area_threshold_and_probability(self) -> None:
        made = boundary()
        area_km2 = made.json("findings.json")["threshold"]["below"]["area_m2"] / 1e6
        self.assert_holds_the_terminal(made, f"^oxygen is below 7 mg/L on {area_km2:.3g} km²")
        self.wait_for("#findings", "pass home_share_at_least")
        mean = self.pixels("lake")
        self.click("#layers .extra")
        self.wait_for("#legend-layer", "Probability below 7 mg/L")
        self.assertNotEqual(self.pixels("lake"), mean)
        self.assertEqual(self.text("#legend-ticks").split()[::5], ["0.0", "1.0"])

    def test_a_peak(self) -> None:
        lon, lat = example("line-bo").json("findings.json")["best_place"]["position"]
        answer = f"^chlorophyll is highest at {lat:.4f}"[:-1]
        self.assert_holds_the_terminal(example("line-bo"), rf"{answer}\d+° N, {int(-lon)}\.\d+° W")

    def test_a_level_track(self) -> None:
        made = flotilla("level", "run", EXAMPLES / "level-track.toml", "--max-samples", 200)
        self.assert_holds_the_terminal(made, r"^The boats followed the contour for .* 8\.6 mg/L")

    def test_soil_has_scores_and_no_water(self) -> None:
        made = example("soil")
        self.assert_holds_the_terminal(made, r"over the land, .* at \d+ held-out sites")
        self.wait_for(
            "#figures", f"{made.json('summary.json')['parameters']['moisture']['r2']:.3f}"
        )
        self.wait_for("#chart-title", "Error")
        self.click("#tabs label:last-child")
        self.wait_for("#facts", "Area of land")
        self.assertNotIn("water", self.text("body").lower())

    def test_a_log_leads_with_its_held_out_error(self) -> None:
        made = log()
        scores = made.json("summary.json")["parameters"]["depth"]
        self.assert_holds_the_terminal(
            made, f"held out of the fit are missed by {scores['cv_rmse']:.3g}"
        )
        self.wait_for("#answer", "times the map's mean uncertainty")
        self.assertRegex(
            self.text("#figures"), rf"(?s)Held-out error.*{scores['cv_coverage_95']:.0%}"
        )
        self.assertNotIn("uncertainty", self.text("#figures"))
        self.assertRegex(self.text("#findings"), r"(?s)1 skipped.*line 602: ")
        self.point_at().perform()
        self.wait_for("#readout", "x 500")

    def test_a_comparison_names_its_set_up_and_winner(self) -> None:
        self.assert_holds_the_terminal(comparison(), "(wins|winner) on above_mse")
        text = self.text("#findings")
        self.assertRegex(text, r"Set-up: Built-in lake .* 4 boats; a range of 2\.5 km .* of 0\.5")
        for score in ("above_mse", "above_f1", "peak_gap"):
            self.assertRegex(text, rf"{score} lawnmower \S+ \[\S+, \S+\]")
            self.assertRegex(text, rf"{score} (higher|lower) The ")
        rows = re.findall(r"\[(\S+), (\S+)\] (better|worse|may be chance)", text)
        self.assertGreater(len(rows), 4)
        for low, high, verdict in rows:
            self.assertEqual(float(low) <= 0 <= float(high), verdict == "may be chance")

    def test_a_comparison_warns_of_one_seed_and_unequal_stops(self) -> None:
        flags = "--planners lawnmower,bo --set truth.count=1 --score-points 300 --seeds 1".split()
        made = flotilla("uneven", "compare", *flags, *SMALL)
        self.assert_holds_the_terminal(made, "^There is no winner on peak_gap")
        self.assertRegex(self.text("#answer"), r"(?s)One seed.*stops are unequal")

    def test_a_chaos_failure(self) -> None:
        self.assert_holds_the_terminal(failure(), "missed rejoin_within_s", at="#headline")
        self.assertEqual(self.count("#marks .pin"), 1)

    def test_a_missed_expectation_is_the_answer(self) -> None:
        flags = "--max-samples 8 --set expect.r2_at_least=0.9999".split()
        made = flotilla("missed", "run", *flags, *SMALL, status=1)
        self.assert_holds_the_terminal(made, "^The mission failed 1 check of 1: r2_at_least")


class ReplayTest(ReportTest):
    def contour_is_drawn(self) -> bool:
        pink = (
            "document.getElementById('fleet-sheet').getContext('2d').getImageData(0, 0, 1280, 900)"
            ".data.some((red, i, all) => i % 4 == 0 && red == 255 && all[i + 1] == 95)"
        )
        return bool(self.once_drawn(pink))

    def test_a_finding_is_drawn_only_on_its_own_final_map(self) -> None:
        self.show(boundary())
        self.assertTrue(self.contour_is_drawn())
        self.find("#parameter").send_keys("ph")
        self.wait_for("#legend-name", "ph")
        self.assertFalse(self.contour_is_drawn())
        for made in (boundary(), example("line-bo")):
            self.show(made)
            self.assertTrue(self.contour_is_drawn())
            self.find("#slider").send_keys(Keys.HOME)
            self.wait_for("#legend-layer", "No map yet")
            self.assertFalse(self.contour_is_drawn())

    def test_an_exported_map_is_shown_at_its_own_time(self) -> None:
        self.show(flotilla("early", "export", boundary().folder, "--time-s", 600))
        samples = boundary().json("summary.json")["samples"]
        self.wait_for("#figure-time", "0:10:00")
        self.wait_for("#legend-layer", f"from {samples} readings")
        self.wait_for("#findings", "The maps are for mission time 0:10:00")
        self.assertTrue(self.contour_is_drawn())
        self.find("#slider").send_keys(Keys.RIGHT)
        eventually("the replay's own map", lambda: str(samples) not in self.text("#legend-layer"))
        self.find("#slider").send_keys(Keys.END)
        self.assertFalse(self.contour_is_drawn())
        self.click("#marks .pin")
        self.assertEqual(self.time_s(), 600)

    def test_a_click_on_an_event_keeps_the_later_ones(self) -> None:
        self.show(boundary())
        self.find("#event-filter").send_keys("coordinator fault")
        eventually("the fault's start and end", lambda: self.count(".event") == 2)
        self.click(".event:last-child")
        self.wait_for("#figure-time", "0:11:40")
        self.assertEqual((self.count(".event"), self.count(".event.later")), (2, 1))
        self.click(".event.later")
        self.wait_for("#figure-time", "0:13:10")

    def test_the_marks_lead_to_their_moments_and_an_outage_shows(self) -> None:
        self.show(boundary())
        self.assertEqual(self.text("#outage"), "")
        self.click("#marks .band")
        self.assertEqual(self.time_s(), 300)
        self.wait_for("#events", "boat-2 fault")
        self.press(Keys.RIGHT, Keys.RIGHT)
        self.assertGreater(self.time_s(), 300)
        self.click("#marks .outage")
        self.wait_for("#outage", "The coordinator is down from 0:11:40 to 0:13:10 (power-cut)")
        self.assertEqual(self.count("#marks .outage"), 1)

    def test_a_coordinator_that_was_killed_shows_as_down(self) -> None:
        mission = Mission(self, "--boats", "1", "--time-scale", "50", *SMALL)
        eventually("a sample", lambda: mission.status()["samples"])
        mission.kill()
        mission.start()
        mission.command("hold")
        mission.kill()
        self.show(flotilla("killed", "export", mission.folder / "out"))
        self.click("#marks .outage")
        self.wait_for("#outage", "stopped, then started again")


class SaveTest(ReportTest):
    def save(self, what: str, extension: str) -> Path:
        folder = temporary_folder(self)
        allowed = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", allowed)
        self.click(f"[aria-label='Save this {what} as {extension.upper()}']")
        return eventually("the file", lambda: next(folder.glob(f"*.{extension}"), None))

    def test_the_page_saves_its_map_and_plots(self) -> None:
        self.show(boundary())
        self.assert_has_map_furniture(self.save("map", "svg"), "Estimated mean (mg/L)")
        self.assert_is_framed_map(pixels_of(self.save("map", "png")))
        self.assertIn("Root-mean-square error", self.save("plot", "svg").read_text())
        for made in (boundary(), comparison()):
            self.show(made)
            self.assertTrue(near(pixels_of(self.save("plot", "png")), (0x00, 0x72, 0xB2)).any())
            self.assert_clean_and_local(made.url)

    def test_the_command_line_saves_maps_that_agree_with_the_geotiff(self) -> None:
        made = flotilla("pictures", "export", boundary().folder, "--pictures", "png,svg")
        pictures = made.folder / "pictures"
        self.assertEqual(len(list(pictures.glob("*.png"))), 11)
        self.assert_has_map_furniture(pictures / "oxygen-mean.svg", "Estimated mean (mg/L)")
        self.assert_is_framed_map(pixels_of(pictures / "oxygen-mean.png"))
        self.assertIn("threshold-contour", (pictures / "oxygen-mean.svg").read_text())
        self.assertNotIn("threshold-contour", (pictures / "ph-mean.svg").read_text())
        self.assertIn(">500200 m<", (log().folder / "pictures/depth-mean.svg").read_text())
        self.assertEqual(pixels_of(comparison().folder / "plots/error-1.png").shape[1], 1800)

        # Read by its axes alone, the picture shows the probability that GDAL finds at each place.
        axes: dict[str, list[tuple[float, float]]] = {"N": [], "W": []}
        for text in ElementTree.parse(pictures / "oxygen-probability.svg").iter(f"{SVG}text"):
            if label := re.fullmatch(r"(\S+)° ([NW])", text.text or ""):
                at = float(text.attrib["y"]) - 4 if label[2] == "N" else float(text.attrib["x"])
                axes[label[2]].append((float(label[1]), 2 * at))
        to_row, to_column = (np.poly1d(np.polyfit(*zip(*axes[side]), 1)) for side in "NW")
        picture = pixels_of(pictures / "oxygen-probability.png")
        source = str(made.folder / "maps/oxygen-probability.tif")
        degrees = gdal.Warp("", source, format="MEM", dstSRS="EPSG:4326")
        west, width, _, north, _, height = degrees.GetGeoTransform()
        probability = degrees.ReadAsArray()
        for cells, colour in [
            (probability > 0.99, (0xFC, 0xFD, 0xBF)),
            ((probability >= 0) & (probability < 0.01), (0x1D, 0x11, 0x47)),
        ]:
            rows, columns = np.nonzero(cells)
            y, x = to_row(north + (rows + 0.5) * height), to_column(-west - (columns + 0.5) * width)
            self.assertGreater(near(picture, colour)[y.astype(int), x.astype(int)].mean(), 0.85)


class PrintTest(ReportTest):
    def print_on_a4(self) -> tuple[str, Any]:
        """The text of every page, and the pixels of the first."""
        a4 = PrintOptions()
        a4.page_width, a4.page_height, a4.shrink_to_fit = 21.0, 29.7, False
        pdf = temporary_folder(self) / "report.pdf"
        pdf.write_bytes(base64.b64decode(self.browser.print_page(a4)))
        first = pdf.with_suffix("")
        subprocess.run(["pdftoppm", "-png", "-r", "100", "-singlefile", pdf, first], check=True)
        text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
        return squeezed(text), pixels_of(first.with_suffix(".png"))

    def test_a_zoomed_report_prints_its_whole_map_and_every_event(self) -> None:
        made = boundary()
        self.show(made)
        for _ in range(2):
            self.click(".leaflet-control-zoom-in")
        text, page = self.print_on_a4()
        self.assert_is_framed_map(page)
        self.assertGreater(len(made.events()), 15)
        for event in made.events():
            self.assertIn(squeezed(event["boat"] + event["event"] + event["reason"]), text)
        for line in [
            *made.printed[:-2],
            "Name State Battery Distance Samples",
            "ph: Estimated mean",
        ]:
            self.assertIn(squeezed(line), text)
        self.wait_for("#legend-name", "oxygen")

    def test_a_comparison_prints_every_column(self) -> None:
        self.show(comparison())
        text, _ = self.print_on_a4()
        for line in comparison().printed[:-1]:
            self.assertIn(squeezed(line), text)
