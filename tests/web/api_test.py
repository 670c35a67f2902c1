"""The JSON API, the metrics and the guards of `flotilla serve --http`."""

import json
import math
import signal
import socket
import subprocess
import unittest
from pathlib import Path

from mission import FLOTILLA, PATIENCE_S, Mission, eventually, free_port, temporary_folder
from osgeo import gdal
from pictures import GREEN, RED, halves, write_lake
from prometheus_client.parser import text_string_to_metric_families

HOLD = json.dumps({"command": ["hold"]})


class ApiTest(unittest.TestCase):
    def test_commands_run_a_mission_to_its_report(self) -> None:
        mission = Mission(self, "--boats", "2")
        eventually("both boats", lambda: len(mission.boats()) == 2)
        self.assertEqual(mission.command("hold")["stage"], "held")
        self.assertEqual(mission.command("resume")["stage"], "running")
        self.assertEqual(mission.command("time-scale", "100")["time_scale"], 100)
        mission.command("drop", "boat-2")
        eventually("samples", lambda: mission.status()["samples"] > 2)

        metrics = {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(mission.request("/metrics")[1])
            for sample in family.samples
        }
        self.assertEqual(metrics["flotilla_boats", "dropped"], 1)
        self.assertEqual(sum(n for key, n in metrics.items() if key[0] == "flotilla_boats"), 2)
        self.assertGreater(metrics["flotilla_samples_total",], 2)
        self.assertGreater(metrics["flotilla_decision_latency_seconds", "0.99"], 0)
        self.assertGreater(metrics["flotilla_heartbeat_latency_seconds_count",], 0)
        self.assertIn(("flotilla_queue_depth", "disk"), metrics)

        mission.command("finish")
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)
        self.assertTrue((mission.folder / "out/report.html").exists())

    def test_one_kind_of_fault_is_healed_and_the_others_go_on(self) -> None:
        mission = Mission(self, "--boats", "2", "--time-scale", "50")
        eventually("both boats", lambda: len(mission.boats()) == 2)
        mission.command("fault", "motor-stall")
        mission.command("fault", "sensor-offset", "boat-2")
        mission.command("heal", "boat-2", "kind=sensor-offset")
        faults = mission.command("heal", "boat-1", "kind=motor-stall")["faults"]
        self.assertEqual([(f["kind"], f["target"]) for f in faults], [("motor-stall", "boat-2")])
        before = mission.boats()
        far_m = before["boat-1"]["travelled_m"] + 150
        eventually("boat-1 under way", lambda: mission.boats()["boat-1"]["travelled_m"] > far_m)
        eventually("boat-2 stalled", lambda: "no way" in mission.boats()["boat-2"]["trouble"])
        code, text = mission.request("/api/command", '{"command": ["heal", "kind=loss"]}')
        self.assertEqual((code, json.loads(text)["error"]), (400, "no such fault is active"))

    def test_a_finish_from_the_page_offers_the_outputs_and_no_other_file(self) -> None:
        mission = Mission(self, "--time-scale", "10", token="sixteen-letters-or-more")
        (mission.folder / "out/notes.txt").write_text("private")
        self.assertEqual(mission.request("/page/close", "{}")[0], 400)
        self.assertEqual(mission.request("/page/finish", "{}")[0], 200)
        eventually("the outputs", lambda: mission.request("/page/files/samples.csv")[0] == 200)
        for name in ["notes.txt", "../log", "maps/../notes.txt", "maps", ""]:
            self.assertEqual(mission.request(f"/page/files/{name}")[0], 404)
        wrong = {"Authorization": ""}
        self.assertEqual(mission.request("/page/files/samples.csv", headers=wrong)[0], 401)
        self.assertEqual(mission.request("/page/close", "{}", wrong)[0], 401)
        self.assertEqual(mission.request("/api/command", HOLD)[0], 503)
        self.assertFalse((mission.folder / "out/mission.db-wal").exists())
        mission.process.send_signal(signal.SIGINT)
        self.assertEqual(mission.process.wait(PATIENCE_S), 0)

    def test_the_live_deviation_is_that_of_the_written_map(self) -> None:
        fleet = ("--boats", "2", "--set", "truth.count=1", "--set", "fleet.sample_every_m=40")
        mission = Mission(self, *fleet, "--time-scale", "10")
        eventually("both boats", lambda: len(mission.boats()) == 2)
        mission.command("fault", "sensor-offset", "boat-2", "size=3")
        mission.command("time-scale", "2000")
        eventually("home", lambda: {b["state"] for b in mission.boats().values()} == {"home"})
        mission.request("/page/finish", "{}")
        eventually("the outputs", lambda: mission.request("/page/files/summary.json")[0] == 200)
        eventually("the maps", lambda: mission.news()["maps_are_final"])
        live = json.loads(mission.request("/page/maps")[1])["frames"][-1]["parameters"][0]
        written = gdal.Open(str(mission.folder / "out/maps/field_1.tif"))
        least_sd, _, mean_sd, _ = written.GetRasterBand(2).ComputeStatistics(False)
        self.assertGreater(least_sd, 0.5, "the offset should have widened it")
        self.assertAlmostEqual(live["mean_sd"] / mean_sd, 1, delta=0.05)

    def test_a_base_map_is_projected_from_any_kind_of_picture(self) -> None:
        folder = temporary_folder(self)
        gdal.Warp(str(folder / "utm.gpkg"), halves(), dstSRS="EPSG:32632", format="GPKG")
        gdal.Translate(str(folder / "plain.png"), halves(), creationOptions=["WORLDFILE=YES"])
        (folder / "plain.png.aux.xml").unlink()
        deep = {"outputType": gdal.GDT_UInt16, "scaleParams": [[0, 255, 0, 9000]], "bandList": [2]}
        gdal.Translate(str(folder / "grey.tif"), halves(), **deep)
        chart = gdal.Translate(str(folder / "chart.tif"), halves(), bandList=[1])
        palette = gdal.ColorTable()
        for colour in (RED, GREEN):
            palette.SetColorEntry(colour[0], tuple(colour))
        chart.GetRasterBand(1).SetColorTable(palette)
        del chart
        for name in ["utm.gpkg", "plain.png", "grey.tif", "chart.tif"]:
            with self.subTest(name):
                mission = Mission(
                    self, "--map", write_lake(folder), "--basemap", str(folder / name)
                )
                # The picture ends 2,870 m to either side of the middle.
                png = mission.fetch("/page/basemap?view=-4000,-50,4000,50,80,1")[1]
                (folder / "view.png").write_bytes(png)
                row = gdal.Open(str(folder / "view.png")).ReadAsArray()[:, 0].T.tolist()
                west, east = ([0] * 3, [255] * 3) if name == "grey.tif" else (RED, GREEN)
                self.assertLess(math.dist(row[38], west + [255]), 12)
                self.assertLess(math.dist(row[41], east + [255]), 12)
                self.assertEqual([row[i][3] for i in (9, 13, 66, 70)], [0, 255, 255, 0])
        for view in ["", "0,0,1,1,9999,1", "1,0,0,1,8,8", "0,0,1,nan,8,8", "0,0,1,1,8"]:
            self.assertEqual(mission.request(f"/page/basemap?view={view}")[0], 400, view)

    def test_a_base_map_that_cannot_be_shown_is_explained(self) -> None:
        folder = temporary_folder(self)
        gdal.Translate(str(folder / "far.tif"), halves(west=20))
        mission = Mission(self, "--map", write_lake(folder), "--basemap", str(folder / "far.tif"))
        self.assertIn("far.tif: it covers none of the map", (mission.folder / "log").read_text())
        gdal.GetDriverByName("GTiff").Create(str(folder / "loose.tif"), 4, 4)
        for name, cause in [("loose.tif", "has no georeference"), ("lake.geojson", "raster")]:
            serve = [FLOTILLA, "serve", "--out", folder / "out", "--listen", f"ipc://{folder}/s"]
            serve += ["--http", "127.0.0.1:0", "--basemap", folder / name]
            refused = subprocess.run(serve, capture_output=True, text=True, timeout=PATIENCE_S)
            self.assertEqual(refused.returncode, 2)
            self.assertRegex(refused.stderr, f"--basemap: .*{name}: .*{cause}")
            self.assertFalse((folder / "out").exists())

    def test_bad_requests_are_explained_and_change_nothing(self) -> None:
        mission = Mission(self)
        for body, headers, code, cause in [
            ('{"command": ["drop", "nobody"]}', {}, 400, "nobody"),
            ('{"command": ["sink"]}', {}, 400, "sink"),
            ('{"command": "hold"}', {}, 400, "list of strings"),
            ("[" * 4000, {}, 400, "list of strings"),
            ("", {"Content-Length": "5000"}, 413, "4096"),
            ("", {"Content-Encoding": "gzip"}, 411, "uncompressed"),
            (HOLD, {"Content-Type": "text/plain"}, 415, "application/json"),
            (HOLD, {"Origin": "http://other.example"}, 403, "other websites"),
            (HOLD, {"Origin": "null"}, 403, "other websites"),
            (HOLD, {"Host": f"other.example:{mission.port}"}, 403, "loopback"),
        ]:
            with self.subTest(body=body[:40], headers=headers):
                status, text = mission.request("/api/command", body, headers)
                self.assertEqual(status, code)
                self.assertIn(cause, json.loads(text)["error"])
        for path in ["/api/status", "/metrics", "/page/setting", "/page/maps", "/page/news"]:
            for header in [{"Host": "other.example"}, {"Sec-Fetch-Site": "cross-site"}]:
                self.assertEqual(mission.request(path, headers=header)[0], 403)
        self.assertEqual(mission.request("/", headers={"Range": "bytes=9-9999999"})[0], 200)
        self.assertEqual(mission.status()["stage"], "running")

    def test_a_token_guards_all_but_the_empty_page(self) -> None:
        mission = Mission(self, token="sixteen-letters-or-more")
        wrong = {"Authorization": "Bearer sixteen-letters-or-less"}
        self.assertEqual(mission.request("/api/command", HOLD, wrong)[0], 401)
        self.assertEqual(mission.request("/metrics", headers=wrong)[0], 401)
        status, page = mission.request("/", headers=wrong)
        self.assertEqual(status, 200)
        self.assertNotIn(mission.status()["mission"], page)
        self.assertEqual(mission.request("/metrics", headers={"Host": "shore-laptop"})[0], 200)

    def test_a_taken_port_is_refused_before_anything_is_written(self) -> None:
        mission = Mission(self)
        out = temporary_folder(self) / "out"
        second = subprocess.run(
            [FLOTILLA, "serve", "--out", str(out), "--http", f"127.0.0.1:{mission.port}"]
            + ["--listen", f"tcp://127.0.0.1:{free_port()}"],
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        self.assertEqual(second.returncode, 2)
        self.assertIn("already in use", second.stderr)
        self.assertFalse(out.exists())

    def test_stalled_browsers_hold_up_neither_the_fleet_nor_other_browsers(self) -> None:
        mission = Mission(self, "--boats", "4", "--time-scale", "100")
        for number in range(24):
            stalled = socket.socket()
            self.addCleanup(stalled.close)
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            stalled.connect(("127.0.0.1", mission.port))
            # Half never finish asking, and half never read the answer.
            stalled.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n" + b"\r\n" * (number % 2))
        before = mission.status()["samples"]
        eventually("more samples", lambda: mission.status()["samples"] > before + 4)
        self.assertEqual(mission.status()["losses"], 0)

    def test_browsers_past_the_limit_wait_their_turn_and_take_no_descriptor(self) -> None:
        mission = Mission(self)
        descriptors = Path(f"/proc/{mission.process.pid}/fd")
        mission.status()
        before = len(list(descriptors.iterdir()))
        for _ in range(110):
            self.addCleanup(socket.create_connection(("127.0.0.1", mission.port)).close)
        eventually("a full server", lambda: len(list(descriptors.iterdir())) > before + 55)
        self.assertLess(len(list(descriptors.iterdir())), before + 75)
        self.assertEqual(mission.status()["stage"], "running")
