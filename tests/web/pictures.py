"""A lake, and pictures to put under it."""

import json
from pathlib import Path

from osgeo import gdal

gdal.UseExceptions()

RED, GREEN = [200, 30, 30], [30, 160, 30]


def write_lake(folder: Path) -> str:
    """A rectangle of about 1,400 by 1,100 m, round 10° E, 50° N."""
    outline = [[9.99, 49.995], [10.01, 49.995], [10.01, 50.005], [9.99, 50.005], [9.99, 49.995]]
    (folder / "lake.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [outline]}))
    return str(folder / "lake.geojson")


def halves(west: float = 9.96) -> gdal.Dataset:
    """In WGS84 and wider than the lake: red to the west of its middle, and green to the east."""
    picture = gdal.GetDriverByName("MEM").Create("", 400, 400, 3)
    picture.SetGeoTransform([west, 0.0002, 0, 50.04, 0, -0.0002])
    picture.SetProjection("EPSG:4326")
    for band in range(3):
        row = bytes([RED[band]] * 200 + [GREEN[band]] * 200)
        picture.GetRasterBand(band + 1).WriteRaster(0, 0, 400, 400, row * 400)
    return picture
