"""Prints the share of a mission's stops that lie in the northern half of the `rough_half` field.

Usage: rough_share.py FIELD.tif SAMPLES.csv
"""

import csv
import sys

import numpy as np
from osgeo import gdal, osr


def main(field: str, samples: str) -> None:
    gdal.UseExceptions()
    raster = gdal.Open(field)
    band = raster.GetRasterBand(1)
    rows = np.nonzero(band.ReadAsArray() != band.GetNoDataValue())[0]
    _, _, _, top_m, _, row_m = raster.GetGeoTransform()
    middle_m = top_m + (np.median(rows) + 0.5) * row_m
    degrees = osr.SpatialReference()
    degrees.SetFromUserInput("OGC:CRS84")
    project = osr.CoordinateTransformation(degrees, raster.GetSpatialRef())
    with open(samples, encoding="utf-8") as table:
        places = [(float(row["lon"]), float(row["lat"])) for row in csv.DictReader(table)]
    north_m = np.array(project.TransformPoints(places))[:, 1]
    print(f"{np.mean(north_m > middle_m):.0%} of {len(places)} stops are in the rough half")


if __name__ == "__main__":
    main(*sys.argv[1:])
