#!/usr/bin/python3
"""Sets Flotilla's maps beside gstat's kriging of the same samples.

On real fields, three boats survey with stops alone and then logging under way. gstat kriges their
samples with a regression on distance to shore. Needs r-cran-gstat and FLOTILLA_DATA.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt
from osgeo import gdal, osr
from scipy.spatial import cKDTree

Array = npt.NDArray[np.float64]

FIELDS = ["geneva_depth", "danish_lake_bed", "harsha_ndci", "belgian_coast_chl_tsm_kd", "taihu_red"]
POINT_SETS = {"sic97": "rainfall", "walker": "V"}
SCORED_CELLS = 2000
READINGS_PER_LAKE_WIDTH = 100


def reference(definition: str) -> osr.SpatialReference:
    system = osr.SpatialReference()
    system.SetFromUserInput(definition)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def transform(points: Array, source: str, target: str) -> Array:
    change = osr.CoordinateTransformation(reference(source), reference(target))
    return np.array(change.TransformPoints(points))[:, :2]


def read_columns(file: Path, *names: str) -> Array:
    with file.open(newline="") as text:
        return np.array([[float(row[name]) for name in names] for row in csv.DictReader(text)])


class Field:
    """The first band of a raster, whose valid cells are the water. Places are in local metres."""

    def __init__(self, file: Path) -> None:
        self.file = file
        raster = gdal.Open(str(file))
        band = raster.GetRasterBand(1)
        values = np.pad(band.ReadAsArray(), 1, constant_values=band.GetNoDataValue())
        wet = (values != band.GetNoDataValue()).ravel()
        west, width, _, north, _, height = raster.GetGeoTransform()
        rows, columns = np.indices(values.shape).reshape(2, -1) - 0.5
        centres = np.column_stack([west + columns * width, north + rows * height])
        lon, lat = transform(centres[wet], raster.GetProjection(), "EPSG:4326").mean(axis=0)
        self.crs = f"+proj=tmerc +lon_0={lon} +lat_0={lat} +datum=WGS84"
        places = transform(centres, raster.GetProjection(), self.crs)
        self.land = cKDTree(places[~wet])
        east, south = places[1] - places[0], places[values.shape[1]] - places[0]
        self.size_m = float(np.sqrt(wet.sum() * abs(east[0] * south[1] - east[1] * south[0])))
        scored = np.random.default_rng(1).choice(np.flatnonzero(wet), SCORED_CELLS, replace=False)
        self.places, self.truth = places[scored], values.ravel()[scored]

    def write(self, file: Path, places: Array, values: Array) -> None:
        table = np.column_stack([places, self.land.query(places)[0], values])
        np.savetxt(file, table, "%.10g", ",", header="x,y,shore,v", comments="")

    def read_map(self, file: Path) -> Array:
        raster = gdal.Open(str(file))
        west, width, _, north, _, height = raster.GetGeoTransform()
        x, y = transform(self.places, self.crs, raster.GetProjection()).T
        band = raster.GetRasterBand(1)
        cells = band.ReadAsArray()[
            ((y - north) // height).astype(int), ((x - west) // width).astype(int)
        ]
        return np.where(cells == band.GetNoDataValue(), np.nan, cells)


def krige(formula: str, folders: list[Path]) -> list[Array]:
    files = [str(f / name) for f in folders for name in ("known.csv", "wanted.csv", "kriged.txt")]
    subprocess.run(["Rscript", Path(__file__).with_name("krige.R"), formula, *files], check=True)
    return [np.loadtxt(folder / "kriged.txt") for folder in folders]


def survey(program: Path, field: Field, logging: bool, seed: int, folder: Path) -> Array:
    """Runs a mission, writes gstat's inputs, and returns Flotilla's map at the scored places."""
    settings = ["fleet.boats=3", "parameters=[{name='v'}]"]
    if logging:
        settings.append(f"fleet.sample_every_m={field.size_m / READINGS_PER_LAKE_WIDTH}")
    command = [str(program), "run", "--truth", str(field.file), "--seed", str(seed)]
    command += [word for setting in settings for word in ("--set", setting)]
    subprocess.run([*command, "--out", folder, "--overwrite"], check=True, capture_output=True)
    samples = read_columns(folder / "samples.csv", "lon", "lat", "v")
    places = transform(samples[:, :2], "EPSG:4326", field.crs)
    field.write(folder / "known.csv", places, samples[:, 2])
    field.write(folder / "wanted.csv", field.places, field.truth)
    return field.read_map(folder / "maps/v.tif")


def compare_fields(program: Path, data: Path, seeds: range, out: Path) -> None:
    print("1 - R² (gstat's), and their ratio, as geometric means over the seeds\n")
    print("| Field | Stops | Logs |\n|---|---|---|")
    for name in FIELDS:
        field = Field(data / "fields" / f"{name}.tif")
        print(f"| {name} |", end="")
        for logging in (False, True):
            folders = [out / f"{name}-{'logs' if logging else 'stops'}-{seed}" for seed in seeds]
            maps = [survey(program, field, logging, *job) for job in zip(seeds, folders)]
            squares = (np.array([maps, krige("v ~ shore", folders)]) - field.truth) ** 2
            squares[:, np.isnan(squares[0])] = np.nan  # Ponds left empty count for neither.
            errors = np.nanmean(squares, axis=2) / field.truth.var()
            ours, theirs = np.exp(np.log(errors).mean(axis=1))
            print(f" {ours:.3f} ({theirs:.3f}), {ours / theirs:.2f} |", end="", flush=True)
        print()


def compare_points(program: Path, data: Path, out: Path) -> None:
    print("\n| RMSE on the test set | Flotilla | gstat |\n|---|---|---|")
    for name, column in POINT_SETS.items():
        folder = out / name
        folder.mkdir(exist_ok=True)
        for part, file in (("train", "known.csv"), ("test", "wanted.csv")):
            table = read_columns(data / "points" / f"{name}_{part}.csv", "X", "Y", column)
            np.savetxt(folder / file, table, "%.10g", ",", header="x,y,v", comments="")
        command = [str(program), "map", str(folder / "known.csv"), "--value", "v", "--crs", "local"]
        command += ["--predict", str(folder / "wanted.csv"), "--cv", "none", "--out", str(folder)]
        subprocess.run(command, check=True, capture_output=True)
        assert json.loads((folder / "summary.json").read_text())["rows_skipped"] == 0
        ours, truth = read_columns(folder / "predictions.csv", "v_mean", "v").T
        misses = np.array([ours, *krige("v ~ 1", [folder])]) - truth
        print("| {} | {:.1f} | {:.1f} |".format(name, *np.sqrt((misses**2).mean(axis=1))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[2] / "build/release/bin/flotilla"
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="keep the missions here")
    arguments = parser.parse_args()
    if "FLOTILLA_DATA" not in os.environ:
        raise SystemExit("set FLOTILLA_DATA to the folder of docs/results.md")
    data = Path(os.environ["FLOTILLA_DATA"])
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    gdal.UseExceptions()
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments.out or Path(scratch)
        out.mkdir(exist_ok=True)
        compare_fields(arguments.program, data, seeds, out)
        compare_points(arguments.program, data, out)


if __name__ == "__main__":
    main()
