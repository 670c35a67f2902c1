#!/usr/bin/python3
"""Measures the runtime in virtual time: its speed, and what handing water on is worth.

Usage: benchmarks/runtime.py LAKE, where LAKE is a map file such as the outline of Ypacaraí.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FLOTILLA = Path(__file__).resolve().parents[1] / "build/release/bin/flotilla"
EIGHT_BOATS = ["--map", sys.argv[1], "--boats", "8"]


def run(*flags: object) -> tuple[Any, float]:
    """Returns the mission's summary and the CPU time of the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.check_output([FLOTILLA, "run", *map(str, flags), "--out", folder])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        summary = json.loads((Path(folder) / "summary.json").read_text())
    return summary, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def error_after_losses(lease_s: float, quarter_s: float) -> float:
    """Launch points go round the shore in order, so boats 1 to 4 hold one side of the lake."""
    deaths = ",".join(f"{{kind='crash',target='boat-{n}',at_s={quarter_s}}}" for n in range(1, 5))
    settings = [f"faults=[{deaths}]", f"link.lease_s={lease_s}", "map.cell_m=100", "truth.count=1"]
    errors = []
    for seed in range(1, 51):
        summary, _ = run(*EIGHT_BOATS, "--seed", seed, *(f"--set={s}" for s in settings))
        errors += [1 - parameter["r2"] for parameter in summary["parameters"].values()]
    return float(statistics.mean(errors))


def main() -> None:
    for cell_m in (10, 100):
        flags = [*EIGHT_BOATS, "--planner", "thesis-coupled", f"--set=map.cell_m={cell_m}"]
        runs = [run(*flags, "--seed", seed) for seed in range(1, 6)]
        mission_s = statistics.mean(summary["duration_s"] for summary, _ in runs)
        cpu_s = statistics.mean(cpu_s for _, cpu_s in runs)
        print(f"{cell_m} m maps: {mission_s:.0f} s in {cpu_s:.2f} s, {mission_s / cpu_s:.0f}x")
    # With a lease that outlasts the mission, the dead boats' water is never handed on.
    shared, frozen = (error_after_losses(lease_s, mission_s / 4) for lease_s in (20, 7200))
    print(f"4 of 8 lost: error {shared:.4f} with water handed on, {frozen:.4f} with regions frozen")


if __name__ == "__main__":
    main()
