"""The live page, used as an operator would."""

import json
import math
import os
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

from browser import DOWNLOADS, BrowserTest
from mission import FLOTILLA, PATIENCE_S, Mission, eventually, temporary_folder
from osgeo import gdal
from pictures import GREEN, RED, halves, write_lake
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

ONE_FIELD = ("--set", "truth.count=1")


class LiveTest(BrowserTest):
    def serve(self, boats: int, *flags: str, token: str = "") -> Mission:
        lake = write_lake(temporary_folder(self))
        mission = Mission(
            self, "--map", lake, "--boats", str(boats), *ONE_FIELD, *flags, token=token
        )
        eventually("the fleet", lambda: len(mission.boats()) == boats)
        return mission

    def select(self, boat: str) -> None:
        self.wait_for("#fleet-rows", boat)
        self.click(f"#fleet-rows .row[title='{boat}']")
        self.wait_for("#boat-name", boat)

    def enter(self, selector: str, text: str) -> None:
        """In place of what the field holds."""
        self.find(selector).send_keys(Keys.CONTROL, "a")
        self.press(text, Keys.ENTER)

    def wait_until_enabled(self, **buttons: bool) -> None:
        def states() -> dict[str, bool]:
            return {name: self.find("#" + name.replace("_", "-")).is_enabled() for name in buttons}

        eventually(f"the buttons to be {buttons}", lambda: states() == buttons)


class EndTest(LiveTest):
    def test_a_survey_shows_its_progress_and_ends_with_its_downloads(self) -> None:
        mission = self.serve(2, "--range-m", "1600", "--time-scale", "1")
        self.open(mission.url)
        self.wait_for("#time-left", "left, until the batteries are used")
        early = re.match(r"(\d+)% done · about (\d+) min", self.text("#time-left"))
        self.assertLess(int(early[1]), 50)
        self.assertAlmostEqual(int(early[2]), 1600 / 1.6 / 60, delta=6)
        self.enter("#time-scale", "400")
        self.wait_for("#stage", "all home")
        self.wait_for("#time-left", "100% done")
        self.wait_for("#states", "2 home")
        self.wait_for("#waiting-for", "Waiting for Finish")
        self.wait_until_enabled(recall_all=False, finish=True)

        self.click("#finish")
        self.click("#yes")
        self.wait_for("#downloads", "report.html")
        self.assertEqual(self.text("#stage"), "finished")
        self.assertEqual(self.text("#still-out"), "")
        for name in ["report.html", "samples.csv", "maps/field_1.tif"]:
            link = self.find(f"#downloads a[href$='{name}']").get_property("href")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link) as file:
                self.assertEqual(file.read(), (mission.folder / "out" / name).read_bytes())
        samples = json.loads((mission.folder / "out/summary.json").read_text())["samples"]
        self.wait_for("#figure-samples", str(samples))
        self.assert_clean_and_local(mission.url)

        self.open(mission.url)
        self.wait_for("#downloads", "samples.csv")
        self.click("#close-server")
        self.click("#yes")
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)
        self.wait_for("#ending-text", str(mission.folder / "out"))
        self.assertEqual(self.text("#downloads") + self.text("#link"), "")

    def test_until_home_still_exits_and_the_page_shows_the_finish(self) -> None:
        mission = self.serve(1, "--range-m", "500", "--until-home")
        self.open(mission.url)
        self.wait_for("#stage", "running")
        mission.command("time-scale", "1000")
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)
        self.wait_for("#ending-text", "report.html")
        self.assertEqual((self.text("#stage"), self.text("#link")), ("finished", ""))

    def test_a_hidden_tab_hears_of_a_finish_by_ctl_and_of_the_boat_that_is_out(self) -> None:
        mission = self.serve(2, "--time-scale", "100", "--set", "link.grace_s=0")
        eventually("a start", lambda: mission.boats()["boat-2"]["travelled_m"] > 50)
        mission.command("fault", "crash", "boat-2")
        self.open(mission.url)
        self.wait_for("#fleet", "boat-2")
        page = self.browser.current_window_handle
        self.browser.execute_script("open('about:blank')")
        self.browser.switch_to.window(next(h for h in self.browser.window_handles if h != page))
        self.addCleanup(self.browser.switch_to.window, page)
        self.addCleanup(self.browser.close)

        def in_hidden_page(expression: str) -> object:
            return self.browser.execute_script(f"return opener.document.{expression}")

        eventually("the tab to be hidden", lambda: in_hidden_page("hidden"))
        finish = [FLOTILLA, "ctl", "--connect", mission.listen_url, "finish"]
        subprocess.run(finish, check=True, capture_output=True)
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)
        self.assertIn("finished", in_hidden_page("title"))
        self.assertIn("Still out: boat-2 (lost)", in_hidden_page("body.innerText"))
        self.assertIn("report.html", in_hidden_page("body.innerText"))
        self.assertNotIn("Reconnecting", in_hidden_page("body.innerText"))
        self.assertTrue(in_hidden_page("hidden"))


class FleetTest(LiveTest):
    def test_one_of_200_boats_is_found_followed_and_reached_by_keyboard(self) -> None:
        mission = self.serve(200, "--planner", "lawnmower", "--set", "fleet.separation_m=0")
        self.open(mission.url)
        self.wait_for("#figure-boats", "200")
        self.find("#fleet-head :last-child > button").send_keys(Keys.SHIFT)
        for number in range(1, 25):
            self.press(Keys.TAB)
            self.assertEqual(self.once_drawn("document.activeElement.title"), f"boat-{number}")
        self.press(Keys.END, Keys.UP, Keys.ENTER)
        self.wait_for("#boat-name", "boat-199")

        self.find("#boat-search").send_keys("t-137", Keys.ENTER)
        self.wait_for("#boat-name", "boat-137")
        self.assertEqual(self.names(), ["boat-137"])
        self.assertRegex(self.text("#boat-note"), r"battery \d+%")
        self.click("#follow")
        self.click("#hold")
        self.wait_for("#states", "200 held")
        self.find("#boat-search").send_keys(Keys.BACKSPACE * 5)
        self.click("#deselect")
        self.once_drawn("document.getElementById('fleet').scrollTop = 0")
        eventually("the top of the list", lambda: "boat-137" not in self.names())
        self.point_at().click().perform()
        self.wait_for("#boat-name", "boat-137")
        self.assertTrue(self.is_inside("#fleet-rows .selected", "#fleet"))

    def test_boats_in_trouble_come_first_with_the_cause(self) -> None:
        mission = self.serve(4, "--range-m", "20000", "--time-scale", "400")
        eventually("a reading", lambda: mission.boats()["boat-3"]["samples"] > 1)
        mission.command("fault", "sensor-stuck", "boat-3")
        mission.command("fault", "motor-stall", "boat-4")
        self.open(mission.url)
        self.wait_for(".row[title=boat-3]", "sensor (stuck)")
        self.wait_for(".row[title=boat-4]", "it is making no way")
        self.assertRegex(self.text(".row[title=boat-3]"), r"\d of its last \d samples are flagged")
        eventually("those in trouble first", lambda: self.names()[:2] == ["boat-3", "boat-4"])
        self.click("#states [data-group='in trouble']")
        eventually("those in trouble alone", lambda: self.names() == ["boat-3", "boat-4"])

    def test_the_radios_reach_is_drawn_and_a_boat_past_it_is_out_of_contact(self) -> None:
        radio = ("--set", "radio.range_m=150", "--range-m", "50000", "--time-scale", "50")
        mission = self.serve(1, *radio)
        self.open(mission.url)
        self.select("boat-1")
        self.wait_for("#boat-note", "beyond the radio's reach")
        self.wait_for("#states", "1 no contact")
        mission.kill()
        self.wait_for("#stage", "link down")
        with_reach = self.pixels("fleet")
        self.click("#show-radio")
        self.assertNotEqual(self.pixels("fleet"), with_reach)


class CommandTest(LiveTest):
    def test_boats_are_added_dropped_and_sent_to_a_place(self) -> None:
        # This planner's regions follow the boats at once, even while the mission is held.
        mission = self.serve(
            2, "--planner", "max-variance", "--time-scale", "100", "--range-m", "20000"
        )
        eventually("samples", lambda: mission.status()["samples"] >= 4)
        self.open(mission.url)
        self.wait_for("#stage", "running")
        ActionChains(self.browser, duration=0).double_click(self.find("#hold")).perform()
        self.wait_for("#waiting-for", "Held by the operator")
        self.wait_for("#region-count", "(2)")
        self.assert_layers_differ()
        two_regions = self.pixels("regions")

        self.click("#add-boat")
        self.point_at().double_click().perform()
        self.wait_for("#region-count", "(3)")
        self.press(Keys.ESCAPE)
        self.assertNotEqual(self.pixels("regions"), two_regions)
        (added,) = [boat for name, boat in mission.boats().items() if name.startswith("added")]
        self.assertLess(abs(added["x_m"]) + abs(added["y_m"]), 10)
        self.wait_for("#events", f"{added['name']} added by the operator")
        self.assertNotIn("fault", self.text("#events") + self.text("#notice"))

        self.select("boat-1")
        self.wait_until_enabled(goto=True, hold_boat=True, recall=True, resume=False, drop=True)
        self.click("#drop")
        self.click("#yes")
        self.wait_for("#events", "boat-1 dropped by the operator")
        self.wait_until_enabled(goto=False, hold_boat=False, recall=False, resume=True, drop=False)

        mission.command("fault", "join", "target=<script>")
        self.select("<script>")
        self.click("#goto")
        self.point_at(0, -100).click().perform()
        self.wait_for("#events", "<script> sent")
        sent = re.search(r"sent to \D*([\d.]+), ([\d.]+)", self.text("#events"))
        self.assertAlmostEqual(float(sent[1]), 10, delta=1e-4)
        self.assertTrue(50.001 < float(sent[2]) < 50.004)
        self.assertEqual(len(mission.boats()), 4)
        self.assert_clean_and_local(mission.url)

    def test_areas_are_drawn_and_lifted(self) -> None:
        mission = self.serve(1)
        self.open(mission.url)
        self.wait_for("#stage", "running")
        self.click("#keep-out")
        for corner in [(-60, -60), (60, -60), (60, 60)]:
            self.point_at(*corner).click().perform()
        self.point_at(-60, 60).double_click().perform()
        self.click("#add-zone")
        self.wait_for("#zones-count", "1")
        self.assertGreater(self.colour_at("fleet", 30, 30)[3], 0)
        code, text = mission.request("/api/command", '{"command": ["goto", "boat-1", "10", "50"]}')
        self.assertEqual(code, 400, text)

        # By keyboard alone.
        self.find("#priority").send_keys(Keys.ENTER)
        for key in [Keys.RIGHT, Keys.UP, Keys.LEFT]:
            self.press(Keys.ENTER, key * 3)
        self.find("#tool-done").send_keys(Keys.ENTER)
        self.enter("#zone-weight", "9")
        self.wait_for("#zones-count", "2")
        self.click("label:has(#tab-zones)")
        self.wait_for("#zones", "keep-out-1")
        self.click("[aria-label='Lift keep-out-1']")
        priority = {"name": "priority-1", "kind": "priority", "weight": 9}
        eventually("one area", lambda: mission.status()["zones"] == [priority])

    def test_faults_are_explained_confirmed_listed_and_ended(self) -> None:
        mission = self.serve(3)
        self.open(mission.url)
        self.select("boat-2")
        self.click("#fault")
        effects = self.browser.execute_script(
            "const kind = document.getElementById('fault-kind');"
            "return [...kind.options].map(({value}) => { kind.value = value; kind.onchange();"
            " return [value, document.getElementById('fault-effect').textContent] })"
        )
        setting = json.loads(mission.request("/page/setting")[1])["setting"]
        kinds = [kind["name"] for kind in setting["mission"]["fault_kinds"]]
        self.assertCountEqual([kind for kind, effect in effects if effect], kinds)
        self.find("#fault-kind").send_keys("gps-jump")
        self.wait_for("#fault-meaning", "the position error in metres")
        self.click("#inject")
        self.wait_for("#faults-count", "1")

        for answer in ["#confirm-dialog button:not(#yes)", "#yes"]:
            self.assertEqual(len(mission.status()["faults"]), 1)
            self.click("#fault")
            Select(self.find("#fault-kind")).select_by_visible_text("delay")
            Select(self.find("#fault-target")).select_by_index(1)
            self.click("#inject")
            self.wait_for("#question", "Strike the whole fleet, 3 boats, with delay?")
            self.click(answer)
        self.wait_for("#faults-count", "2")
        self.click("label:has(#tab-faults)")
        self.wait_for("#faults", "gps-jump on boat-2")
        self.click("[aria-label='End delay on 3 boats']")
        eventually("one", lambda: [f["kind"] for f in mission.status()["faults"]] == ["gps-jump"])


class LinkTest(LiveTest):
    def test_a_wrong_token_is_cleared_and_a_right_one_opens_the_page_and_its_files(self) -> None:
        mission = self.serve(0, "--time-scale", "10", token="sixteen-letters-or-more")
        self.open(mission.url)
        self.wait_for("#token-dialog", "needs its token")
        self.find("#token").send_keys("sixteen-letters-or-less", Keys.ENTER)
        self.wait_for("#token-dialog", "was not accepted")
        self.assertEqual(self.find("#token").get_property("value"), "")
        self.find("#token").send_keys(mission.token, Keys.ENTER)
        self.wait_for("#stage", "no boats")
        self.click("#finish")
        self.click("#yes")
        self.wait_for("#downloads", "summary.json")
        self.click("#downloads a[href$='summary.json']")
        saved, written = DOWNLOADS / "summary.json", mission.folder / "out/summary.json"
        eventually("the file", lambda: saved.exists() and saved.read_text() == written.read_text())

    def test_a_real_boat_is_spared_and_shown_as_unheard_after_a_restart(self) -> None:
        mission = self.serve(0, "--set", "link.heartbeat_s=0.2", "--set", "link.lease_s=300")
        self.open(mission.url)
        self.wait_for("#waiting-for", "Waiting for a boat to join")
        settings = {"BOAT": "otter", "STATE": mission.folder, "HOME": "0,0", "RANGE_M": 4000}
        boat = subprocess.Popen(
            [sys.executable, "-B", Path(__file__).with_name("real_boat.py")],
            env=os.environ
            | {f"FLOTILLA_{key}": str(value) for key, value in settings.items()}
            | {"FLOTILLA_CONNECT": mission.listen_url},
        )
        self.addCleanup(boat.wait)
        self.addCleanup(boat.kill)
        self.select("otter")
        self.wait_for("#boat-note", "real boat")
        self.wait_until_enabled(time_scale=False, fault=False, recall=True)
        self.assertNotIn("Truth", self.text("#layers"))
        self.click("#add-boat")
        self.wait_for("#question", "made-up readings")
        self.click("#confirm-dialog button:not(#yes)")
        self.click("label:has([value=sd])")
        self.click(".leaflet-control-zoom-in")
        self.pixels("lake")
        scale = self.find(".leaflet-control-scale-line").rect["width"], self.text(
            ".leaflet-control-scale"
        )

        boat.send_signal(signal.SIGSTOP)
        mission.kill()
        self.wait_for("#link", "No link")
        self.wait_until_enabled(hold=False, recall=False)
        heard = ".row[title=otter] > :nth-child(6)"
        eventually("a growing silence", lambda: int(self.text(heard).split()[0]) >= 2)
        mission.start()
        self.wait_for("#events", "began epoch 2")
        self.wait_for("#boat-note", "not heard · battery unknown")
        self.wait_for("#waiting-for", "otter to be heard since the restart")
        self.assertEqual(self.text("#link"), "")
        self.assertTrue(self.find("[value=sd]").is_selected())
        self.assertEqual(self.text(".leaflet-control-scale"), scale[1])
        self.assertAlmostEqual(
            self.find(".leaflet-control-scale-line").rect["width"], scale[0], delta=8
        )
        boat.send_signal(signal.SIGCONT)
        eventually("its battery", lambda: re.search(r"battery \d+%", self.text("#boat-note")))


class LookTest(LiveTest):
    def test_offline_tiles_lie_under_the_map(self) -> None:
        tiles = str(temporary_folder(self) / "shore.mbtiles")
        gdal.Translate(tiles, halves(), format="MBTiles")
        mission = self.serve(0, "--basemap", tiles)
        self.open(mission.url)
        self.wait_for("#shown", "Base map")
        self.find("#cover").send_keys(Keys.HOME)
        eventually("the picture", lambda: self.colour_at("lake", -30)[3] == 255)
        self.assertLess(math.dist(self.colour_at("lake", -30)[:3], RED), 5)
        self.assertLess(math.dist(self.colour_at("lake", 30)[:3], GREEN), 5)
        self.click("#show-basemap")
        self.assertGreater(math.dist(self.colour_at("lake", 30)[:3], GREEN), 50)
        self.assert_clean_and_local(mission.url)

    def test_a_phone_shows_every_column_name_and_notice(self) -> None:
        mission = self.serve(0)
        names = [f"university-of-the-northern-lakes-{side}-survey-catamaran" for side in "ab"]
        for name in names:
            mission.command("fault", "join", name)
        self.use_phone()
        self.open(mission.url)
        self.wait_for("#figure-boats", "2")
        self.assertTrue(self.once_drawn("document.documentElement.scrollWidth <= innerWidth"))
        self.select(names[1])
        for name in names:
            for cell in range(1, 7):
                row = f".row[title={name}]"
                self.assertTrue(self.is_inside(f"{row} > :nth-child({cell})", row), cell)
            whole = "values[0].scrollWidth <= values[0].clientWidth"
            self.assertTrue(self.once_drawn(whole, self.find(f"{row} > :first-child")))
        self.assertTrue(self.is_inside("#fleet-head > :last-child", "html"))
        self.once_drawn("scrollTo(0, 1e4)")
        self.click("#recall")
        eventually("the notice in sight", lambda: self.is_inside("#notice"))
        mission.kill()
        self.wait_for("#link", "No link")
        self.assertTrue(self.is_inside("#link"))
