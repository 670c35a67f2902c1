"""Runs missions on MATLAB's peaks function, and checks their findings against the formula."""

import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SQUARE = Path(__file__).resolve().parents[2] / "benchmarks/seek/square.geojson"
WEST, SIDE = 10, 0.027  # Of that square, in degrees.


def peaks(x: float, y: float) -> float:
    return (
        3 * (1 - x) ** 2 * math.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * math.exp(-(x**2) - y**2)
        - math.exp(-((x + 1) ** 2) - y**2) / 3
    )


def truth(lon: float, lat: float) -> float:
    return peaks(6 * (lon - WEST) / SIDE - 3, 6 * lat / SIDE - 3)


def run(folder: Path, planner: str, *settings: str) -> Any:
    """Returns the findings, or None."""
    command = [sys.argv[1], "run", "--map", str(SQUARE), "--out", str(folder), "--overwrite"]
    command += ["--planner", planner, "--boats", "2", "--range-m", "9000", "--no-return"]
    for setting in ("truth.kind=peaks", "truth.count=1", "map.cell_m=20", "stop_spacing_m=300"):
        command += ["--set", setting]
    for setting in settings:
        command += ["--set", setting]
    subprocess.run(command, check=True)
    file = folder / "findings.json"
    return json.loads(file.read_text()) if file.exists() else None


def share_of_stops_below(folder: Path, level: float) -> float:
    with (folder / "samples.csv").open() as file:
        rows = list(csv.DictReader(file))
    return statistics.mean(truth(float(row["lon"]), float(row["lat"])) < level for row in rows)


def check_boundary(folder: Path) -> None:
    steps = [(step + 0.5) / 50 - 3 for step in range(300)]
    share = sum(peaks(x, y) < -1 for x in steps for y in steps) / len(steps) ** 2
    below = run(folder, "isolines", "threshold=-1", "planner.side=below")["threshold"]["below"]
    area_m2 = share * json.loads((folder / "summary.json").read_text())["water_area_m2"]
    assert abs(below["area_m2"] / area_m2 - 1) < 0.1, (below, area_m2)
    assert below["area_low_m2"] <= below["area_m2"] < below["area_high_m2"], below
    assert below["f1"] > 0.9, below
    contour = json.loads((folder / "overlays/threshold-contour.geojson").read_text())
    lines = contour["features"][0]["geometry"]["coordinates"]
    assert statistics.median(abs(truth(*place) + 1) for line in lines for place in line) < 0.2
    assert len(list(folder.glob("maps/*-probability.tif"))) == 1
    assert "threshold-contour" in (folder / "report.html").read_text()

    def share_when_seeking(side: str) -> float:
        shares = []
        for seed in (1, 2, 3):  # One mission has only about ten stops there.
            run(folder, "isolines", "threshold=-1", f"planner.side={side}", f"seed={seed}")
            shares.append(share_of_stops_below(folder, -1))
        return statistics.mean(shares)

    focused, opposite = share_when_seeking("below"), share_when_seeking("above")
    assert focused > max(share, opposite), (focused, opposite)

    paper = run(folder, "isolines", "threshold=-1", "planner.side=below", "planner.form=paper")
    assert paper["threshold"]["below"]["f1"] > 0.5, paper


def check_peak(folder: Path) -> None:
    for seek, extreme in ("maximum", 8.106), ("minimum", -6.551):
        best = run(folder, "line-bo", f"planner.seek={seek}")["best_place"]
        assert truth(*best["position"]) / extreme > 0.99, best
        assert abs(best["value"] - extreme) < 0.1 and best["radius_95_m"] < 150, best
    assert [file.name for file in folder.glob("overlays/*")] == ["best-place.geojson"]


def check_focus(folder: Path) -> None:
    """Two unrelated fields: the boats must seek the one that is named."""
    fields = ("truth.kind=shekel", "truth.count=2")
    launches = "fleet.launch=[[10.00006, 0.02319], [10.02694, 0.00381]]"
    named, unnamed = [], []
    # Whether the second boat joins the first at the peak is chance, so one mission says little.
    for seed in range(2, 7):
        for name, other in ("field_1", "field_2"), ("field_2", "field_1"):
            settings = (launches, f"seed={seed}", f"focus={name}", "planner.map_after=false")
            found = run(folder, "line-bo", *fields, *settings)
            assert found["parameter"] == name, found
            with (folder / "samples.csv").open() as file:
                rows = list(csv.DictReader(file))
            named.append(statistics.median(float(row[name]) for row in rows))
            unnamed.append(statistics.median(float(row[other]) for row in rows))
            assert seed != 3 or unnamed[-1] < 0, "its two peaks lie far apart"
    assert statistics.mean(named) > 0.5, named
    assert statistics.mean(named) > statistics.mean(unnamed) + 0.3, (named, unnamed)
    found = run(folder, "isolines", *fields, "focus=field_2", "threshold=1")
    assert found["parameter"] == "field_2" and found["threshold"]["above"]["f1"] > 0.9, found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check_boundary(Path(scratch))
        check_peak(Path(scratch))
        check_focus(Path(scratch))
        assert run(Path(scratch), "random", "max_samples=4") is None
