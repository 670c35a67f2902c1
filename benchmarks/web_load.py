"""What browsers cost a live coordinator of 1,000 boats, and what that fleet costs a browser.

Run it with FLOTILLA set to the program. Arguments go to `flotilla serve`.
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
from browser_test import open_browser  # noqa: E402
from mission import Mission, eventually  # noqa: E402

PHASE_S = 5
ROUNDS = 3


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
    with open_browser() as browser:
        browser.get(mission.url)
        time.sleep(PHASE_S)
        browser.execute_script(
            "window.redraws = 0; new MutationObserver(() => redraws++)"
            ".observe(document.getElementById('chart'), {childList: true})"
        )
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        time.sleep(2 * PHASE_S)
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        busy_s = next(one["value"] for one in metrics if one["name"] == "TaskDuration")
        redraws = browser.execute_script("return redraws")
        print(f"the page: {redraws} updates, of {1e3 * busy_s / redraws:.0f} ms each")


def main() -> None:
    owner = unittest.TestCase()
    try:
        mission = Mission(owner, "--boats", "1000", "--time-scale", "5", *sys.argv[1:])
        eventually("the fleet", lambda: mission.status()["samples"] > 1000)
        measure_coordinator(mission)
        measure_page(mission)
    finally:
        owner.doCleanups()


if __name__ == "__main__":
    main()
