"""Flotilla's default Gaussian process, as a scikit-learn regressor."""

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import numpy.typing as npt

from .compiled import native
from .results import Floats
from .settings import File, to_text

if TYPE_CHECKING:
    _Regressor = object
else:
    try:
        from sklearn.base import BaseEstimator, RegressorMixin

        class _Regressor(RegressorMixin, BaseEstimator):
            """Gives `score`, `get_params` and the rest."""

    except ImportError:
        _Regressor = object


class Model(_Regressor):
    """Each row of X is a position, and then any covariates.

    Positions are longitude and latitude, unless `crs` is a system such as "EPSG:28992", or "local"
    for plain metres. With `shoreline`, which is any map of the water, the model knows the shore and
    the ways round land. No mean is below `lowest` or above `highest`. `shore_value` is the value at
    the waterline. `options` are those of `[model]` in a mission file.
    """

    def __init__(
        self,
        shoreline: File | None = None,
        *,
        crs: str | None = None,
        lowest: float = -math.inf,
        highest: float = math.inf,
        shore_value: float | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.shoreline = shoreline
        self.crs = crs
        self.lowest = lowest
        self.highest = highest
        self.shore_value = shore_value
        self.options = options

    def fit(self, X: npt.ArrayLike, y: npt.ArrayLike) -> "Model":
        """A NaN in `y` is no reading."""
        rows, values = _rows(X), np.asarray(y, float)
        if values.shape not in ((len(rows),), (len(rows), 1)):
            raise ValueError(f"y has the shape {values.shape}; give one value for each row of X")
        if not np.isfinite(values).any():
            raise ValueError("y holds no reading")
        arguments = (
            os.path.abspath(self.shoreline) if self.shoreline else "",
            self.crs or "",
            {name: to_text(value) for name, value in (self.options or {}).items()},
            self.lowest,
            self.highest,
            self.shore_value,
            rows.tobytes(),
            rows.shape[1],
            values.tobytes(),
        )
        self._fitted = native.Regressor(*arguments)
        self._arguments = arguments
        self.n_features_in_ = rows.shape[1]
        self.length_scale_m_, self.noise_sd_ = self._fitted.summary()
        return self

    @overload
    def predict(self, X: npt.ArrayLike, return_std: Literal[False] = False) -> Floats:
        ...

    @overload
    def predict(self, X: npt.ArrayLike, return_std: Literal[True]) -> tuple[Floats, Floats]:
        ...

    def predict(self, X: npt.ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The mean, and on request its standard deviation."""
        if not hasattr(self, "_fitted"):
            raise ValueError("the model is not fitted yet; call fit first")
        rows = _rows(X)
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} columns, and the fit had {self.n_features_in_}"
            )
        mean, sd = self._fitted.predict(rows.tobytes(), rows.shape[1], return_std)
        return (np.frombuffer(mean), np.frombuffer(sd)) if return_std else np.frombuffer(mean)

    def __getstate__(self) -> dict[str, Any]:
        """A fit is an exact function of its arguments, so they stand for it."""
        return {name: value for name, value in vars(self).items() if name != "_fitted"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_arguments" in state:
            self._fitted = native.Regressor(*self._arguments)


def _rows(X: npt.ArrayLike) -> Floats:
    rows = np.asarray(X, float)
    if rows.ndim != 2 or rows.shape[1] < 2:
        raise ValueError(f"X has the shape {rows.shape}; give rows that begin with x and y")
    if not (is_finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"row {is_finite.argmin()} of X holds NaN or infinity")
    return rows
