"""Flotilla from Python: missions, models and an environment for learning, and your own planners.

A planner is a function from a Request to tasks. Pass it to `run`, or to `serve` in a process of its
own, which needs nothing compiled.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .request import Boat, Mission, Polygon, Prediction, Request, Sample
from .server import Planner, serve
from .tasks import FollowRoute, Hold, Point, Retire, Task, TrackLevel, Waypoint, go_to

#: These need NumPy, and most the compiled module, so each is loaded on first use.
_MODULES = {
    "commands": ("chaos", "compare", "load", "map", "run"),
    "env": ("Env",),
    "model": ("Model",),
    "policy": ("Observation", "Policy", "PolicyPlanner", "View"),
    "results": ("ChaosReport", "Comparison", "Map", "Result", "SampleMaps"),
}

if TYPE_CHECKING:
    from .commands import chaos as chaos, compare as compare, load as load, run as run  # noqa: F401
    from .commands import map as map  # noqa: F401
    from .env import Env as Env  # noqa: F401
    from .model import Model as Model  # noqa: F401
    from .policy import Observation as Observation, Policy as Policy  # noqa: F401
    from .policy import PolicyPlanner as PolicyPlanner, View as View  # noqa: F401
    from .results import ChaosReport as ChaosReport, Comparison as Comparison  # noqa: F401
    from .results import Map as Map, Result as Result, SampleMaps as SampleMaps  # noqa: F401
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'flotilla' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *(name for names in _MODULES.values() for name in names)]


__all__ = [
    "Boat",
    "FollowRoute",
    "Hold",
    "Mission",
    "Planner",
    "Point",
    "Polygon",
    "Prediction",
    "Request",
    "Retire",
    "Sample",
    "Task",
    "TrackLevel",
    "Waypoint",
    "go_to",
    "serve",
]
