"""Checks a mission's outputs against the original map, with GDAL and Shapely."""

import json

import numpy as np
from harness import rows, summary
from osgeo import gdal, ogr, osr
from scipy.spatial import KDTree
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


def map_errors(folder, name, truth_file, band):
    """The mean squared error of the written map, and that of taking the nearest sample."""
    mapped = gdal.Open(str(folder / f"maps/{name}.tif"))
    west, cell, _, north, _, height = mapped.GetGeoTransform()
    bounds = west, north + height * mapped.RasterYSize, west + cell * mapped.RasterXSize, north
    truth = gdal.Warp(
        "",
        str(truth_file),
        format="MEM",
        dstSRS=mapped.GetProjection(),
        outputBounds=bounds,
        width=mapped.RasterXSize,
        height=mapped.RasterYSize,
        outputType=gdal.GDT_Float64,
        dstNodata=np.nan,
    )
    layer = truth.GetRasterBand(band)
    true = layer.ReadAsArray() * (layer.GetScale() or 1) + (layer.GetOffset() or 0)
    mean = mapped.GetRasterBand(1).ReadAsArray()
    row, column = np.nonzero(np.isfinite(true) & (mean != mapped.GetRasterBand(1).GetNoDataValue()))
    project = osr.CoordinateTransformation(
        reference("EPSG:4326"), reference(mapped.GetProjection())
    )
    samples = [sample for sample in rows(folder / "samples.csv") if sample[name]]
    places = [project.TransformPoint(float(s["lon"]), float(s["lat"]))[:2] for s in samples]
    cells = np.column_stack([west + (column + 0.5) * cell, north + (row + 0.5) * height])
    nearest = np.array([float(sample[name]) for sample in samples])[KDTree(places).query(cells)[1]]
    return [np.mean((guess - true[row, column]) ** 2) for guess in (mean[row, column], nearest)]
