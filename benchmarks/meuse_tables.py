#!/usr/bin/python3
"""Reproduces Tables 3 to 5 of "Active Learning for Efficient Soil Monitoring in Large Terrain with
Heterogeneous Sensor Network" with `flotilla map`, then scores the default model beside them.

It exits with 1 if a figure of the paper's model, at the paper's two decimals, is over one published
deviation from the paper's.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

METALS = ("cadmium", "copper", "lead", "zinc")
COVARIATES = "dist,ffreq,elev,om"
MEASURES = {
    "cv_training_r2": "Training R²",
    "cv_training_mae": "Training MAE",
    "cv_fold_r2": "Held-out R²",
    "cv_fold_mae": "Held-out MAE",
}
# The paper's kernel has one length over all standardised inputs, so x and y go in as covariates.
PAPER_MODEL = (
    "--model thesis --set model.kernel=rational-quadratic --set model.noise_variance=0.2 "
    "--set model.position=false"
)
R2_SLACK = 0.02

Scores = dict[str, dict[str, float]]
Spread = tuple[float, float]


@dataclass(frozen=True)
class Table:
    inputs: str
    paper_covariates: str
    default_flags: str
    published: tuple[tuple[Spread, ...], ...]  # For each metal, the mean and sd of each measure.


TABLES = (
    Table(
        "Position",
        "x,y",
        "",
        (
            ((0.89, 0.02), (0.76, 0.08), (0.44, 0.20), (1.61, 0.36)),
            ((0.89, 0.02), (5.46, 0.47), (0.52, 0.16), (11.10, 2.05)),
            ((0.88, 0.03), (24.89, 2.99), (0.47, 0.23), (49.81, 10.00)),
            ((0.87, 0.01), (90.19, 6.52), (0.57, 0.17), (152.98, 31.75)),
        ),
    ),
    Table(
        "Covariates",
        COVARIATES,
        f"--covariates {COVARIATES} --set model.position=false",
        (
            ((0.84, 0.03), (0.83, 0.08), (0.77, 0.08), (1.00, 0.20)),
            ((0.85, 0.02), (6.08, 0.41), (0.77, 0.08), (7.49, 1.27)),
            ((0.87, 0.02), (26.15, 2.15), (0.59, 0.13), (46.01, 6.85)),
            ((0.86, 0.01), (90.74, 5.44), (0.74, 0.07), (122.63, 18.13)),
        ),
    ),
    Table(
        "Both",
        f"x,y,{COVARIATES}",
        f"--covariates {COVARIATES}",
        (
            ((0.88, 0.01), (0.73, 0.06), (0.78, 0.08), (0.98, 0.21)),
            ((0.86, 0.02), (5.79, 0.47), (0.76, 0.09), (7.55, 1.35)),
            ((0.92, 0.01), (20.33, 0.97), (0.67, 0.11), (39.80, 7.95)),
            ((0.90, 0.01), (75.51, 4.62), (0.75, 0.08), (114.66, 23.37)),
        ),
    ),
)


def cross_validate(options: argparse.Namespace, flags: str) -> Scores:
    """Each metal's scores over ten draws of five folds, averaged over the seeds."""
    command = [options.program, "map", options.meuse, "--crs", "EPSG:28992", *flags.split()]
    command += ["--value", ",".join(METALS), "--cv", "5x10", "--cell-m", "200"]
    runs = []
    for seed in range(1, options.seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.check_output([*command, "--seed", str(seed), "--out", folder])
            runs.append(json.loads((Path(folder) / "summary.json").read_text())["parameters"])
    keys = ["cv_r2", *(f"{measure}_{part}" for measure in MEASURES for part in ("mean", "sd"))]
    return {
        metal: {key: statistics.mean(run[metal][key] for run in runs) for key in keys}
        for metal in METALS
    }


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_header(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    print_row(*cells)
    print("|---" * len(cells) + "|")


def reproduce(options: argparse.Namespace) -> bool:
    """Prints the paper's tables; true if every figure is within its published deviation."""
    print_header("The paper's model (published)", "Inputs", "Metal", *MEASURES.values())
    gaps = []
    within = 0
    for table in TABLES:
        scores = cross_validate(options, f"{PAPER_MODEL} --covariates {table.paper_covariates}")
        for metal, published in zip(METALS, table.published):
            cells = []
            for measure, (mean, sd) in zip(MEASURES, published):
                ours, ours_sd = scores[metal][f"{measure}_mean"], scores[metal][f"{measure}_sd"]
                gaps.append(abs(ours - mean) / sd)
                within += abs(round(100 * ours) - round(100 * mean)) <= round(100 * sd)
                cells.append(f"{ours:.2f} ± {ours_sd:.2f} ({mean:.2f} ± {sd:.2f})")
            print_row(table.inputs, metal, *cells)
    print(
        f"\n{within} of {len(gaps)} are within one deviation at two decimals. Unrounded, "
        f"{sum(gap <= 1 for gap in gaps)} are, and the widest gap is {max(gaps):.2f} deviations."
    )
    return within == len(gaps)


def score_defaults(options: argparse.Namespace) -> None:
    print_header("Default settings: pooled R² / mean over folds (published)", "Inputs", *METALS)
    leads: dict[str, list[float]] = {"cv_r2": [], "cv_fold_r2_mean": []}
    for table in TABLES:
        scores = cross_validate(options, table.default_flags)
        cells = []
        for metal, (_, _, (published, _), _) in zip(METALS, table.published):
            for key, lead in leads.items():
                lead.append(scores[metal][key] - published)
            ours = " / ".join(f"{scores[metal][key]:.3f}" for key in leads)
            cells.append(f"{ours} ({published:.2f})")
        print_row(table.inputs, *cells)
    print()
    for key, lead in leads.items():
        print(
            f"{key}: {sum(one >= -R2_SLACK for one in lead)} of {len(lead)} are within {R2_SLACK} "
            f"or above; the mean lead is {statistics.mean(lead):+.3f}, the least {min(lead):+.3f}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[1] / "build/release/bin/flotilla"
    parser.add_argument("meuse", type=Path, help="the meuse data of the R package sp, as CSV")
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--seeds", type=int, default=1, help="average over this many seeds")
    options = parser.parse_args()
    reproduced = reproduce(options)
    score_defaults(options)
    raise SystemExit(0 if reproduced else 1)


if __name__ == "__main__":
    main()
