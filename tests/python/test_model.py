import json
import pickle

import harness
import numpy as np
import pytest
from osgeo import osr
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

import flotilla


def survey(count, seed):
    rng = np.random.default_rng(seed)
    east, north = rng.uniform(0, 1, (2, count))
    values = 20 + 3 * np.sin(4 * east) + 2 * north**2
    return np.column_stack([10 + east / 100, 50 + north / 100]), values + rng.normal(0, 0.1, count)


def test_scikit_learn_can_validate_tune_and_copy_it():
    X, y = survey(60, 1)
    assert cross_val_score(flotilla.Model(), X, y, cv=3).min() > 0.98
    search = GridSearchCV(flotilla.Model(), {"highest": [19, 30]}, cv=2).fit(X, y)
    assert search.best_params_ == {"highest": 30}
    model = search.best_estimator_
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    with pytest.raises(ValueError, match="not fitted"):
        clone(model).predict(X)


def test_its_deviation_covers_new_readings():
    model = flotilla.Model().fit(*survey(100, 1))
    X, y = survey(1000, 2)
    mean, sd = model.predict(X, return_std=True)
    assert 0.07 < model.noise_sd_ < 0.14
    assert 0.88 < np.mean(np.abs(y - mean) < 1.96 * np.hypot(sd, model.noise_sd_)) < 0.995


def test_positions_may_be_in_any_system():
    X, y = survey(40, 1)
    degrees, utm = osr.SpatialReference(), osr.SpatialReference()
    degrees.SetFromUserInput("OGC:CRS84")
    utm.ImportFromEPSG(32632)
    metres = np.array(osr.CoordinateTransformation(degrees, utm).TransformPoints(X))[:, :2]
    expected = flotilla.Model().fit(X, y).predict(X)
    for crs in ("EPSG:32632", "local"):
        assert np.allclose(
            flotilla.Model(crs=crs).fit(metres, y).predict(metres), expected, atol=0.05
        )
    with pytest.raises(ValueError, match="unless crs is 'local'"):
        flotilla.Model().fit(metres, y)


def test_further_columns_are_covariates():
    X, y = survey(80, 1)
    depth = np.random.default_rng(3).uniform(0, 5, 80)
    assert cross_val_score(flotilla.Model(), np.column_stack([X, depth]), y + depth).min() > 0.95


def test_with_a_shoreline_it_is_the_model_of_flotilla_map(tmp_path):
    outline = [[10, 50], [10.01, 50], [10.01, 50.01], [10, 50.01], [10, 50]]
    lake = tmp_path / "lake.geojson"
    lake.write_text(json.dumps({"type": "Polygon", "coordinates": [outline]}))
    (X, y), (points, _) = survey(40, 1), survey(10, 2)
    np.savetxt(tmp_path / "a.csv", np.column_stack([X, y]), "%.10f", ",", header="lon,lat,v")
    np.savetxt(tmp_path / "b.csv", points, "%.10f", ",", header="lon,lat")
    flags = ["--value", "v", "--area", lake, "--predict", tmp_path / "b.csv", "--cv", "none"]
    harness.flotilla("map", tmp_path / "a.csv", *flags, "--out", tmp_path / "out")
    rows = harness.rows(tmp_path / "out/predictions.csv")
    mean, sd = flotilla.Model(lake).fit(X, y).predict(points, return_std=True)
    assert np.allclose(mean, [float(row["v_mean"]) for row in rows], rtol=0, atol=0.01)
    assert np.allclose(sd, [float(row["v_sd"]) for row in rows], rtol=0.1)

    at_shore = flotilla.Model(lake, shore_value=0).fit(X, y).predict([[10, 50.005]])
    assert abs(at_shore[0]) < 0.5
    with pytest.raises(ValueError, match="no row of X lies on the water"):
        flotilla.Model(lake).fit(X + 0.5, y)


@pytest.mark.parametrize(
    "model, X, y, message",
    [
        (flotilla.Model(), [1, 2], [1, 2], "shape"),
        (flotilla.Model(), [[1, 2]], [1, 2], "one value for each row"),
        (flotilla.Model(), np.zeros((0, 2)), [], "no reading"),
        (flotilla.Model(), [[1, 2], [np.nan, 2]], [1, 2], "row 1 of X"),
        (flotilla.Model(), [[0, 0], [50, 50]], [1, 2], "spreads over"),
        (flotilla.Model(options={"shorline": False}), [[1, 2]], [1], "shoreline"),
        (flotilla.Model(shore_value=0), [[1, 2]], [1], "needs a shoreline"),
    ],
)
def test_wrong_input_is_named(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
