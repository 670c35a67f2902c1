"""Works out a comparison's means and paired intervals again with SciPy, from its results.csv."""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import stats

folder = Path(sys.argv[1])
trials = list(csv.DictReader((folder / "results.csv").open()))
summary = list(csv.DictReader((folder / "summary.csv").open()))


def by_seed(case, planner, measure):
    values = defaultdict(list)
    for trial in trials:
        in_case = case in ("all cases", "fleet.boats=" + trial["fleet.boats"])
        if in_case and trial["planner"] == planner:
            values[trial["seed"]].append(float(trial[measure]))
    return np.array([np.mean(values[seed]) for seed in sorted(values)])


def expect(row, column, values):
    interval = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
    given = [float(row[column + end]) for end in ("", "_low", "_high")]
    np.testing.assert_allclose(given, [values.mean(), *interval], rtol=1e-6)


baseline = summary[0]["planner"]
checked = 0
for row in summary:
    if row["measure"] not in ("r2", "shared_r2", "rmse") or row["planner"] == baseline:
        continue
    ours, theirs = (by_seed(row["case"], who, row["measure"]) for who in (row["planner"], baseline))
    expect(row, "mean", ours)
    expect(row, "difference", ours - theirs)
    if row["measure"] != "rmse":
        np.testing.assert_allclose(
            float(row["error_ratio"]), (1 - theirs.mean()) / (1 - ours.mean())
        )
        # Fieller's bounds are the ratios r at which a t-test of (their error - r * ours) turns.
        for bound in (float(row["error_ratio_low"]), float(row["error_ratio_high"])):
            if 0 < bound < np.inf:
                test = stats.ttest_rel(1 - theirs, bound * (1 - ours))
                np.testing.assert_allclose(test.pvalue, 0.05, rtol=1e-5)
    checked += 1
print("checked", checked)
