#!/usr/bin/python3
"""Holds a large fleet on one coordinator in real time, over CURVE, and reports how it fared.

Usage: benchmarks/live_fleet.py BOATS SECONDS [FLAGS FOR serve]. The boats launch in four
waves, 30 s apart, and are to stop about every 180 m.
"""

import json
import os
import re
import signal
import socket
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any, Optional

import zmq
import zmq.devices

BUILT = Path(__file__).resolve().parents[1] / "build/release/bin/flotilla"
FLOTILLA = os.environ.get("FLOTILLA", str(BUILT))
PROCESSES = 4
LATENCY_WINDOW_S = 60


def echoes_per_second() -> float:
    """A bare ROUTER and DEALER over CURVE, echoing heartbeat-sized packets in C."""
    count, window = 100_000, 500
    with zmq.Context() as context, context.socket(zmq.DEALER) as client:
        public, secret = zmq.curve_keypair()
        url = free_url()
        server = zmq.devices.ThreadDevice(zmq.QUEUE, zmq.ROUTER, -1)
        server.setsockopt_in(zmq.CURVE_SERVER, 1)
        server.setsockopt_in(zmq.CURVE_SECRETKEY, secret)
        server.bind_in(url)
        server.start()
        client.curve_serverkey = public
        client.curve_publickey, client.curve_secretkey = zmq.curve_keypair()
        client.connect(url)
        start = time.monotonic()
        for _ in range(count // window):
            for _ in range(window):
                client.send(bytes(200))
            for _ in range(window):
                client.recv()
        return count / (time.monotonic() - start)


def free_url() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def start(*words: object, log: Optional[IO[str]] = None) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([FLOTILLA, *map(str, words)], stdout=log or subprocess.DEVNULL)


def cpu_s(process: "subprocess.Popen[bytes]") -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / 100


def peak_mb(process: "subprocess.Popen[bytes]") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def journal_entries(file: Path) -> int:
    data, place, frames = file.read_bytes(), 0, 0
    while place < len(data):
        place += 8 + struct.unpack_from("<I", data, place)[0]
        frames += 1
    return frames - 1


def main(boats: int, duration_s: float, flags: list[str], folder: Path) -> None:
    url, keys = free_url(), folder / "keys"
    names = [f"p{number}" for number in range(PROCESSES)]
    start("keygen", "--out", keys, "--operator", "desk", *(f"--boat={n}" for n in names)).wait()

    def ctl(word: str) -> Any:
        link = ["--connect", url, "--key", str(keys / "desk.key"), "--timeout-s", "60"]
        return json.loads(subprocess.check_output([FLOTILLA, "ctl", *link, word, "--json"]))

    flags.append("--set=stop_spacing_m=180")
    running = [start("serve", *flags, "--listen", url, "--keys", keys, "--out", folder / "out")]
    try:
        for name in names:
            own = ["--key", keys / f"{name}.key", "--state", folder / name]
            with open(folder / f"{name}.log", "w") as log:
                count = boats // PROCESSES
                running.append(start("boats", "--connect", url, "--count", count, *own, log=log))
            time.sleep(30 if boats > 1000 else 0)
        while len((first := ctl("status"))["boats"]) < boats:
            time.sleep(2)
        began_cpu_s = cpu_s(running[0])
        worst_s = worst_order_s = 0.0
        while (last := ctl("status"))["time_s"] < first["time_s"] + duration_s:
            worst_s = max(worst_s, last["heartbeat_latency"]["p99_s"])
            if last["time_s"] > first["time_s"] + LATENCY_WINDOW_S:
                worst_order_s = max(worst_order_s, last["decision_latency"]["p99_s"])
            time.sleep(15)
        used_cpu_s = cpu_s(running[0]) - began_cpu_s
        memory = [peak_mb(process) for process in running]
        ctl("hold")
        time.sleep(15)
        for process in running[1:]:
            process.terminate()
            process.wait()
    finally:
        for process in reversed(running):
            process.send_signal(signal.SIGKILL)
            process.wait()

    journalled = sum(journal_entries(file) for file in folder.glob("p*/*.journal"))
    with sqlite3.connect(folder / "out/mission.db") as database:
        (stored,) = database.execute("SELECT count(*) FROM entries").fetchone()
    beats = last["heartbeat_latency"]["count"] - first["heartbeat_latency"]["count"]
    orders = last["decision_latency"]["count"] - first["decision_latency"]["count"]
    span_s = last["time_s"] - first["time_s"]
    print(f"{boats} boats for {span_s:.0f} s: {last['samples']} samples, {orders} new orders")
    print(f"declared lost: {last['losses']}; entries journalled {journalled}, stored {stored}")
    print(f"heartbeat p99, worst window: {1e3 * worst_s:.1f} ms")
    print(f"first order p99, in the last waves: {1e3 * first['decision_latency']['p99_s']:.0f} ms")
    print(f"later order p99, worst window: {1e3 * worst_order_s:.0f} ms")
    for name in names:
        waits = re.findall("waited for .*", (folder / f"{name}.log").read_text())
        print(f"as they saw it, the boats of {name}", *waits)
    print(f"peak memory: coordinator {memory[0]:.0f} MB, all processes {sum(memory):.0f} MB")
    print(f"coordinator: {used_cpu_s / span_s:.2f} cores for {beats / span_s:.0f} heartbeats/s")
    bare = echoes_per_second()
    print(f"a bare echo: {bare:.0f} round trips/s; this load is {beats / span_s / bare:.1%} of it,")
    print(f"and a whole core at this cost for each would be {beats / used_cpu_s / bare:.0%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3:], Path(scratch))
