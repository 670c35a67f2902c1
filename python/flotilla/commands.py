"""`run`, `compare`, `chaos` and `map`, as on the command line, and `load`."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .call import Call
from .results import ChaosReport, Comparison, Result, SampleMaps
from .server import Planner
from .settings import File, to_flags, to_map_flags


def run(mission: File | None = None, **settings: Any) -> Result:
    """Simulates a mission, as `flotilla run` does.

    `settings` override the mission file. Each is a flag, such as `range_m=3000`, or a key, such as
    `fleet={"speed_mps": 2}`. `planner` may be a function. Files are kept only if `out` is given.
    """
    with _folder(settings) as folder:
        _call("run", mission, settings | {"out": folder})
        return Result.read(folder)


def load(folder: File) -> Result:
    """Reads what `run` or `serve` wrote, even while the mission goes on. It changes no file."""
    path = Path(folder)
    if Result.is_up_to_date(path):
        return Result.read(path)
    with TemporaryDirectory() as fresh:
        Call().run("export", {"DIR": [str(path)], "--out": [fresh]})
        return Result.read(Path(fresh))


def compare(
    mission: File | None = None, *, planners: Sequence[str | Planner] = (), **settings: Any
) -> Comparison:
    """Runs planners on the same fields, starts and noise, as `flotilla compare` does.

    The first of `planners` is the baseline. Each is a name, or a function.
    """
    call = Call()
    names = [
        f"outside:function={call.offer(planner)}" if callable(planner) else planner
        for planner in ([planners] if isinstance(planners, str) else planners)
    ]
    with _folder(settings) as folder:
        settings |= {"planners": names or None, "out": folder}
        return Comparison.read(folder, _call("compare", mission, settings, call)["text"])


def chaos(mission: File | None = None, **settings: Any) -> ChaosReport:
    """Injects seeded faults and checks every guarantee, as `flotilla chaos` does.

    A broken guarantee raises nothing: it is in the report's `failures`.
    """
    report = _call("chaos", mission, settings)
    return ChaosReport.of(json.loads(report["json"]), report["text"])


def map(samples: Any, **settings: Any) -> SampleMaps:
    """Maps measured samples, as `flotilla map` does.

    `samples` is a file that it reads, or a pandas DataFrame. Each setting is one of its flags, such
    as `value=["Temp", "pH"]` or `area="lake.kml"`. Files are kept only if `out` is given.
    """
    with _folder(settings) as folder, TemporaryDirectory() as scratch:
        if not isinstance(samples, (str, os.PathLike)):
            frame, samples = samples, Path(scratch, "samples.csv")
            frame.to_csv(samples, index=any(frame.index.names))
        text = Call().run("map", to_map_flags(samples, settings | {"out": folder}))["text"]
        return SampleMaps.read(folder, text)


def _call(
    command: str, mission: File | None, settings: dict[str, Any], call: Call | None = None
) -> dict[str, str]:
    call = call or Call()
    if callable(planner := settings.get("planner")):
        settings = settings | {"planner": {"name": "outside", "function": call.offer(planner)}}
    return call.run(command, to_flags(command, mission, settings))


@contextmanager
def _folder(settings: dict[str, Any]) -> Iterator[Path]:
    if settings.get("out") is not None:
        yield Path(settings["out"])
        return
    with TemporaryDirectory() as folder:
        yield Path(folder)
