#!/usr/bin/python3
"""Prints Flotilla's speed and scale, each figure as a ratio to a peer timed in the same run.

It uses the real lakes in FLOTILLA_DATA where it finds them, and the built-in lake otherwise.
All times but the live fleet's are CPU time on one thread.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
Figures = dict[str, float]


def run(*command: object) -> tuple[str, float]:
    """Returns a program's output and the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [str(word) for word in command]
    output = subprocess.check_output(words, env=os.environ | ONE_THREAD, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def figures_of(*command: object) -> Figures:
    return {name: float(value) for name, value in map(str.split, run(*command)[0].splitlines())}


def row(task: str, ours_s: float, peer_s: float, check: str = "") -> None:
    ratio = peer_s / ours_s
    print(f"| {task} | {1e3 * ours_s:.1f} ms | {1e3 * peer_s:.0f} ms | {ratio:.0f}x | {check} |")


def print_ratios(ours: Figures, peer: Figures) -> None:
    print("| Task | Flotilla | scikit-learn | Ratio | Check |\n|---|---|---|---|---|")
    decisions = [f"decision{seed}" for seed in (1, 2, 3)]
    worst = min(peer[f"{name}_share"] for name in decisions)
    row(
        "One decision: 4 parameters, 50 samples",
        sum(ours[f"{name}_s"] for name in decisions) / len(decisions),
        sum(peer[f"{name}_s"] for name in decisions) / len(decisions),
        f"goal worth at least {worst:.1%} of the best cell",
    )
    for samples in (50, 500):
        name = f"map{samples}"
        check = f"largest gap {peer[f'{name}_gap']:.3%} of the field's deviation"
        row(f"Full map, {samples} samples", ours[f"{name}_s"], peer[f"{name}_s"], check)


def print_whole_process(build: Path, lake: Path, folder: Path) -> None:
    table = folder / "samples.csv"
    run(sys.executable, HERE / "scikit_map.py", "sample", lake, table)
    flags = ["--value", "value", "--area", lake, "--cell-m", 10, "--out", folder / "ours"]
    ours_s = run(build / "bin/flotilla", "map", table, *flags)[1]
    peer_s = run(sys.executable, HERE / "scikit_map.py", "map", lake, table, folder / "peer.tif")[1]
    row("Whole `flotilla map` process, 500 samples", ours_s, peer_s)


def print_growth(ours: Figures) -> None:
    print("\n| One decision | 1,000 readings | 10,000 | 100,000 | Last over first |")
    print("|---|---|---|---|---|")
    for planner in ("horizon", "thesis-coupled"):
        times = [ours[f"{planner}{readings}_s"] for readings in (1000, 10_000, 100_000)]
        cells = " | ".join(f"{1e3 * seconds:.1f} ms" for seconds in times)
        print(f"| `{planner}` | {cells} | {times[-1] / times[0]:.2f} |")


def print_fleet_scaling(build: Path, folder: Path) -> None:
    def mission_s(boats: int) -> float:
        flags = ["--boats", boats, "--set", "truth.count=1", "--out", folder / f"fleet{boats}"]
        return run(build / "bin/flotilla", "run", *flags)[1]

    print("\n| Boats | Whole mission | Ten times the boats | Ratio |\n|---|---|---|---|")
    for boats in (20, 100):
        few_s, many_s = mission_s(boats), mission_s(10 * boats)
        print(f"| {boats} | {few_s:.1f} s | {many_s:.1f} s | {many_s / few_s:.1f} |", flush=True)


def print_live_fleet(build: Path, lakes: list[Path], duration_s: int) -> None:
    lake = [f"--map={file}" for file in lakes]
    print("\nIn real time:", flush=True)
    command = [sys.executable, HERE / "live_fleet.py", 10_000, duration_s, *lake]
    program = {"FLOTILLA": str(build / "bin/flotilla")}
    subprocess.run([*map(str, command)], env=os.environ | program, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build/release")
    parser.add_argument(
        "--live-s", type=int, default=600, help="how long each live fleet runs; 0 skips them"
    )
    arguments = parser.parse_args()
    build = arguments.build
    data = Path(os.environ.get("FLOTILLA_DATA", HERE.parent / "../shared/data"))
    lakes = list(data.glob("lakes/ypacarai.geojson"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = figures_of(build / "benchmarks/bin/model_timing", folder, *lakes)
        lengths = [ours[key] for key in ("size_m", "map50_length_m", "map500_length_m")]
        print_ratios(ours, figures_of(sys.executable, HERE / "scikit_peer.py", folder, *lengths))
        if lakes:
            print_whole_process(build, lakes[0], folder)
        else:
            print("\nThe whole-process figure was skipped: FLOTILLA_DATA has no Lake Ypacaraí.")
        print_growth(ours)
        print_fleet_scaling(build, folder)
    if arguments.live_s > 0:
        print_live_fleet(build, list(data.glob("fields/geneva_depth.tif")), arguments.live_s)


if __name__ == "__main__":
    main()
