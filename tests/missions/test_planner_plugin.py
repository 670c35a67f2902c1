"""A planner that is loaded from one file brings its own checks and outputs."""

import json

import pytest
from harness import BIN, flotilla, rows

MISSION = ["--set", "truth.count=1", "--set", "map.cell_m=20"]


@pytest.fixture(autouse=True)
def plugin(monkeypatch):
    monkeypatch.setenv("FLOTILLA_PLUGINS", str(BIN.parent / "tests/bin/libtrough_planner.so"))


def test_it_refuses_a_mission_that_it_cannot_plan(tmp_path):
    done = flotilla("run", "--planner", "trough", "--out", tmp_path / "out", status=2)
    assert "trough needs --threshold" in done.stderr and not (tmp_path / "out").exists()


def test_it_has_a_best_place_and_an_output_of_its_own(tmp_path):
    done = flotilla("run", "--planner", "trough", "--threshold", 0, *MISSION, "--out", tmp_path)
    low = [row for row in rows(tmp_path / "samples.csv") if float(row["field_1"]) < 0]
    findings = json.loads((tmp_path / "findings.json").read_text())
    assert low and findings["low_samples"] == {"count": len(low)}
    assert f"{len(low)} samples are low.\n" in done.stdout
    assert findings["best_place"]["seek"] == "minimum" and findings["best_place"]["value"] < 0

    overlay = tmp_path / "overlays/planner-low_samples.geojson"
    points = json.loads(overlay.read_text())["features"][0]["geometry"]["coordinates"]
    assert [lon for lon, _ in points] == pytest.approx([float(r["lon"]) for r in low], abs=1e-6)

    flotilla("run", "--planner", "random", *MISSION, "--out", tmp_path, "--overwrite")
    assert not overlay.exists() and not (tmp_path / "findings.json").exists()
