"""What the commands give back, read from the files that they write."""

import csv
import html
import json
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from .compiled import native

#: A table by column, which `pandas.DataFrame` takes as it is.
Columns = dict[str, npt.NDArray[Any]]
Floats = npt.NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """One parameter on square cells in the mission's local frame. Rows run from the north."""

    mean: npt.NDArray[np.float32]  # NaN on land.
    sd: npt.NDArray[np.float32]
    unit: str
    transform: tuple[float, float, float, float, float, float]  # In GDAL's order.
    crs: str | None  # As WKT. None with no georeference.
    origin: tuple[float, float] | None  # The frame's zero, as longitude and latitude.

    @classmethod
    def read(cls, file: Path) -> "Map":
        *bands, columns, unit, transform, crs, origin = native.read_map(str(file))
        mean, sd = (np.frombuffer(band, np.float32).reshape(-1, columns) for band in bands)
        return cls(mean, sd, unit, transform, crs or None, origin)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """West, east, south and north, in metres, as Matplotlib's `imshow` takes them."""
        west, cell_m, _, north, _, _ = self.transform
        rows, columns = self.mean.shape
        return west, west + columns * cell_m, north - rows * cell_m, north

    @property
    def x(self) -> Floats:
        """The centre of each column, in metres."""
        return self.transform[0] + self.transform[1] * (np.arange(self.mean.shape[1]) + 0.5)

    @property
    def y(self) -> Floats:
        """The centre of each row, in metres."""
        return self.transform[3] + self.transform[5] * (np.arange(self.mean.shape[0]) + 0.5)

    def to_local(self, lon: npt.ArrayLike, lat: npt.ArrayLike) -> tuple[Floats, Floats]:
        return self._project(lon, lat, to_degrees=False)

    def to_lon_lat(self, x: npt.ArrayLike, y: npt.ArrayLike) -> tuple[Floats, Floats]:
        return self._project(x, y, to_degrees=True)

    def _project(
        self, x: npt.ArrayLike, y: npt.ArrayLike, to_degrees: bool
    ) -> tuple[Floats, Floats]:
        if self.origin is None:
            raise ValueError("the map has no georeference, so its positions are local metres")
        pairs = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(float)
        moved = np.frombuffer(native.project(*self.origin, pairs.tobytes(), to_degrees))
        return moved.reshape(pairs.shape)[..., 0], moved.reshape(pairs.shape)[..., 1]

    def __repr__(self) -> str:
        rows, columns = self.mean.shape
        return f"<Map of {rows} by {columns} cells of {self.transform[1]:g} m>"


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A mission's outputs. In a notebook it shows as its report: the maps, and a replay."""

    samples: Columns
    tracks: Columns
    events: Columns
    maps: dict[str, Map]
    summary: dict[str, Any]
    report_html: str

    @classmethod
    def read(cls, folder: Path) -> "Result":
        summary = json.loads((folder / "summary.json").read_bytes())
        return cls(
            _read_csv(folder / "samples.csv", ("boat", "journal", "utc", "flags")),
            _read_csv(folder / "tracks.csv", ("boat",)),
            _read_csv(folder / "events.csv", ("event", "boat", "reason")),
            {name: Map.read(folder / f"maps/{name}.tif") for name in summary["parameters"]},
            summary,
            (folder / "report.html").read_text("utf-8"),
        )

    @staticmethod
    def is_up_to_date(folder: Path) -> bool:
        """Whether the folder has every output, and its record has not changed since."""
        if not all((folder / name).exists() for name in ("tracks.csv", "report.html")):
            return False
        written_ns = (folder / "report.html").stat().st_mtime_ns
        records = (folder / name for name in ("mission.db", "mission.db-wal"))
        return all(file.stat().st_mtime_ns <= written_ns for file in records if file.exists())

    def __repr__(self) -> str:
        counts = "{samples} samples from {boats} boats, planned by {planner}".format(**self.summary)
        return f"<Result of {counts}: {', '.join(self.maps)}>"

    def _repr_html_(self) -> str:
        return _frame(self.report_html)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """An experiment's tables. In a notebook it shows as its report."""

    results: Columns  # One row a trial.
    summary: Columns  # One row for each case, planner and measure.
    curves: Columns
    text: str
    report_html: str

    @classmethod
    def read(cls, folder: Path, text: str) -> "Comparison":
        results, summary, curves = (
            _read_csv(folder / f"{name}.csv", ("planner", "failure", "warning"))
            for name in ("results", "summary", "curves")
        )
        return cls(results, summary, curves, text, (folder / "report.html").read_text("utf-8"))

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return _frame(self.report_html)


@dataclass(frozen=True, eq=False, repr=False)
class SampleMaps:
    """What `map` made of measured samples. In a notebook it shows as its report."""

    maps: dict[str, Map]  # By the name of each one's file.
    summary: dict[str, Any]
    rows_used: Columns
    rows_skipped: Columns
    predictions: Columns  # Empty without `predict`.
    text: str
    report_html: str | None  # None if there are covariates, and so no maps without a grid.

    @classmethod
    def read(cls, folder: Path, text: str) -> "SampleMaps":
        tables = (folder / f"{name}.csv" for name in ("rows_used", "rows_skipped", "predictions"))
        used, skipped, predictions = (
            _read_csv(file, ("file", "skipped", "reason")) if file.exists() else {}
            for file in tables
        )
        report = folder / "report.html"
        return cls(
            {file.stem: Map.read(file) for file in sorted(folder.glob("maps/*.tif"))},
            json.loads((folder / "summary.json").read_bytes()),
            used,
            skipped,
            predictions,
            # The folder may be a temporary one.
            "\n".join(line for line in text.splitlines() if str(folder) not in line),
            report.read_text("utf-8") if report.exists() else None,
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str | None:
        return self.report_html and _frame(self.report_html)


@dataclass(frozen=True, eq=False, repr=False)
class ChaosReport:
    failures: list[dict[str, Any]]  # Each broken guarantee, with its seed and cause.
    faults: Columns  # One row a kind.
    summary: dict[str, Any]  # All of chaos.json.
    text: str

    @classmethod
    def of(cls, summary: dict[str, Any], text: str) -> "ChaosReport":
        kinds = [{"fault": kind, **counts} for kind, counts in summary["faults"].items()]
        faults = {name: np.array([kind[name] for kind in kinds]) for name in kinds[0]}
        return cls(summary["failures"], faults, summary, text)

    def __repr__(self) -> str:
        return self.text


def _frame(page: str) -> str:
    """The page has scripts and styles of its own, which must not reach the notebook's."""
    style = "width: 100%; height: 640px; border: 0"
    sandbox = "allow-scripts allow-downloads"  # Its buttons save pictures.
    return f'<iframe sandbox="{sandbox}" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def _read_csv(file: Path, text_columns: Container[str]) -> Columns:
    with file.open(newline="", encoding="utf-8") as text:
        names, *rows = csv.reader(text)
    return {
        name: _column(name, [row[index] for row in rows], name in text_columns)
        for index, name in enumerate(names)
    }


def _column(name: str, cells: Sequence[str], is_text: bool) -> npt.NDArray[Any]:
    if not is_text:
        kind = int if name in ("seq", "seed", "under_way") else float
        try:
            return np.array([kind(cell or "nan") for cell in cells], kind)
        except ValueError:
            pass
    # Text that a spreadsheet would run is written with a mark before it.
    is_marked = ("'=", "'+", "'-", "'@")
    return np.array([cell[1:] if cell.startswith(is_marked) else cell for cell in cells], object)
