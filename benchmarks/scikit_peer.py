"""scikit-learn's side of the benchmarks, on the inputs that model_timing left in a folder.

Usage: scikit_peer.py FOLDER MAP_SIZE_M LENGTH_AT_50_M LENGTH_AT_500_M
"""

import sys
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt
from scipy.special import ndtr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from threadpoolctl import threadpool_info

Array = npt.NDArray[np.float64]
BATCH_ENTRIES = 200_000  # Batches that fit the cache are faster than one call.
NOISE_VARIANCE = 0.01
XI = 1.0


def load(file: Path, columns: int) -> Array:
    return np.fromfile(file).reshape(-1, columns)


def predict(model: GaussianProcessRegressor, places: Array) -> Array:
    """One row a place: the mean and the deviation."""
    batches = np.array_split(places, len(places) * len(model.X_train_) // BATCH_ENTRIES + 1)
    return np.vstack([np.column_stack(model.predict(part, return_std=True)) for part in batches])


def summed_improvement(models: list[GaussianProcessRegressor], places: Array) -> Array:
    total = np.zeros(len(places))
    for model in models:
        mean, sd = predict(model, places).T
        z = (model.y_train_.min() - mean - XI) / sd
        total += sd * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
    return total


def time_decision(stem: Path, cells: Array, size_m: float) -> None:
    positions = load(stem.with_suffix(".positions"), 2)
    values = load(stem.with_suffix(".values"), 4)
    start_s = time.process_time()
    kernel = RBF(size_m / 10, (size_m / 300, size_m))
    models = [
        GaussianProcessRegressor(kernel, alpha=NOISE_VARIANCE).fit(positions, column)
        for column in ((values - values.mean(axis=0)) / values.std(axis=0)).T
    ]
    best = summed_improvement(models, cells).max()
    print(f"{stem.name}_s", time.process_time() - start_s)
    goal = load(stem.with_suffix(".goal"), 2)
    print(f"{stem.name}_share", summed_improvement(models, goal)[0] / best)


def time_map(stem: Path, cells: Array, length_m: float) -> None:
    model = GaussianProcessRegressor(
        RBF(length_m), alpha=NOISE_VARIANCE, optimizer=None, normalize_y=True
    ).fit(load(stem.with_suffix(".positions"), 2), np.fromfile(stem.with_suffix(".values")))
    start_s = time.process_time()
    answers = predict(model, cells)
    print(f"{stem.name}_s", time.process_time() - start_s)
    # The field's deviation is 1.
    print(f"{stem.name}_gap", np.abs(answers - load(stem.with_suffix(".answers"), 2)).max())


def main() -> None:
    if not any(pool["internal_api"] == "openblas" for pool in threadpool_info()):
        sys.exit("scikit-learn is not on OpenBLAS, so it would be no fair peer")
    folder = Path(sys.argv[1])
    size_m, *lengths_m = map(float, sys.argv[2:])
    cells = load(folder / "cells", 2)
    navigable = cells[np.fromfile(folder / "navigable") > 0]
    for seed in (1, 2, 3):
        time_decision(folder / f"decision{seed}", navigable, size_m)
    for samples, length_m in zip((50, 500), lengths_m):
        time_map(folder / f"map{samples}", cells, length_m)


if __name__ == "__main__":
    main()
