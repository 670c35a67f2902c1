"""An example planner: each boat goes where the maps are least certain for the distance sailed."""

from math import dist

from flotilla import Boat, Point, Request, Task, go_to, serve


def next_stop(request: Request, boat: Boat) -> Point:
    if boat.stops_made == 0:
        return boat.position
    places = request.region(boat) or [request.rng.choice(request.mission.nodes)]
    doubt = [0.0] * len(places)
    for parameter in range(request.mission.parameters):
        sd = request.predict(places, parameter).sd
        largest = max(sd) or 1  # Parameters have units of their own.
        doubt = [total + value / largest for total, value in zip(doubt, sd)]

    def worth(index: int) -> float:
        way_m = dist(boat.position, places[index])
        return doubt[index] / max(way_m, request.mission.stop_spacing_m)

    return places[max(range(len(places)), key=worth)]


def plan(request: Request) -> dict[str, Task]:
    return {boat.name: go_to(next_stop(request, boat)) for boat in request.asking}


if __name__ == "__main__":
    serve(plan)
