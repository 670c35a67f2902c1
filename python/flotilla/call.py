"""Runs a command in the compiled module, and answers its planners' requests on this thread."""

import re
from typing import Any

from .compiled import log_notes, native
from .connection import Connection
from .request import Request
from .server import Planner, plan_fields
from .settings import Flags

#: Python sees Ctrl-C only between waits.
_WAIT_S = 0.05


class Call:
    def __init__(self) -> None:
        self._native = native.Call()
        self._planners: list[Planner] = []
        self._last_requests: dict[int, Request] = {}  # By the mission's thread.

    def offer(self, planner: Planner) -> str:
        """Returns the `planner.function` by which a mission can name it."""
        self._planners.append(planner)
        name = getattr(planner, "__name__", type(planner).__name__)
        return self._native.offer(re.sub(r"\W", "", name))

    def run(self, command: str, flags: Flags) -> dict[str, str]:
        try:
            self._native.start(command, flags)
            while (report := self._native.report()) is None:
                if question := self._native.wait(_WAIT_S):
                    self._answer(*question)
                log_notes(self._native.take_notes())
            return report
        except ValueError as error:
            if str(error).startswith("--set: "):  # The caller wrote no such flag.
                raise ValueError(str(error).removeprefix("--set: ")) from None
            raise
        finally:
            self._native.stop()
            log_notes(self._native.take_notes())

    def _answer(self, function: int, thread: int, message: bytes) -> None:
        connection = _InProcess(self._native)
        fields: Any = connection.parse(message).request
        last = None if fields.HasField("setup") else self._last_requests[thread]
        request = self._last_requests[thread] = Request(connection, fields, last)
        try:
            connection.call(plan=plan_fields(request, self._planners[function](request)))
        finally:
            connection.close()


class _InProcess(Connection):
    """For one request."""

    def __init__(self, call: "native.Call") -> None:
        super().__init__(native.schema())
        self._call: native.Call | None = call

    def close(self) -> None:
        self._call = None

    def _exchange(self, message: bytes) -> bytes:
        if self._call is None:
            raise RuntimeError("a request can be asked about only until its planner returns")
        return self._call.exchange(message)
