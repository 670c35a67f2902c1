"""What a scikit-learn user would write in place of `flotilla map`, and samples to run both on.

Usage: scikit_map.py sample LAKE SAMPLES.csv, or scikit_map.py map LAKE SAMPLES.csv OUT.tif
"""

import sys

import numpy as np
from osgeo import gdal, osr
from scikit_peer import Array, predict
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

CELL_M = 10
GRID_EPSG = 32721  # The UTM zone of Lake Ypacaraí.


def rasterise(lake: str) -> tuple[gdal.Dataset, Array]:
    """A grid that is 1 on water, and the centres of those cells."""
    outline = gdal.VectorTranslate("", lake, format="Memory", dstSRS=f"EPSG:{GRID_EPSG}")
    grid = gdal.Rasterize("", outline, format="MEM", xRes=CELL_M, yRes=CELL_M, burnValues=[1])
    west, _, _, north, _, _ = grid.GetGeoTransform()
    rows, columns = np.nonzero(grid.ReadAsArray())
    return grid, np.column_stack([west + (columns + 0.5) * CELL_M, north - (rows + 0.5) * CELL_M])


def transform(points: Array, source_epsg: int, target_epsg: int) -> Array:
    systems = [osr.SpatialReference(), osr.SpatialReference()]
    for system, epsg in zip(systems, (source_epsg, target_epsg)):
        system.ImportFromEPSG(epsg)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return np.array(osr.CoordinateTransformation(*systems).TransformPoints(points))[:, :2]


def write_samples(lake: str, table: str) -> None:
    rng = np.random.default_rng(1)
    cells = rasterise(lake)[1]
    places = rng.choice(cells, 500)
    gaps_km = (places[:, None] - rng.choice(cells, 6)) / 1000
    values = (1 / (rng.uniform(5, 10, 6) + (gaps_km**2).sum(axis=2))).sum(axis=1)
    values += 0.01 * values.std() * rng.normal(size=len(values))
    rows = np.column_stack([transform(places, GRID_EPSG, 4326), values])
    np.savetxt(table, rows, "%.8f", ",", header="lon,lat,value", comments="")


def write_map(lake: str, table: str, out: str) -> None:
    grid, cells = rasterise(lake)
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    kernel = ConstantKernel() * RBF(1500) + WhiteKernel(0.01)
    model = GaussianProcessRegressor(kernel, normalize_y=True)
    model.fit(transform(rows[:, :2], 4326, GRID_EPSG), rows[:, 2])
    layers = np.full((2, grid.RasterYSize, grid.RasterXSize), np.nan, np.float32)
    layers[:, grid.ReadAsArray() > 0] = predict(model, cells).T
    file = gdal.GetDriverByName("GTiff").Create(out, *layers.shape[::-1], gdal.GDT_Float32)
    file.SetGeoTransform(grid.GetGeoTransform())
    file.SetProjection(grid.GetProjection())
    file.WriteArray(layers)
    file.FlushCache()


if __name__ == "__main__":
    gdal.UseExceptions()
    if sys.argv[1] == "sample":
        write_samples(*sys.argv[2:])
    else:
        write_map(*sys.argv[2:])
