import json

import pytest
from harness import QUICK, flotilla, rows, summary
from osgeo import osr
from shapely.geometry import LineString, shape
from geography import reference


def tracks(folder):
    return json.loads((folder / "tracks.geojson").read_text())["features"]


def length_m(geometry):
    lines = (
        [geometry["coordinates"]] if geometry["type"] == "LineString" else geometry["coordinates"]
    )
    lon, lat = lines[0][0]
    metres = reference(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84")
    project = osr.CoordinateTransformation(reference("EPSG:4326"), metres)
    return sum(LineString(project.TransformPoints(line)).length for line in lines)


@pytest.mark.parametrize("kind", ["crash", "power-cut", "disk-wipe"])
def test_a_restart_does_not_add_to_the_distance(kind, tmp_path):
    faults = f"faults=[{{kind='{kind}',target='boat-1',at_s=1000,for_s=10}}]"
    flotilla("run", *QUICK, "--boats", 1, "--set", faults, "--out", tmp_path)
    lengths_m = [length_m(track["geometry"]) for track in tracks(tmp_path)]
    stated_m = [track["properties"]["travelled_m"] for track in tracks(tmp_path)]
    assert stated_m == pytest.approx(lengths_m, rel=0.01)
    assert summary(tmp_path)["travelled_m"] == pytest.approx(sum(lengths_m), rel=0.01)


def test_scheduled_faults_are_logged_once_even_while_the_coordinator_is_down(tmp_path):
    faults = [
        "{kind='crash',target='coordinator',at_s=100,for_s=50}",
        "{kind='loss',target='boat-1',at_s=110,for_s=20}",
        "{kind='sensor-stuck',at_s=200}",
    ]
    flotilla("run", *QUICK, "--set", f"faults=[{','.join(faults)}]", "--out", tmp_path)
    logged = [list(row.values()) for row in rows(tmp_path / "events.csv")]
    assert [row[:3] for row in logged if "fault" in row[1]] == [
        ["100.000", "fault", "coordinator"],
        ["110.000", "fault", "boat-1"],
        ["130.000", "fault-over", "boat-1"],
        ["150.000", "fault-over", "coordinator"],
        ["200.000", "fault", ""],
    ]
    assert logged == sorted(logged, key=lambda row: float(row[0]))


def test_a_track_is_cut_at_the_antimeridian(tmp_path):
    ring = [[179.99, -16.8], [180.01, -16.8], [180.01, -16.79], [179.99, -16.79], [179.99, -16.8]]
    (tmp_path / "lagoon.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    flags = ["--map", tmp_path / "lagoon.geojson", "--boats", 1, "--range-m", 9000]
    flotilla("run", *QUICK, *flags, "--out", tmp_path / "out")
    (track,) = tracks(tmp_path / "out")
    assert track["geometry"]["type"] == "MultiLineString"
    for part in shape(track["geometry"]).geoms:
        west, _, east, _ = part.bounds
        assert east - west < 0.02 and -180 <= west and east <= 180
    assert length_m(track["geometry"]) == pytest.approx(
        track["properties"]["travelled_m"], rel=0.01
    )
