#!/usr/bin/python3
"""What a mission's map gains from related parameters and from an image, and loses to useless ones.

Each figure is the error (1 - R²) with the help over that without, as a geometric mean over seeds
and parameters. Needs FLOTILLA_DATA.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal
from scipy import ndimage

ONE_SENSOR_EACH = [
    "fleet.boats=3",
    "parameters=[{name='a'},{name='b'},{name='c'}]",
    "boats=[{name='A',sensors=['a']},{name='B',sensors=['b']},{name='C',sensors=['c']}]",
]
# Coarse maps save time, and change no score by much.
CELLS_M = {"belgian_coast_chl_tsm_kd": 200, "geneva_depth": 200, "harsha_ndci": 20}


def error(program: Path, flags: list[str], settings: list[str], seeds: range, out: Path) -> float:
    logs = []
    for seed in seeds:
        command = [
            str(program),
            "run",
            *flags,
            "--seed",
            str(seed),
            "--out",
            str(out),
            "--overwrite",
        ]
        command += [word for setting in settings for word in ("--set", setting)]
        subprocess.run(command, check=True, capture_output=True)
        parameters = json.loads((out / "summary.json").read_text())["parameters"]
        logs += [np.log(1 - parameter["r2"]) for parameter in parameters.values()]
    return float(np.exp(np.mean(logs)))


def write_image(field: Path, correlation: float, file: Path) -> None:
    """The field's first band, mixed with smooth noise down to about that correlation."""
    image = gdal.Translate(str(file), str(field), bandList=[1])
    band = image.GetRasterBand(1)
    values = band.ReadAsArray()
    wet = values != band.GetNoDataValue()
    noise = np.random.default_rng(1).normal(size=values.shape)
    noise = ndimage.gaussian_filter(noise, np.sqrt(wet.sum()) / 20)
    mixed = correlation * values / values[wet].std()
    mixed += np.sqrt(1 - correlation**2) * noise / noise[wet].std()
    band.WriteArray(np.where(wet, mixed, band.GetNoDataValue()))
    image.FlushCache()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[2] / "build/release/bin/flotilla"
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    if "FLOTILLA_DATA" not in os.environ:
        raise SystemExit("set FLOTILLA_DATA to the folder of docs/results.md")
    fields = Path(os.environ["FLOTILLA_DATA"]) / "fields"
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    gdal.UseExceptions()

    def on(name: str) -> list[str]:
        return ["--truth", str(fields / f"{name}.tif"), "--set", f"map.cell_m={CELLS_M[name]}"]

    with tempfile.TemporaryDirectory() as scratch:
        out, image = Path(scratch) / "out", Path(scratch) / "image.tif"
        for title, flags in (
            ("Belgian coast", on("belgian_coast_chl_tsm_kd")),
            ("unrelated fields", ["--set", "map.cell_m=20"]),
        ):
            shared, alone = (
                error(arguments.program, flags, [*ONE_SENSOR_EACH, setting], seeds, out)
                for setting in ("model.sharing=true", "model.sharing=false")
            )
            print(
                f"Sharing, {title}: {shared:.4f} / {alone:.4f} = {shared / alone:.2f}", flush=True
            )
        for name in CELLS_M:
            settings = ["fleet.boats=3", "parameters=[{name='v'}]"]
            alone = error(arguments.program, on(name), settings, seeds, out)
            settings.append(f"covariates=[{{name='image',raster='{image}'}}]")
            for title, correlation in (("A good image", 0.9), ("A useless image", 0)):
                write_image(fields / f"{name}.tif", correlation, image)
                helped = error(arguments.program, on(name), settings, seeds, out)
                print(
                    f"{title}, {name}: {helped:.4f} / {alone:.4f} = {helped / alone:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
