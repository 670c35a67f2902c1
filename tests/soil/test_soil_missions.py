"""Land surveys, driven from outside and checked with NumPy and Shapely."""

import csv
import json
import shutil

import numpy as np
import pytest
from harness import DATA, ROOT, Processes, flotilla, free_url, rows, summary
from shapely.geometry import box, shape
from shapely.ops import unary_union

EXAMPLE = ROOT / "examples/soil.toml"
FILES = ROOT / "examples/soil"
SITES = rows(FILES / "sites.csv")
# One parameter, coarse maps and few stops keep these quick.
QUICK = ["--set", "parameters=[{name='zinc'}]", "--set", "map.cell_m=20", "--max-samples", 18]


def own_samples(folder):
    return [row for row in rows(folder / "samples.csv") if row["journal"] != "earlier"]


def site_of(sample):
    x, y = float(sample["x_m"]), float(sample["y_m"])
    away_m = [np.hypot(float(site["x"]) - x, float(site["y"]) - y) for site in SITES]
    assert min(away_m) < 9
    return int(np.argmin(away_m))


def tracks(folder):
    features = json.loads((folder / "tracks.geojson").read_text())["features"]
    return {one["properties"]["boat"]: shape(one["geometry"]) for one in features}


def steeper_than(slope_deg):
    heights = np.loadtxt(FILES / "elevation.asc", skiprows=5)
    steep = np.degrees(np.arctan(np.hypot(*np.gradient(heights, 20)))) > slope_deg
    cells = [box(20 * x, 580 - 20 * y, 20 * x + 20, 600 - 20 * y) for y, x in np.argwhere(steep)]
    return unary_union(cells)


def check_survey(folder):
    """Each site is measured once at most, with its own value, and the rovers keep off the ridge."""
    samples = [row for row in rows(folder / "samples.csv") if row["boat"] != "probe"]
    visited = [site_of(sample) for sample in samples]
    assert len(set(visited)) == len(visited)
    assert [float(row["zinc"]) for row in samples] == [float(SITES[i]["zinc"]) for i in visited]
    pond = shape(json.loads((FILES / "pond.geojson").read_text()))
    for name, slope_deg in (("rover-1", 20), ("rover-2", 15)):
        assert not tracks(folder)[name].intersects(pond.union(steeper_than(slope_deg)))


def test_the_example_learns_its_maps_and_stops_by_itself(tmp_path):
    flags = ["--set", "map.cell_m=10", "--set", "calibration.keep_best=true"]
    told = flotilla("run", EXAMPLE, *flags, "--out", tmp_path).stdout
    check_survey(tmp_path)
    assert tracks(tmp_path)["drone"].intersects(steeper_than(20))
    assert "met the rule for stopping" in told and len(own_samples(tmp_path)) < 70
    first = summary(tmp_path)
    for name, result in first["parameters"].items():
        curve = [row for row in rows(tmp_path / "calibration.csv") if row["parameter"] == name]
        best = max(curve, key=lambda row: float(row["r2"]))
        assert best["mapped"] == "1" and result["readings_used"] <= int(best["samples"])
        assert result["r2"] > 0.7
    assert "sensor: calibration" in (tmp_path / "report.html").read_text()
    flotilla("export", tmp_path)
    assert summary(tmp_path) == first


@pytest.mark.parametrize("planner", ["auction", "horizon", "lawnmower"])
def test_any_planner_keeps_to_the_sites_and_to_each_area(tmp_path, planner):
    flotilla("run", EXAMPLE, *QUICK, "--planner", planner, "--out", tmp_path)
    check_survey(tmp_path)
    assert len(own_samples(tmp_path)) == 18


def test_values_that_were_not_measured_change_nothing(tmp_path):
    flags = [*QUICK, "--set", "calibration.patience=0"]
    flotilla("run", EXAMPLE, *flags, "--out", tmp_path / "a")
    trained = [r for r in rows(tmp_path / "a/samples.csv") if "calibration" not in r["boat"]]
    seen = set(map(site_of, trained))
    with open(tmp_path / "sites.csv", "w") as file:
        table = csv.DictWriter(file, SITES[0].keys())
        table.writeheader()
        table.writerows(site if i in seen else {**site, "zinc": i} for i, site in enumerate(SITES))
    flags += ["--set", f"sites.file={tmp_path}/sites.csv"]
    flotilla("run", EXAMPLE, *flags, "--out", tmp_path / "b")
    assert own_samples(tmp_path / "a") == own_samples(tmp_path / "b")


def test_covariates_explain_what_position_cannot(tmp_path):
    flags = ["--set", "parameters=[{name='moisture'}]", "--max-samples", 12, "--seeds", "1..3"]
    flags += ["--vary", "inputs=position,covariates,both"]
    flotilla("compare", EXAMPLE, *flags, "--out", tmp_path)
    results = rows(tmp_path / "results.csv")
    r2 = {
        inputs: np.mean([float(row["r2"]) for row in results if row["inputs"] == inputs])
        for inputs in ("position", "covariates", "both")
    }
    assert min(r2["covariates"], r2["both"]) > r2["position"] + 0.2
    assert r2["covariates"] != r2["both"]


def test_earlier_samples_reach_compare_and_chaos(tmp_path):
    stations = [f"{10.002 + 0.004 * i},{60.001 + 0.002 * j}" for i in range(8) for j in range(6)]
    (tmp_path / "stations.csv").write_text("\n".join(["lon,lat", *stations]))
    flags = ["--map", ROOT / "examples/lake.geojson", "--set", "truth.count=1", "--boats", 2]
    flags += ["--max-samples", 2, "--seeds", "1..2"]
    flags += ["--set", f"earlier=[{{file='{tmp_path}/stations.csv'}}]"]
    flotilla("compare", *flags, "--planners", "mtsp", "--out", tmp_path / "out")
    for trial in rows(tmp_path / "out/results.csv"):
        assert trial["stops"] == "2" and float(trial["r2"]) > 0.9
    report = json.loads(flotilla("chaos", *flags, "--planner", "auction", "--json").stdout)
    assert report["map_quality"]["r2_without_faults"] > 0.9


@pytest.fixture
def with_station(tmp_path):
    """The example, with a live station, and a drone that has only the west of the farm."""
    shutil.copytree(FILES, tmp_path / "soil")
    (tmp_path / "west.geojson").write_text(json.dumps(box(0, 0, 560, 600).__geo_interface__))
    more = 'area = "west.geojson"\n[[boats]]\nname = "probe"\nkind = "fixed"\nlaunch = [700, 300]\n'
    (tmp_path / "soil.toml").write_text(EXAMPLE.read_text() + more)
    return tmp_path / "soil.toml"


@pytest.mark.parametrize("planner", ["mtsp", "auction"])
def test_no_guarantee_breaks_under_faults(with_station, planner):
    flags = [*QUICK, "--set", "fleet.range_m=2500"]
    flotilla("chaos", with_station, *flags, "--planner", planner, "--seeds", "1..4")


def test_vehicles_in_another_process_get_their_areas(with_station, tmp_path):
    url, out, processes = free_url(), tmp_path / "out", Processes(tmp_path)
    flags = [*QUICK, "--time-scale", 200, "--until-home"]
    with_station.write_text(with_station.read_text().replace('"drone"', '"rover-3"'))
    try:
        shore = processes.start("serve", with_station, *flags, "--listen", url, "--out", out)
        rovers = ["--name", "rover", "--count", 3, "--state", tmp_path / "rovers"]
        processes.start("boats", "--connect", url, *rovers)
        processes.finish(shore)
    finally:
        processes.end_all()
    check_survey(out)
    assert tracks(out)["rover-3"].bounds[2] < 560
    assert len(own_samples(out)) >= 18


def test_a_station_reads_all_through_the_mission(with_station, tmp_path):
    flotilla("run", with_station, *QUICK, "--set", "fleet.station_every_s=100", "--out", tmp_path)
    samples = own_samples(tmp_path)
    times_s = [float(row["time_s"]) for row in samples if row["boat"] == "probe"]
    assert len(samples) - len(times_s) == 18
    assert np.allclose(np.diff(times_s), 135, atol=10) and times_s[-1] > 500
    assert tracks(tmp_path)["probe"].length < 30


@pytest.mark.parametrize(
    "setting, cause",
    [
        ("fleet.launch=[490,400]", "too steep"),
        ("covariates=[{name='sand'}]", "has no column 'sand'"),
        ("covariates=[{name='zinc'}]", "is a parameter"),
        ("sites.fixed_share=0.8", "leaves no site"),
        ("boats=[{name='probe',kind='fixed'}]", "a station needs one"),
    ],
)
def test_mistakes_are_named(tmp_path, setting, cause):
    assert cause in flotilla("run", EXAMPLE, "--set", setting, "--out", tmp_path, status=2).stderr


@pytest.mark.skipif(not (DATA / "soil").exists(), reason="no Meuse data")
def test_active_learning_beats_chance_on_meuse(tmp_path):
    flags = ["--map", DATA / "soil/meuse_area.geojson", "--set", "calibration.patience=0"]
    flags += ["--set", f"sites.file={DATA}/soil/meuse.csv", "--seeds", "1..3"]
    flags += ["--planners", "mtsp,mtsp:select=random", "--out", tmp_path]
    flotilla("compare", ROOT / "benchmarks/soil/meuse.toml", *flags)
    needed = {"mtsp": 0, "mtsp:select=random": 0}
    trials = rows(tmp_path / "results.csv")
    assert np.mean([float(one["tour_ratio"]) for one in trials if one["planner"] == "mtsp"]) < 1.1
    for trial in trials:
        assert trial["stops"] == "112"
        needed[trial["planner"]] += int(trial["samples_needed"])
    assert needed["mtsp"] < needed["mtsp:select=random"]
