"""Write a planner for a Flotilla fleet: pass `serve` a function from a Request to tasks."""

from .request import Boat, Mission, Polygon, Prediction, Request, Sample
from .server import Planner, serve
from .tasks import FollowRoute, Hold, Point, Retire, Task, TrackLevel, Waypoint, go_to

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
