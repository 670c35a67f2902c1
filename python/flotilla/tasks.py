"""What a boat can be told to do, and the same as messages."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple


class Point(NamedTuple):
    """Metres east and north in the mission's local frame."""

    x: float
    y: float


class Waypoint(NamedTuple):
    position: Point
    stop: bool = True  # Dwell and measure here; otherwise only pass by.


@dataclass(frozen=True)
class FollowRoute:
    """Flotilla takes each leg round land, and cuts the route to the boat's range."""

    waypoints: Sequence[Waypoint]


@dataclass(frozen=True)
class Hold:
    """Stay put, then ask again. With no duration the boat waits for a new task."""

    duration_s: float = 0


@dataclass(frozen=True)
class Retire:
    """The boat's part is over."""


@dataclass(frozen=True)
class TrackLevel:
    """Follow the contour on which a parameter equals `level`, steered on board."""

    parameter: int
    level: float
    controller: dict[str, str] = field(default_factory=dict)
    """Options of the planner `level-track`, other than `team`."""
    team: list[str] = field(default_factory=list)
    """The boats that keep formation, in the same order for each. Empty for a boat alone."""
    team_id: int = 0
    """The same for each of them, and new each time that they set out."""


Task = FollowRoute | Hold | Retire | TrackLevel


def go_to(*stops: Point) -> FollowRoute:
    """A route that measures at each of the places."""
    return FollowRoute([Waypoint(stop) for stop in stops])


def point_fields(point: Point) -> dict[str, float]:
    x, y = point  # Any pair will do, such as a row of a NumPy array.
    return {"x": float(x), "y": float(y)}


def read_point(message: Any) -> Point:
    return Point(message.x, message.y)


def task_fields(task: Task) -> dict[str, Any]:
    match task:
        case FollowRoute(waypoints):
            fields = [{"position": point_fields(at), "stop": bool(stop)} for at, stop in waypoints]
            return {"route": {"waypoints": fields}}
        case Hold():
            return {"hold": asdict(task)}
        case Retire():
            return {"retire": {}}
        case TrackLevel():
            return {"track_level": asdict(task)}
    raise TypeError(f"{task!r} is not a task; to visit a place, use go_to(place)")


def read_task(message: Any) -> Task:
    match message.WhichOneof("kind"):
        case "route":
            waypoints = message.route.waypoints
            return FollowRoute([Waypoint(read_point(w.position), w.stop) for w in waypoints])
        case "retire":
            return Retire()
        case "track_level":
            track = message.track_level
            options, team = dict(track.controller), list(track.team)
            return TrackLevel(track.parameter, track.level, options, team, track.team_id)
    return Hold(message.hold.duration_s)
