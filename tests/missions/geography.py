"""Checks a mission's outputs against the original map, with GDAL and Shapely."""

import json

import numpy as np
from harness import rows, summary
from osgeo import gdal, ogr, osr
from shapely import wkb
from shapely.geometry import LineString, Point
from shapely.ops import unary_union

gdal.UseExceptions()


def reference(text):
    system = osr.SpatialReference()
    system.SetFromUserInput(text)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def check_mission_on(map_file, folder):
    tracks = json.loads((folder / "tracks.geojson").read_text())["features"]
    lon, lat = tracks[0]["geometry"]["coordinates"][0]
    metres = reference(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84")
    project = osr.CoordinateTransformation(reference("EPSG:4326"), metres)
    source = ogr.Open(("/vsizip/" if map_file.suffix == ".zip" else "") + str(map_file))
    shapes = [feature.GetGeometryRef().Clone() for layer in source for feature in layer]
    for shape in shapes:
        shape.TransformTo(metres)
    water = unary_union([wkb.loads(bytes(shape.ExportToWkb())).buffer(0) for shape in shapes])

    facts = summary(folder)
    assert len(tracks) == facts["boats"]
    for track in tracks:
        line = LineString(
            [p[:2] for p in project.TransformPoints(track["geometry"]["coordinates"])]
        )
        assert water.contains(line) and not line.intersects(water.boundary)
        assert 0.5 * facts["range_m"] < line.length <= facts["range_m"]
        assert Point(line.coords[0]).distance(Point(line.coords[-1])) < facts["shore_margin_m"]
    for sample in rows(folder / "samples.csv"):
        assert water.contains(
            Point(project.TransformPoint(float(sample["lon"]), float(sample["lat"]))[:2])
        )

    raster = gdal.Warp("", str(next((folder / "maps").glob("*.tif"))), format="MEM", dstSRS=metres)
    assert raster.RasterCount == 2
    valid = raster.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0
    west, cell, _, north, _, _ = raster.GetGeoTransform()
    row, column = np.nonzero(valid)
    centre = Point(west + (column.mean() + 0.5) * cell, north - (row.mean() + 0.5) * cell)
    assert water.area * 0.99 <= valid.sum() * cell**2 <= water.buffer(cell).area
    assert centre.distance(water.centroid) < 0.02 * water.area**0.5
