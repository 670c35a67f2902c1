"""The JSON API, the metrics and the guards of `flotilla serve --http`."""

import json
import socket
import subprocess
import unittest
from pathlib import Path

from mission import FLOTILLA, PATIENCE_S, Mission, eventually, free_port, temporary_folder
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
