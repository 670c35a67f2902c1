"""Runs a mission, and looks at its samples and maps. Then does the same with compare and chaos."""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import flotilla

with TemporaryDirectory() as folder:
    flotilla.run(boats=3, seed=1, truth={"kind": "peaks", "count": 1}, out=folder)
    result = flotilla.load(folder)

print(result)
print(pd.DataFrame(result.samples).groupby("boat")["field_1"].describe())
field = result.maps["field_1"]
row, column = np.unravel_index(np.nanargmax(field.mean), field.mean.shape)
print(f"The peak is {field.mean[row, column]:.2f} ± {field.sd[row, column]:.2f}", end=" ")
print(f"at {field.x[column]:.0f} m east, {field.y[row]:.0f} m north.")

comparison = flotilla.compare(planners=["random", "lawnmower"], seeds=range(1, 4), boats=[2, 3])
print(pd.DataFrame(comparison.results).groupby(["fleet.boats", "planner"])["r2"].mean())

report = flotilla.chaos(planner="random", seeds=range(1, 4))
print(f"{report.faults['injected'].sum()} faults broke {len(report.failures)} guarantees.")
