"""Surveys that invite a wrong map, in `flotilla map` and in missions. Maps are read with GDAL."""

import json
import re

import numpy as np
import pytest
from harness import DATA, ROOT, flotilla, rows, summary
from osgeo import gdal, osr

gdal.UseExceptions()
SIDE_M = 1000


def smooth(x, y):
    return 10 + 2 * np.sin(x / 230) + 1.5 * np.cos(y / 170) + np.sin((x + y) / 310)


def scattered(count, seed=1):
    return np.random.default_rng(seed).uniform(20, SIDE_M - 20, (2, count))


def crossing_track(count):
    """A Lissajous figure, which crosses itself all over the square."""
    turn = np.linspace(0, 2 * np.pi, count)
    return 500 + 470 * np.sin(5 * turn), 500 + 470 * np.sin(4 * turn + 0.3)


def clock(count, step_s):
    return np.datetime64("2024-05-01T09:00:00") + step_s * np.arange(count)


def square(west=0, side=SIDE_M):
    return [[[west, 0], [west + side, 0], [west + side, side], [west, side], [west, 0]]]


def outline(folder, *polygons):
    file = folder / "area.geojson"
    file.write_text(json.dumps({"type": "MultiPolygon", "coordinates": polygons}))
    return file


def raster(file, *fields, cell_m=10):
    """Over the square, placed in UTM so that it has a georeference."""
    cells = SIDE_M // cell_m
    x, y = np.meshgrid(*[(np.arange(cells) + 0.5) * cell_m] * 2)
    tiff = gdal.GetDriverByName("GTiff").Create(str(file), cells, cells, len(fields), 6)
    tiff.SetGeoTransform([500_000, cell_m, 0, SIDE_M, 0, -cell_m])
    system = osr.SpatialReference()
    system.ImportFromEPSG(32633)
    tiff.SetSpatialRef(system)
    for band, field in enumerate(fields):
        tiff.GetRasterBand(band + 1).WriteArray(field(x, SIDE_M - y))
    tiff.FlushCache()
    return file


class Map:
    """The cells of a written map that hold a value."""

    def __init__(self, folder, name="v"):
        tiff = gdal.Open(str(folder / "maps" / f"{name}.tif"))
        west, width, _, north, _, height = tiff.GetGeoTransform()
        mean, sd = tiff.ReadAsArray()
        row, column = np.nonzero(
            np.isfinite(mean) & (mean != tiff.GetRasterBand(1).GetNoDataValue())
        )
        self.x, self.y = west + (column + 0.5) * width, north + (row + 0.5) * height
        self.mean, self.sd = mean[row, column], sd[row, column]
        self.facts = summary(folder)["parameters"][name]

    def error(self, field):
        truth = field(self.x, self.y)
        return np.mean((self.mean - truth) ** 2) / truth.var()


@pytest.fixture
def map_table(tmp_path):
    def run(columns, *flags, value="v", crs="local", status=0):
        lines = [",".join(map(str, row)) for row in [columns, *zip(*columns.values())]]
        (tmp_path / "log.csv").write_text("\n".join(lines) + "\n")
        words = ["--value", value, "--crs", crs, "--cell-m", 10, "--out", tmp_path / "out"]
        done = flotilla("map", tmp_path / "log.csv", *words, *flags, status=status)
        return (
            Map(tmp_path / "out", value.split(",")[0]) if status == 0 else None,
            done.stdout + done.stderr,
        )

    return run


def test_a_release_survives_among_many_readings(map_table):
    x, y = scattered(150)
    v = smooth(x, y)
    x[[40, 90]], y[[40, 90]], v[[40, 90]] = [305, 320], [605, 600], [400, 290]
    made, _ = map_table({"x": x, "y": y, "v": v}, "--cv", "none")
    assert made.mean.max() > 290
    assert np.median(np.abs(made.mean - smooth(made.x, made.y))) < 0.05


def test_a_gradient_across_the_lanes_is_no_drift(map_table):
    lane, step = np.divmod(np.arange(20), 5)
    x, y = 90 * np.where(lane % 2, 4 - step, step), 80 * lane
    table = {"time": clock(20, 60), "x": x, "y": y, "v": 4.8 + 0.8 * lane}
    made, _ = map_table(table, "--cv", "none")
    assert made.mean.max() < 8 and not made.facts.get("sensor_errors")


def test_bounds_hold_and_one_sign_is_kept(map_table):
    x, y = scattered(60)
    table = {"x": x, "y": y, "v": np.clip(smooth(x, y) - 11, 0, 2)}
    assert map_table(table, "--cv", "none")[0].mean.min() == 0
    bounded, _ = map_table(table, "--cv", "none", "--lowest", "v=-0.01", "--highest", 2)
    assert (bounded.mean.min(), bounded.mean.max()) == pytest.approx((-0.01, 2))
    assert "below --highest" in map_table(table, "--lowest", 3, "--highest", 2, status=2)[1]
    assert "'w'" in map_table(table, "--lowest", "w=0", status=2)[1]


def test_the_waterline_takes_the_shore_value(map_table, tmp_path):
    x, y = 200 + 0.6 * scattered(40)
    table = {"x": x, "y": y, "v": smooth(x, y)}
    area = outline(tmp_path, square())
    made, _ = map_table(table, "--area", area, "--shore-value", 0, "--cv", "none")
    to_shore_m = np.minimum.reduce([made.x, made.y, SIDE_M - made.x, SIDE_M - made.y])
    assert made.mean[to_shore_m < 6].max() < 1
    assert made.mean[to_shore_m > 250].min() > 5
    assert "needs --area" in map_table(table, "--shore-value", 0, status=2)[1]


def test_a_reading_below_a_limit_counts(map_table):
    x, y = scattered(70)
    cells = [f"{x / 50:.1f}" if x > 400 else "<8" for x in x]
    made, _ = map_table({"x": x, "y": y, "v": cells}, "--cv", "none")
    assert made.facts["readings_used"] == 70
    assert np.all((made.mean[made.x < 300] > 0) & (made.mean[made.x < 300] < 8))
    assert made.sd[made.x < 300].min() > 2


def test_directions_are_averaged_round_the_compass(map_table):
    x, y = scattered(40)
    made, _ = map_table({"x": x, "y": y, "wind_dir": (x - 500) / 20 % 360}, value="wind_dir")
    assert np.abs((made.mean - (made.x - 500) / 20 + 180) % 360 - 180).max() < 5
    assert made.facts["cv_r2"] > 0.99


def test_an_outline_of_the_banks_is_refused(map_table, tmp_path):
    table = {"x": np.full(20, 1020), "y": np.arange(20) * 50, "v": np.arange(20)}
    _, said = map_table(table, "--area", outline(tmp_path, square(), square(1040)), status=2)
    assert "may be of the land" in said


def test_a_pond_with_no_samples_is_left_empty_and_named(map_table, tmp_path):
    x, y = scattered(30)
    area = outline(tmp_path, square(), square(1200, 200))
    made, said = map_table({"x": x, "y": y, "v": smooth(x, y)}, "--area", area, "--cv", "none")
    assert 990 < made.x.max() < 1020
    assert made.facts["left_empty"] in said
    assert "at x 1" in made.facts["left_empty"]


def test_a_boat_that_reads_high_is_named_and_corrected(map_table):
    x, y = crossing_track(900)
    boat = np.arange(900) // 300
    table = {"boat": [f"b{n}" for n in boat], "x": x, "y": y, "v": smooth(x, y) + (boat == 1)}
    made, said = map_table(table, "--cv", "none")
    [error] = made.facts["sensor_errors"]
    assert (error["sensor"], error["offset"]) == ("b1", pytest.approx(1, abs=0.03))
    assert "b1 reads" in said
    assert made.error(smooth) < 0.003
    assert map_table(table, "--cv", "none", "--no-screening")[0].error(smooth) > 0.03


def test_a_lag_is_named_and_corrected(map_table):
    x, y = crossing_track(600)
    late = smooth(x, y)[np.maximum(np.arange(600) - 4, 0)]
    made, said = map_table({"time": clock(600, 8), "x": x, "y": y, "v": late}, "--cv", "none")
    assert "lags by 32 s" in said
    assert made.error(smooth) < 0.01


def test_intervals_hold_on_a_track_whose_error_wanders(map_table):
    x, y = crossing_track(800)
    wander = np.convolve(np.random.default_rng(2).normal(0, 0.05, 879), np.ones(80), "valid")
    made, said = map_table({"time": clock(800, 2), "x": x, "y": y, "v": smooth(x, y) + wander})
    assert made.facts["cv_kind"] == "blocks"
    assert 0.88 < made.facts["cv_coverage_95"] <= 1
    assert f"coverage {made.facts['cv_coverage_95']:.0%}" in said


def test_an_image_helps_with_no_column_for_it(map_table, tmp_path):
    def detail(x, y):
        return np.sin(x / 45) * np.cos(y / 55)

    x, y = scattered(60)
    table = {"x": x + 500_000, "y": y, "v": smooth(x, y) + 2 * detail(x, y)}
    image = raster(tmp_path / "image.tif", detail)
    alone, _ = map_table(table, "--cv", "5x1", crs="EPSG:32633")
    helped, _ = map_table(table, "--cv", "5x1", "--raster", image, crs="EPSG:32633")
    assert helped.facts["cv_rmse"] < 0.5 * alone.facts["cv_rmse"]
    assert len(helped.mean) == len(alone.mean)


@pytest.mark.parametrize("related", [True, False])
def test_a_parameter_borrows_only_from_a_related_one(map_table, related):
    x, y = scattered(110)
    other = 50 - 3 * smooth(x, y) if related else np.cos(x / 140 + 1) * np.sin(y / 260)
    is_own = np.arange(110) < 16
    table = {
        "x": x,
        "y": y,
        "v": np.where(is_own, smooth(x, y), ""),
        "w": np.where(is_own, "", other),
    }
    shared, _ = map_table(table, "--cv", "none", value="v,w")
    alone, _ = map_table(table, "--cv", "none", "--set", "model.sharing=false", value="v,w")
    assert shared.facts["readings_used"] == 16
    assert shared.facts["readings_borrowed"] == (94 if related else 0)
    assert shared.error(smooth) <= (0.3 if related else 1) * alone.error(smooth)


@pytest.mark.skipif(not DATA.exists(), reason="needs FLOTILLA_DATA")
@pytest.mark.parametrize(
    "log, value", [("flame_peter_lake.csv", "pH"), ("parguera_sonar.csv", "Depth")]
)
def test_intervals_hold_on_real_logs(tmp_path, log, value):
    flotilla("map", DATA / "logs" / log, "--value", value, "--out", tmp_path)
    made = Map(tmp_path, value)
    assert 0.88 <= made.facts["cv_coverage_95"] <= 0.99
    assert made.mean.min() >= 0


def mission(folder, *settings, flags=()):
    words = [word for setting in ("map.cell_m=10", *settings) for word in ("--set", setting)]
    flotilla("run", "--out", folder, "--overwrite", *flags, *words)
    events = [row for row in rows(folder / "events.csv") if row["event"] == "screening"]
    return Map(folder), [f"{row['boat']}: {row['reason']}" for row in events]


ONE_PARAMETER = "parameters=[{name='v'}]"


def places_of(samples):
    """In the metres of `raster`."""
    source, target = osr.SpatialReference(), osr.SpatialReference()
    source.SetFromUserInput("OGC:CRS84")
    target.ImportFromEPSG(32633)
    points = [(float(row["lon"]), float(row["lat"])) for row in samples]
    change = osr.CoordinateTransformation(source, target)
    x, y, _ = np.transpose(change.TransformPoints(points))
    return x - 500_000 + 1j * y


def mission_with_a_release(tmp_path, stop_number, *fleet):
    """Also returns the stop that comes upon the release."""
    out = tmp_path / "out"
    settings = ["parameters=[{name='v',noise_sd=0.01}]", *fleet]
    _, events = mission(out, *settings, flags=["--truth", raster(tmp_path / "plain.tif", smooth)])
    assert not events
    # The same seed comes to the same stop, where there is now a release.
    stop = rows(out / "samples.csv")[stop_number]
    [place] = places_of([stop])

    def release(x, y):
        return smooth(x, y) + 200 * (np.abs(x + 1j * y - place) < 15)

    hot = raster(tmp_path / "hot.tif", release)
    return *mission(out, *settings, flags=["--truth", hot]), stop


def test_a_boat_that_checks_its_own_surprise_reads_three_times(tmp_path):
    made, events, _ = mission_with_a_release(tmp_path, 10, "fleet.boats=1", "fleet.range_m=6000")
    assert "boat-1 will check" in events[0] and "is borne out" in events[1]
    assert sum(float(row["v"]) > 150 for row in rows(tmp_path / "out/samples.csv")) >= 4
    assert made.mean.max() > 150


@pytest.mark.parametrize("seed", [1, 5])
def test_a_boat_checks_each_of_two_peaks_once_and_keeps_both(tmp_path, seed):
    flags = ["--map", ROOT / "benchmarks/seek/square.geojson", "--seed", seed, "--no-return"]
    flags += ["--boats", 1, "--range-m", 20000, "--planner", "lawnmower"]
    links = ["link.heartbeat_s=30", "link.lease_s=300"]
    made, _ = mission(tmp_path, ONE_PARAMETER, "truth.kind=peaks", *links, flags=flags)
    samples = rows(tmp_path / "samples.csv")
    places = places_of(samples)
    assert max(np.sum(np.abs(places - place) < 10) for place in places) == 4
    assert not any(row["flags"] for row in samples)
    assert made.facts["r2"] > 0.85


def test_another_boat_checks_a_lone_surprise(tmp_path):
    made, events, stop = mission_with_a_release(tmp_path, 30)
    assert events[0].startswith(stop["boat"]) and "will check" in events[0]
    assert f"{stop['boat']} will check" not in events[0]
    assert "is borne out" in events[1]
    assert made.mean.max() > 150


def mission_with_an_inflow(tmp_path, height, radius_m, *settings):
    """At the launch of a slow boat, which has few readings when the others have many."""
    out = tmp_path / "out"
    fleet = [ONE_PARAMETER, "fleet.boats=3", "boats=[{name='slow',speed_mps=0.5}]", *settings]
    mission(out, *fleet, flags=["--truth", raster(tmp_path / "plain.tif", smooth)])
    launch = places_of([row for row in rows(out / "samples.csv") if row["boat"] == "slow"])[0]

    def inflow(x, y):
        return smooth(x, y) + height * np.exp(-((np.abs(x + 1j * y - launch) / radius_m) ** 4))

    return mission(out, *fleet, flags=["--truth", raster(tmp_path / "inflow.tif", inflow)])


def test_nobody_is_sent_to_check_what_a_boats_next_readings_bear_out(tmp_path):
    _, events = mission_with_an_inflow(tmp_path, 200, 450, "fleet.range_m=6000")
    assert not [event for event in events if "will check" in event]


@pytest.mark.parametrize("height, radius_m", [(200, 300), (40, 380), (200, 380)])
def test_an_inflow_that_one_boat_works_alone_is_not_its_sensors_offset(tmp_path, height, radius_m):
    made, _ = mission_with_an_inflow(tmp_path, height, radius_m)
    assert not made.facts["sensor_errors"]
    assert made.facts["r2"] > 0.9


def test_a_spiking_sensor_loses_unless_screening_is_off(tmp_path):
    settings = [ONE_PARAMETER, "faults=[{kind='sensor-spike',target='boat-1',at_s=600}]"]
    assert mission(tmp_path, *settings, flags=["--seed", 15])[0].facts["r2"] > 0.95
    made, events = mission(tmp_path, *settings, "screening=false", flags=["--seed", 15])
    assert made.facts["r2"] < 0.5
    assert not events and not any(row["flags"] for row in rows(tmp_path / "samples.csv"))


@pytest.mark.parametrize("kind, size", [("offset", 1), ("drift", 2), ("lag", 60)])
def test_a_sensors_error_is_reported_and_corrected(tmp_path, kind, size):
    fault = f"faults=[{{kind='sensor-{kind}',target='boat-2',at_s=0,size={size}}}]"
    made, events = mission(tmp_path, ONE_PARAMETER, fault, "fleet.sample_every_m=30")
    assert ("boat-2", kind) in [(one["sensor"], one["kind"]) for one in made.facts["sensor_errors"]]
    assert any(event.startswith("boat-2") and "corrected" in event for event in events)
    assert made.facts["r2"] > 0.98


def test_a_boat_that_differs_measures_where_another_has(tmp_path):
    fault = "faults=[{kind='sensor-offset',target='boat-2',at_s=0,size=2}]"
    # A boat that stays far from the others' tracks is not sent, so a few seeds may be needed.
    logs = (mission(tmp_path, ONE_PARAMETER, fault, flags=["--seed", n])[1] for n in range(2, 8))
    assert any(re.search("boat-2: .* will measure where", "\n".join(events)) for events in logs)
    samples = rows(tmp_path / "samples.csv")
    own = np.array([row["boat"] == "boat-2" for row in samples])
    places = places_of(samples)
    assert np.abs(places[own, None] - places[~own]).min() < 10


def test_a_missions_map_keeps_its_bounds_and_shore_value(tmp_path):
    def blooms(x, y):
        return np.maximum(smooth(x, y) - 11, 0)

    flags = ["--truth", raster(tmp_path / "truth.tif", blooms)]
    made, _ = mission(tmp_path / "out", "parameters=[{name='v',lowest=0,noise_sd=0}]", flags=flags)
    assert made.mean.min() == 0
    made, _ = mission(tmp_path / "out", "parameters=[{name='v',shore_value=9}]", flags=flags)
    assert made.mean[made.x == made.x.min()].min() > 7


def test_a_missions_score_is_that_of_its_map_against_the_file(tmp_path):
    speckle = np.random.default_rng(3).normal(0, 2, (25, 25))

    def speckled(x, y):
        return smooth(x, y) + speckle

    truth = raster(tmp_path / "truth.tif", speckled, cell_m=40)
    made, _ = mission(tmp_path / "out", ONE_PARAMETER, flags=["--truth", truth])
    pixels = gdal.Open(str(truth)).ReadAsArray()
    on_pixels = gdal.Warp(
        "",
        str(tmp_path / "out/maps/v.tif"),
        format="MEM",
        dstSRS="EPSG:32633",
        outputBounds=[500_000, 0, 500_000 + SIDE_M, SIDE_M],
        width=25,
        height=25,
    )
    r2 = 1 - np.mean((on_pixels.ReadAsArray()[0] - pixels) ** 2) / pixels.var()
    assert made.facts["r2"] == pytest.approx(r2, abs=0.03)


def test_a_mission_leaves_a_pond_that_no_boat_sampled_empty(tmp_path):
    area = outline(tmp_path, square(), square(1200, 200))
    settings = ["map.crs='local'", "fleet.boats=1", "fleet.launch=[[500,500]]"]
    made, _ = mission(tmp_path / "out", ONE_PARAMETER, *settings, flags=["--map", area])
    assert made.x.max() < 1020 and "at x 1" in made.facts["left_empty"]
    assert made.facts["r2"] > 0.5


def test_a_patrol_shrugs_off_spikes(tmp_path):
    fault = "faults=[{kind='sensor-spike',target='boat-1',at_s=600}]"
    made, _ = mission(tmp_path, ONE_PARAMETER, fault, flags=[ROOT / "examples/patrol.toml"])
    assert made.facts["r2"] > 0.9
