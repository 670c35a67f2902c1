import harness
import numpy as np
import pandas as pd
import pytest

import flotilla


@pytest.fixture
def samples():
    east, north = np.random.default_rng(1).random((2, 40))
    oxygen = np.where(np.arange(40) == 7, -9999, 8 + np.sin(3 * east) + north)
    return pd.DataFrame({"lon": 10 + east / 100, "lat": 50 + north / 100, "O2 (mg/L)": oxygen})


def test_a_frame_is_mapped_as_the_command_maps_its_file(samples, tmp_path):
    samples.to_csv(tmp_path / "a.csv", index=False)
    flags = ["--value", "O2", "--cell-m", 50, "--highest", "O2=9.5", "--where", "lon<10.009"]
    harness.flotilla("map", tmp_path / "a.csv", *flags, "--out", tmp_path / "out")
    made = flotilla.map(samples, value=["O2"], cell_m=50, highest={"O2": 9.5}, where="lon<10.009")

    written = flotilla.Map.read(tmp_path / "out/maps/O2.tif")
    np.testing.assert_array_equal(made.maps["O2"].mean, written.mean)
    assert np.nanmax(made.maps["O2"].mean) <= 9.5
    assert made.summary == harness.summary(tmp_path / "out")
    assert 9 in made.rows_skipped["line"]
    assert len(made.rows_used["line"]) + len(made.rows_skipped["line"]) == len(samples)
    assert "rows used" in repr(made) and "<iframe" in made._repr_html_()


def test_covariates_give_predictions_and_no_map(samples, tmp_path):
    samples.assign(height=samples.lat * 2).to_csv(file := tmp_path / "a.csv", index=False)
    settings = {"covariates": "height", "predict": file, "cv": "none", "keep_all": False}
    made = flotilla.map(file, value="O2", set={"model.position": True}, **settings)
    assert made.maps == {}
    errors = made.predictions["O2_mean"] - samples["O2 (mg/L)"]
    assert errors.drop(7).abs().max() < 0.1


def test_mistakes_raise_with_their_cause(samples):
    with pytest.raises(ValueError, match="the columns are 1 'lon'"):
        flotilla.map(samples)
    with pytest.raises(ValueError, match="unknown setting 'values'"):
        flotilla.map(samples, values="O2")
