#!/usr/bin/python3
"""Times `flotilla map` on a made-up boat log of 10,000 rows and of 100,000."""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
from datetime import datetime, timedelta
from pathlib import Path


def write_log(file: Path, rows: int) -> None:
    """A boat sweeps 2 km by 2 km in 40 lanes, over a smooth field with noise."""
    noise = random.Random(1)
    with file.open("w") as log:
        log.write("time,lon,lat,value\n")
        for row in range(rows):
            north = row / rows
            east = (math.sin(40 * math.pi * north) + 1) / 2
            value = math.sin(6 * east) * math.cos(9 * north) + 0.3 * math.sin(30 * east * north)
            value += noise.gauss(0, 0.05)
            when = datetime(2024, 5, 1) + timedelta(seconds=row)
            place = f"{10 + 0.028 * east:.7f},{50 + 0.018 * north:.7f}"
            log.write(f"{when.isoformat()},{place},{value:.4f}\n")


def measure(program: Path, folder: Path, rows: int) -> float:
    """Prints one line of results, and returns the CPU time in seconds."""
    write_log(folder / "log.csv", rows)
    command = [str(program), "map", str(folder / "log.csv"), "--value", "value"]
    process = subprocess.Popen([*command, "--out", str(folder)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("flotilla map failed")
    r2 = json.loads((folder / "summary.json").read_text())["parameters"]["value"]["cv_r2"]
    cpu_s = usage.ru_utime + usage.ru_stime
    print(f"{rows:>7} rows  {cpu_s:5.2f} s CPU  {usage.ru_maxrss / 1024:4.0f} MB  R2 {r2:.3f}")
    return float(cpu_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[1] / "build/release/bin/flotilla"
    parser.add_argument("--program", type=Path, default=built)
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        small_s, large_s = (measure(program, Path(folder), rows) for rows in (10_000, 100_000))
    print(f"Ten times the rows take {large_s / small_s:.1f} times as long.")


if __name__ == "__main__":
    main()
