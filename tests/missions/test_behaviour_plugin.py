import math
import subprocess

import pytest
from harness import BIN, flotilla, rows


def test_a_behaviour_from_a_plug_in_steers_the_boat_and_is_kept_off_land(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOTILLA_PLUGINS", str(BIN.parent / "tests/bin/libcircle_behaviour.so"))
    (tmp_path / "pond.geojson").write_text(
        '{"type": "Polygon", '
        '"coordinates": [[[0, 0], [0.004, 0], [0.004, 0.004], [0, 0.004], [0, 0]]]}'
    )
    flags = ["--planner", "one-circle", "--map", tmp_path / "pond.geojson", "--boats", 1]
    flags += ["--set", "fleet.launch=[0.002,0.0002]", "--range-m", 2000, "--set", "truth.count=1"]
    flotilla("run", *flags, "--out", tmp_path / "out")
    places = [(float(row["lon"]), float(row["lat"])) for row in rows(tmp_path / "out/samples.csv")]
    assert len(places) == 7, "the other five points are on land"
    for place in places:
        assert math.dist(place, (0.002, 0.0002)) * 111_000 == pytest.approx(60, abs=4)
    subprocess.run([BIN / "flotilla-boat", "--version"], check=True)  # It loads on board too.
