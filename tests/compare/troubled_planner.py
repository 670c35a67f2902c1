"""A planner that goes wrong at its second decision, in the way that its argument names."""

import os
import signal
import sys
from math import dist

from flotilla import Point, Retire, go_to, serve


def plan(request):
    decisions = int(request.memory or b"0") + 1
    request.memory = str(decisions).encode()
    here = request.boats[0].position
    goal = min(request.mission.nodes, key=lambda node: abs(dist(node, here) - 200))
    match sys.argv[1] if decisions == 2 else "":
        case "raise":
            raise ValueError("<b>no idea</b>")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "land":
            goal = Point(1e6, 0)
        case "nan":
            goal = Point(float("nan"), 0)
        case "parameter":
            request.predict([goal], 99)
        case "questions":
            check_answers(request, goal)
    return {boat.name: go_to(goal) if decisions < 4 else Retire() for boat in request.asking}


def check_answers(request, goal):
    (boat,) = request.boats
    (sample,) = request.samples
    assert sample.source == boat.name and len(sample.values) == request.mission.parameters
    assert boat.task.waypoints[-1].stop and boat.stops_made == 1
    assert request.navigable([goal, Point(1e6, 0)]) == [True, False]
    assert request.route(boat.position, goal)[-1] == goal
    assert request.route(boat.position, Point(1e6, 0)) == []
    assert goal in request.region(boat)
    assert request.predict([goal], planned=[goal]).sd < request.predict([goal]).sd
    assert request.mission.water[0].holes


serve(plan)
