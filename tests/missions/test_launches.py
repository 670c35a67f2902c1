"""Where boats start, and what is said of water that they cannot reach."""

import json
import re
import subprocess

import pytest
from harness import flotilla, rows, summary

QUICK = ["--planner", "random", "--set", "truth.count=1", "--set", "map.cell_m=10"]


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def write_lakes(file, **rings):
    features = [
        {
            "type": "Feature",
            "properties": {"Lake_name": name, "code": 100 + i},
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for i, (name, ring) in enumerate(rings.items())
    ]
    file.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return file


@pytest.fixture
def ponds(tmp_path):
    return write_lakes(
        tmp_path / "ponds.geojson",
        Alder=box(10, 50, 10.01, 50.005),
        Birch=box(10.02, 50, 10.03, 50.005),
    )


def longitudes(folder):
    return sorted(float(row["lon"]) for row in rows(folder / "samples.csv"))


def test_a_river_is_sampled_from_end_to_end(tmp_path):
    river = write_lakes(tmp_path / "river.geojson", Reach=box(10, 50, 10.1, 50.001))
    flotilla("run", "--map", river, "--set", "truth.count=1", "--out", tmp_path / "out")
    stops = [10, *longitudes(tmp_path / "out"), 10.1]
    assert max(east - west for west, east in zip(stops, stops[1:])) < 0.01
    assert summary(tmp_path / "out")["unreached_share"] == 0


def test_boats_launch_on_each_basin(ponds, tmp_path):
    done = flotilla("run", "--map", ponds, *QUICK, "--out", tmp_path / "out")
    stops = longitudes(tmp_path / "out")
    assert stops[0] < 10.01 and stops[-1] > 10.02
    assert summary(tmp_path / "out")["unreached_share"] == 0 and "extrapolated" not in done.stdout


def test_water_that_no_boat_can_reach_is_stated(ponds, tmp_path):
    done = flotilla("run", "--map", ponds, *QUICK, "--boats", 1, "--out", tmp_path / "one")
    assert re.search("(49|50|51)% of the water is cut off from every launch", done.stdout)
    assert summary(tmp_path / "one")["unreached_share"] == pytest.approx(0.5, abs=0.02)
    done = flotilla("run", "--map", ponds, *QUICK, "--range-m", 300, "--out", tmp_path / "short")
    assert "% of the water is beyond every boat's range" in done.stdout


@pytest.mark.parametrize(
    "suffix, pick",
    [
        ("geojson", "map.lake=birch"),
        ("gpkg", "map.lake=101"),
        ("shp", "map.lake=Birch"),
        ("kml", "map.lake=Birch"),
        ("geojson", "map.lake_at=[10.025,50.002]"),
    ],
)
def test_one_lake_is_picked_from_several(ponds, tmp_path, suffix, pick):
    file = tmp_path / f"saved.{suffix}"
    names = ["-dsco", "NameField=Lake_name"] if suffix == "kml" else []
    subprocess.run(["ogr2ogr", *names, file, ponds], check=True)
    flotilla("run", "--map", file, "--set", pick, *QUICK, "--out", tmp_path / "out")
    assert longitudes(tmp_path / "out")[0] > 10.02
    assert summary(tmp_path / "out")["water_area_m2"] == pytest.approx(717 * 556, rel=0.01)


def test_a_lake_that_is_not_there_is_refused(ponds, tmp_path):
    run = ["run", "--map", ponds, "--out", tmp_path / "out"]
    assert "did you mean 'Birch'" in flotilla(*run, "--lake", "Brich", status=2).stderr
    refusal = flotilla(*run, "--set", "map.lake_at=[10.018,50.002]", status=2).stderr
    assert "the nearest shore is at [10.020000, 50.00" in refusal


def test_a_launch_on_land_moves_to_the_water_or_is_told_where_that_is(ponds, tmp_path):
    def launch(place, out, status=0):
        flags = ["--boats", 1, "--set", f"fleet.launch={place}", "--out", tmp_path / out]
        return flotilla("run", "--map", ponds, *QUICK, *flags, status=status)

    launch("[10.005,49.9999]", "slipway")  # 11 m up the bank.
    track = json.loads((tmp_path / "slipway/tracks.geojson").read_text())["features"][0]
    assert track["geometry"]["coordinates"][0] == pytest.approx([10.005, 50.00002], abs=2e-5)

    refusal = launch("[10.005,49.998]", "car-park", status=2).stderr
    nearest = re.search(
        r"is on land; the nearest navigable place is (\[.*\]), 22\d m away", refusal
    )
    launch(nearest[1], "advised")
