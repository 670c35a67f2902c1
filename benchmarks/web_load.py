"""What browsers cost a live coordinator of 1,000 boats, and what 10,000 boats cost a browser.

    web_load.py coordinator|page [flags of `flotilla serve`]

Run it with FLOTILLA set to the program.
"""

import contextlib
import os
import socket
import statistics
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/web"))
from browser import open_browser  # noqa: E402
from mission import Mission  # noqa: E402

PHASE_S = 5
ROUNDS = 3
UPDATES = 15
# The peer is the least that any page must do with a status: the browser's own parse of its JSON.
FETCH_STATUS = """fetch('page/news?after=1000000').then((answer) => answer.text())
    .then((text) => { window.statusText = text }).then(arguments[0])"""
PARSES = 10


def cpu_s(mission: Any) -> float:
    fields = Path(f"/proc/{mission.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def nobody(mission: Any) -> None:
    time.sleep(PHASE_S)


def stalled(mission: Any) -> None:
    with contextlib.ExitStack() as connections:
        for _ in range(50):
            browser = connections.enter_context(socket.socket())
            browser.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            browser.connect(("127.0.0.1", mission.port))
            browser.sendall(b"GET /page/news?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        time.sleep(PHASE_S)


def watching(mission: Any) -> None:
    def watch(_: int) -> None:
        for _ in range(PHASE_S):
            mission.request("/page/news?after=1000000")
            mission.request("/page/maps")
            time.sleep(1)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(watch, range(20)))


def measure_coordinator(mission: Any) -> None:
    phases: dict[str, Callable[[Any], None]] = {
        "no browser": nobody,
        "50 stalled": stalled,
        "20 watching": watching,
    }
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in phases}
    for name in list(phases) * ROUNDS:
        began_cpu_s, began_s = cpu_s(mission), time.monotonic()
        phases[name](mission)
        load = (cpu_s(mission) - began_cpu_s) / (time.monotonic() - began_s)
        results[name].append((mission.status()["heartbeat_latency"]["median_s"], load))
    for name, rounds in results.items():
        latency_s, load = (statistics.median(column) for column in zip(*rounds))
        print(f"{name:12} heartbeat latency {1e3 * latency_s:.2f} ms, {load:.0%} of a core")
    print(f"boats lost: {mission.status()['losses']}")


def measure_page(mission: Any) -> None:
    with open_browser(with_logs=False) as browser:
        browser.get(mission.url)
        legend = "return document.getElementById('legend-layer').textContent"
        while "Estimated" not in browser.execute_script(legend):
            time.sleep(1)
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            """The main thread's CPU time: fetching, parsing, drawing and layout."""
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return 1e3 * float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

        def busy_ms_after_update() -> float:
            browser.execute_async_script(
                "new MutationObserver((_, observer) => {"
                "  observer.disconnect(); setTimeout(arguments[0], 300) })"
                ".observe(document.getElementById('figure-time'), {childList: true})"
            )
            return busy_ms()

        totals_ms = [busy_ms_after_update() for _ in range(UPDATES + 1)]
        each_ms = [after - before for before, after in zip(totals_ms, totals_ms[1:])]
        median_ms, status = statistics.median(each_ms), mission.status()
        print(f"{len(status['boats'])} boats, {status['samples']} samples, {status['losses']} lost")
        print(f"{UPDATES} updates: median {median_ms:.0f} ms, longest {max(each_ms):.0f} ms")
        browser.execute_async_script(FETCH_STATUS)
        busy_ms_after_update()
        before_ms = busy_ms()
        browser.execute_async_script(
            f"setTimeout(() => {{ for (let i = 0; i < {PARSES}; i++) JSON.parse(statusText);"
            " setTimeout(arguments[0]) })"
        )
        print(f"{median_ms * PARSES / (busy_ms() - before_ms):.1f} times a bare parse")


def main() -> None:
    parts = {
        "coordinator": (1000, "5", measure_coordinator),
        "page": (10000, "1", measure_page),
    }
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    boats, time_scale, measure = parts[sys.argv[1]]
    fleet = ["--boats", str(boats), "--time-scale", time_scale, "--set", "fleet.separation_m=0"]
    owner = unittest.TestCase()
    try:
        mission = Mission(owner, *fleet, *sys.argv[2:])
        while mission.status().get("samples", 0) < boats:
            time.sleep(PHASE_S)
        measure(mission)
    finally:
        owner.doCleanups()


if __name__ == "__main__":
    main()
