"""Writes made-up fields that are rough, skewed or sharp, as real ones are, on real shorelines.

Usage: make_fields.py LAKES_FOLDER OUT_FOLDER [SEED]
"""

import sys
from pathlib import Path
from typing import Any, Callable

import numpy as np
from osgeo import gdal
from scipy import fft, ndimage, sparse
from scipy.sparse.linalg import spsolve

Array = np.ndarray[Any, Any]
WATER_CELLS = 20_000
NO_DATA = -9999.0


def texture(water: Array, rng: np.random.Generator, length: float, slope: float) -> Array:
    """A Matérn field of deviation 1. `length` is a share of the square root of the area."""
    shape = (2 * water.shape[0], 2 * water.shape[1])
    waves = np.hypot(*np.meshgrid(fft.fftfreq(shape[1]), fft.fftfreq(shape[0])))
    gain = (1 + (2 * np.pi * waves * length * np.sqrt(water.sum())) ** 2) ** (-slope / 2)
    field = fft.ifft2(fft.fft2(rng.normal(size=shape)) * gain).real
    values = field[: water.shape[0], : water.shape[1]][water]
    return np.asarray((values - values.mean()) / values.std())


def noise(water: Array, rng: np.random.Generator) -> Array:
    return np.asarray(rng.normal(size=water.sum()))


def neighbours(water: Array) -> Any:
    """The adjacency matrix of the water's cells."""
    rows, columns = (sparse.diags([1, 1], [-1, 1], (size, size)) for size in water.shape)
    cells = np.flatnonzero(water)
    return sparse.kronsum(columns, rows).tocsr()[cells][:, cells]


def basin(water: Array, rng: np.random.Generator) -> Array:
    """A depth: nothing at the shore, with holes and shoals."""
    stiffness = 4 * sparse.identity(water.sum()) - neighbours(water)
    sag = spsolve(stiffness.tocsc(), np.exp(texture(water, rng, 0.15, 3)))
    return np.asarray(sag**0.7 * np.exp(0.15 * texture(water, rng, 0.08, 2.5)))


def inflow(water: Array, rng: np.random.Generator) -> Array:
    """A substance that four rivers bring, and that decays as it spreads."""
    links = neighbours(water)
    counts = np.asarray(links.sum(axis=1)).ravel()
    sources = np.zeros(len(counts))
    sources[rng.choice(np.flatnonzero(counts < 4), 4)] = rng.uniform(0.3, 1, 4)
    spread = sparse.diags(counts + 1 / (0.3**2 * len(counts))) - links
    return np.asarray(spsolve(spread.tocsc(), sources) * np.exp(0.15 * texture(water, rng, 0.1, 2)))


def bloom(water: Array, rng: np.random.Generator) -> Array:
    """Patchy and log-normal, with detail at every scale."""
    return np.asarray(np.exp(0.6 * texture(water, rng, 0.2, 2.2) + 0.05 * noise(water, rng)))


def front(water: Array, rng: np.random.Generator) -> Array:
    """Two bodies of water that meet along a sharp, winding line."""
    side = np.tanh(3 * texture(water, rng, 0.25, 3))
    return np.asarray(18 + 2 * side + 0.4 * texture(water, rng, 0.1, 2))


def fringe(water: Array, rng: np.random.Generator) -> Array:
    """A noisy image of algae that gather along the shore and in bays."""
    offshore = ndimage.distance_transform_edt(np.pad(water, 1))[1:-1, 1:-1][water]
    shallows = np.exp(-offshore / 3 + 0.5 * texture(water, rng, 0.2, 2.5))
    return np.asarray(4 * shallows + 0.6 * texture(water, rng, 0.3, 2) + 0.3 * noise(water, rng))


def rough_half(water: Array, rng: np.random.Generator) -> Array:
    """Smooth in the southern half of the water, and with fine detail in the northern."""
    rows = np.nonzero(water)[0]
    north = 0.5 + 0.5 * np.tanh((np.median(rows) - rows) / 2)
    return np.asarray(texture(water, rng, 0.3, 4) + 0.5 * north * texture(water, rng, 0.03, 3))


Maker = Callable[[Array, np.random.Generator], Array]
FIELDS: list[tuple[Maker, str, str]] = [
    (basin, "trout_lake.geojson", "EPSG:32616"),
    (inflow, "mar_menor.geojson", "EPSG:32630"),
    (bloom, "ypacarai.geojson", "EPSG:32721"),
    (front, "trout_lake.geojson", "EPSG:32616"),
    (fringe, "mar_menor.geojson", "EPSG:32630"),
    (rough_half, "ypacarai.geojson", "EPSG:32721"),
]


def write(maker: Maker, lake: Path, crs: str, folder: Path, seed: int) -> None:
    outline = gdal.VectorTranslate("/vsimem/lake.gpkg", str(lake), dstSRS=crs)
    area_m2 = sum(part.GetGeometryRef().GetArea() for part in outline.GetLayer())
    cell_m = np.sqrt(area_m2 / WATER_CELLS)
    raster = gdal.Rasterize(
        str(folder / f"{maker.__name__}.tif"),
        outline,
        xRes=cell_m,
        yRes=cell_m,
        burnValues=1,
        noData=NO_DATA,
        outputType=gdal.GDT_Float32,
    )
    values = raster.ReadAsArray()
    water = values == 1
    values[water] = maker(water, np.random.default_rng([seed, *maker.__name__.encode()]))
    raster.GetRasterBand(1).WriteArray(values)


def main(lakes: str, folder: str, seed: str = "1") -> None:
    gdal.UseExceptions()
    Path(folder).mkdir(parents=True, exist_ok=True)
    for maker, lake, crs in FIELDS:
        write(maker, Path(lakes) / lake, crs, Path(folder), int(seed))


if __name__ == "__main__":
    main(*sys.argv[1:])
