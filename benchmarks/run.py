#!/usr/bin/python3
"""Times Flotilla beside scikit-learn on OpenBLAS, one thread each, and prints the ratios.

Usage: benchmarks/run.py [BUILD_FOLDER]. It uses Lake Ypacaraí when FLOTILLA_DATA has it, and the
built-in lake otherwise. All times are CPU seconds.
"""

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
    print(
        "\n| Model | Readings | Fit and map | Refit | Predict at all nodes | Both, over 1,000's |"
    )
    print("|---|---|---|---|---|---|")
    for model in ("thesis", "default"):
        base_s = ours[f"{model}1000_refit_s"] + ours[f"{model}1000_predict_s"]
        for readings in (50, 1000, 10_000, 100_000):
            times = [ours[f"{model}{readings}_{part}_s"] for part in ("first", "refit", "predict")]
            cells = " | ".join(f"{1e3 * seconds:.2f} ms" for seconds in times)
            print(f"| {model} | {readings:,} | {cells} | {sum(times[1:]) / base_s:.2f} |")
    few_ms, many_ms = (1e3 * ours[f"screening{count}_s"] for count in (50, 100_000))
    print(f"\nScreening takes {few_ms:.2f} ms for 50 readings and {many_ms:.0f} ms for 100,000.")


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE.parent / "build/release"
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


if __name__ == "__main__":
    main()
