#!/usr/bin/python3
"""Replays the Meuse survey with three robots, and prints the tables of docs/results.md."""

import argparse
import csv
import os
import subprocess
from collections import defaultdict
from math import sqrt
from pathlib import Path
from statistics import mean, stdev

HERE = Path(__file__).resolve().parent
RANDOM = "mtsp:select=random"
ALL_SAMPLES = 124  # Counted for a survey that never reaches the target.
Trials = list[dict[str, str]]


def compare(arguments: argparse.Namespace, study: str, *flags: str) -> dict[str, Trials]:
    """Each planner's trials, in order of seed."""
    soil, out = arguments.data / "soil", arguments.out / study
    command = [arguments.bin / "flotilla", "compare", HERE / "meuse.toml", "--out", out]
    command += ["--map", soil / "meuse_area.geojson", "--set", f"sites.file={soil}/meuse.csv"]
    command += ["--seeds", arguments.seeds, "--jobs", arguments.jobs, *flags]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    trials: dict[str, Trials] = defaultdict(list)
    with open(out / "results.csv", newline="") as results:
        for row in sorted(csv.DictReader(results), key=lambda row: int(row["seed"])):
            trials[row["planner"]].append(row)
    return trials


def column(trials: Trials, name: str) -> list[float]:
    return [float(trial[name]) for trial in trials]


def needed(trials: Trials) -> list[float]:
    return [float(trial["samples_needed"] or ALL_SAMPLES) for trial in trials]


def gain(ours: list[float], theirs: list[float], digits: int) -> str:
    """The mean paired difference, with its 95% interval."""
    differences = [a - b for a, b in zip(ours, theirs, strict=True)]
    half = 1.96 * stdev(differences) / sqrt(len(differences))
    return f"{mean(differences):+.{digits}f} ± {half:.{digits}f}"


def tours(trials: Trials) -> str:
    ratios = column(trials, "tour_ratio")
    within = sum(ratio <= 1.1 for ratio in ratios)
    total_km = mean(column(trials, "distance_m")) / 1000
    return (
        f"longest / shortest tour {mean(ratios):.3f}, worst {max(ratios):.3f}, "
        f"within 10% on {within} of {len(ratios)}; {total_km:.0f} km"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the same folder resumes")
    parser.add_argument("--data", type=Path, default=os.environ.get("FLOTILLA_DATA", "."))
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/release/bin")
    parser.add_argument("--seeds", default="1..50")
    parser.add_argument("--jobs", default=str(os.cpu_count()))
    arguments = parser.parse_args()
    unstopped = ["--set", "calibration.patience=0"]

    for inputs, others in (
        ("both", ",mtsp:select=error,auction"),
        ("covariates", ""),
        ("position", ""),
    ):
        flags = ["--set", f"inputs={inputs}", "--planners", f"{RANDOM},mtsp{others}"]
        results = compare(arguments, inputs, *unstopped, *flags)
        chance = results[RANDOM]
        print(f"Inputs {inputs}: all-sample R² {mean(column(chance, 'all_sample_r2')):.3f}")
        for planner, trials in results.items():
            print(
                f"  {planner:<19} needs {mean(needed(trials)):.1f} samples, "
                f"{gain(needed(trials), needed(chance), 1)}; {tours(trials)}"
            )

    flags = ["--max-samples", "24", "--planners", f"{RANDOM},mtsp"]
    results = compare(arguments, "budget", *unstopped, *flags)
    ours, theirs = column(results["mtsp"], "r2"), column(results[RANDOM], "r2")
    print(
        f"After 24 stops: R² {mean(ours):.3f} against {mean(theirs):.3f} by chance, "
        f"{gain(ours, theirs, 3)}"
    )

    flags = ["--set", "calibration.check_every=5", "--planners", "mtsp"]
    trials = compare(arguments, "stopping", *flags)["mtsp"]
    print(
        f"Stopping by itself: {mean(column(trials, 'stops')):.0f} stops, "
        f"R² {mean(column(trials, 'r2')):.3f}; {tours(trials)}"
    )

    flags += ["--set", "sites.held_out_share=0.2", "--vary", "calibration.keep_best=true,false"]
    trials = compare(arguments, "keeping", *flags)["mtsp"]
    best, last = (
        column([trial for trial in trials if trial["calibration.keep_best"] == keep], "r2")
        for keep in ("true", "false")
    )
    print(
        f"At held-out sites: best model {mean(best):.3f}, last {mean(last):.3f}, "
        f"{gain(best, last, 3)}"
    )


if __name__ == "__main__":
    main()
