"""Runs a planner for the Flotilla process that started this one."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from .connection import SocketConnection
from .request import Request
from .tasks import Task, task_fields

#: Gives a task, by name, to each asking boat, and to any other that should change its task.
Planner = Callable[[Request], Mapping[str, Task]]


def serve(planner: Planner) -> NoReturn:
    """Answers requests until the mission ends. An exception is printed, and reported to it."""
    connection = SocketConnection()
    reply = connection.call()
    request = None
    while True:
        try:
            request = Request(connection, reply.request, request)
            reply = connection.call(plan=plan_fields(request, planner(request)))
        except Exception as error:
            traceback.print_exc()
            reply = connection.call(failure=f"{type(error).__name__}: {error}")


def plan_fields(request: Request, tasks: Mapping[str, Task]) -> dict[str, Any]:
    if not isinstance(tasks, Mapping):
        raise TypeError(f"a planner returns a dict from boat name to task, not {tasks!r}")
    indices = {boat.name: index for index, boat in enumerate(request.boats)}
    if unknown := tasks.keys() - indices.keys():
        raise ValueError(f"no working boat is named {unknown.pop()!r}")
    return {
        "assignments": [
            {"boat": indices[name], "task": task_fields(task)} for name, task in tasks.items()
        ],
        "memory": request.memory,
    }
