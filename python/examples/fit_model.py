"""Cross-validates Flotilla's model beside a random forest, with scikit-learn's own tools."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_score

import flotilla

LAKE = Path(__file__).resolve().parents[2] / "examples/lake.geojson"

samples = flotilla.run(map=LAKE, planner="random", truth={"count": 1}).samples
places, values = np.column_stack([samples["lon"], samples["lat"]]), samples["field_1"]

folds = KFold(5, shuffle=True, random_state=1)
for model in (flotilla.Model(), flotilla.Model(LAKE), RandomForestRegressor(30, random_state=1)):
    print(f"R² {cross_val_score(model, places, values, cv=folds).mean():.3f}  {model}")

mean, sd = flotilla.Model(LAKE).fit(places[1:], values[1:]).predict(places[:1], return_std=True)
print(f"The first sample, {values[0]:.2f}, is predicted as {mean[0]:.2f} ± {sd[0]:.2f}.")
