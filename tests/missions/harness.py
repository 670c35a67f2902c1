"""Runs the built programs, and reads what they write."""

import csv
import json
import os
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("FLOTILLA_BIN", ROOT / "build/release/bin"))
DATA = Path(os.environ.get("FLOTILLA_DATA", ROOT.parent / "shared/data"))

# A short mission with a coarse map, for tests that are not about maps.
QUICK = ["--planner", "random", "--set", "truth.count=1", "--set", "map.cell_m=50"]


def flotilla(*arguments, status=0, prefix=(), cwd=None):
    command = [*prefix, BIN / "flotilla", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=cwd)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def free_url():
    """The port is left in TIME_WAIT: a server can bind it, but the kernel gives it to no other."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def eventually(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return value


def rows(file):
    with open(file, newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text))


def serve(processes, url, folder, *flags, prefix=()):
    return processes.start("serve", "--listen", url, "--out", folder, *flags, prefix=prefix)


def boats(processes, url, folder, count=1):
    flags = ["--count", count, "--name", folder.name, "--state", folder]
    return processes.start("boats", "--connect", url, *flags)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def events(folder, kind):
    return [row["boat"] for row in rows(folder / "events.csv") if row["event"] == kind]


class Operator:
    def __init__(self, url, *flags, prefix=()):
        self.flags = ["--connect", url, *flags]
        self.prefix = prefix

    def __call__(self, *words, status=0):
        return flotilla("ctl", *self.flags, *words, status=status, prefix=self.prefix)

    def status(self):
        done = eventually(lambda: self("status", "--json", status=None).stdout)
        return json.loads(done)

    def boats(self):
        return {boat["name"]: boat for boat in self.status()["boats"]}

    def wait_for(self, name, condition):
        eventually(lambda: (boat := self.boats().get(name)) and condition(boat))


class Processes:
    """Children that are ended, by their ids, when the test is."""

    def __init__(self, folder):
        self.folder = folder
        self.logs = {}

    def start(self, *arguments, prefix=(), program="flotilla"):
        log = self.folder / f"process-{len(self.logs)}.log"
        with open(log, "w") as output:
            command = [*prefix, BIN / program, *map(str, arguments)]
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        self.logs[process] = log
        return process

    def finish(self, process, status=0, timeout_s=300):
        code = process.wait(timeout_s)
        text = self.logs[process].read_text()
        assert code == status, text
        return text

    def says(self, process, text, timeout_s=30):
        eventually(lambda: text in self.logs[process].read_text(), timeout_s)

    def end_all(self):
        for process, log in self.logs.items():
            process.kill()
            process.wait()
            print(process.args[1:], log.read_text()[-1500:], sep="\n")
