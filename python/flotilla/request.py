"""What a planner is told, and what it may ask."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .connection import Connection
from .tasks import Point, Task, point_fields, read_point, read_task

PROTOCOL_VERSION = 1


class Polygon(NamedTuple):
    outer: list[Point]
    holes: list[list[Point]]


@dataclass(frozen=True)
class Mission:
    water: list[Polygon]
    keep_out: list[Polygon]
    area_m2: float
    nodes: list[Point]  # A few thousand navigable places, spread evenly.
    parameters: int
    must_return: bool
    stop_spacing_m: float
    threshold: float | None
    duration_s: float | None


@dataclass(frozen=True)
class Boat:
    name: str
    position: Point
    home: Point
    range_left_m: float  # The reserve is already taken off; the way home is not.
    speed_mps: float
    dwell_s: float
    sensors: int  # Bit i is set if it measures parameter i.
    asking: bool
    task: Task  # Under way, or just finished if it is asking.
    stops_made: int


class Sample(NamedTuple):
    position: Point
    time_s: float
    values: tuple[float, ...]  # One a parameter; NaN where missing or flagged.
    source: str


class Prediction(NamedTuple):
    """In the parameter's own units."""

    mean: list[float]
    sd: list[float]
    length_scale_m: float


class Request:
    """A snapshot of the mission. Its methods work until the planner returns."""

    def __init__(self, connection: Connection, message: Any, last: "Request | None") -> None:
        self._connection = connection
        self.mission: Mission = last.mission if last else _read_mission(message.setup)
        self.boats = [_read_boat(boat) for boat in message.boats]
        self.asking = [boat for boat in self.boats if boat.asking]
        self.samples: Sequence[Sample] = [
            *(last.samples[: message.samples_kept] if last else []),
            *(
                Sample(
                    read_point(sample.position), sample.time_s, tuple(sample.values), sample.source
                )
                for sample in message.samples
            ),
        ]
        #: If stops are limited to given sites, those not yet measured. Otherwise empty.
        self.sites = [read_point(site) for site in message.sites]
        self.time_s: float = message.time_s
        self.stops_left: int | None = _optional(message, "stops_left")
        #: Whatever is left here comes back in the next request, even after a restart.
        self.memory: bytes = message.memory
        #: Draw every random number from `rng`, or from `seed`, and a run replays exactly.
        self.seed: int = message.seed
        self.rng = random.Random(self.seed)

    def predict(
        self, places: Iterable[Point], parameter: int = 0, planned: Iterable[Point] = ()
    ) -> Prediction:
        """The mission's model at `places`, as it will be once `planned` are measured too."""
        answer = self._ask(
            predict={
                "parameter": parameter,
                "places": [point_fields(place) for place in places],
                "planned": [point_fields(place) for place in planned],
            }
        )
        return Prediction(list(answer.mean), list(answer.sd), answer.length_scale_m)

    def route(self, start: Point, end: Point) -> list[Point]:
        """A short way through water, both ends included; empty if there is none."""
        answer = self._ask(route={"start": point_fields(start), "end": point_fields(end)})
        return [read_point(point) for point in answer.route]

    def navigable(self, places: Iterable[Point]) -> list[bool]:
        """Whether each place is on water, and clear of the shore and of keep-out zones."""
        fields = [point_fields(place) for place in places]
        return list(self._ask(navigable={"places": fields}).navigable)

    def region(self, boat: Boat) -> list[Point]:
        """The nodes that are nearer through water to this boat than to any other. May be empty."""
        return self._regions.get(boat.name, [])

    @cached_property
    def _regions(self) -> dict[str, list[Point]]:
        regions: dict[str, list[Point]] = {}
        for node, owner in zip(self.mission.nodes, self._ask(partition={}).node_owners):
            if owner >= 0:
                regions.setdefault(self.boats[owner].name, []).append(node)
        return regions

    def _ask(self, **query: Any) -> Any:
        return self._connection.call(query=query).answer


def _optional(message: Any, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None


def _read_polygon(message: Any) -> Polygon:
    outer, *holes = (list(map(Point, ring.xy[::2], ring.xy[1::2])) for ring in message.rings)
    return Polygon(outer, holes)


def _read_mission(setup: Any) -> Mission:
    if setup.version != PROTOCOL_VERSION:
        raise RuntimeError(
            f"Flotilla speaks version {setup.version} of the planner protocol, and this package "
            f"{PROTOCOL_VERSION}; install the package that came with it"
        )
    return Mission(
        water=[_read_polygon(polygon) for polygon in setup.water],
        keep_out=[_read_polygon(polygon) for polygon in setup.keep_out],
        area_m2=setup.area_m2,
        nodes=[read_point(node) for node in setup.nodes],
        parameters=setup.parameters,
        must_return=setup.must_return,
        stop_spacing_m=setup.stop_spacing_m,
        threshold=_optional(setup, "threshold"),
        duration_s=_optional(setup, "duration_s"),
    )


def _read_boat(boat: Any) -> Boat:
    return Boat(
        name=boat.name,
        position=read_point(boat.position),
        home=read_point(boat.home),
        range_left_m=boat.range_left_m,
        speed_mps=boat.speed_mps,
        dwell_s=boat.dwell_s,
        sensors=boat.sensors,
        asking=boat.asking,
        task=read_task(boat.task),
        stops_made=boat.stops_made,
    )
