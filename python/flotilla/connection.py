"""The planner's end of messages/planner.proto."""

import os
import sys
from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import zmq
from google.protobuf import descriptor_pb2, message_factory  # type: ignore[import]


@cache
def _message_types(schema: bytes) -> Any:
    return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(schema).file)


class Connection(ABC):
    """Flotilla gives its schema first, so the package holds no generated code to fall behind."""

    def __init__(self, schema: bytes) -> None:
        self._types = _message_types(schema)

    def call(self, **fields: Any) -> Any:
        """Sends a FromPlanner with these fields, and returns the ToPlanner that answers it."""
        message = self._types["flotilla.pb.FromPlanner"](**fields)
        return self.parse(self._exchange(message.SerializeToString()))

    def parse(self, message: bytes) -> Any:
        return self._types["flotilla.pb.ToPlanner"].FromString(message)

    @abstractmethod
    def _exchange(self, message: bytes) -> bytes:
        """Sends one message, and waits for the reply."""


class SocketConnection(Connection):
    """To the Flotilla process that started this one."""

    def __init__(self) -> None:
        if "FLOTILLA_PLANNER_URL" not in os.environ:
            sys.exit(
                "Flotilla starts this planner itself. Try:\n"
                f"  flotilla run --planner outside --set planner.command='python3 {sys.argv[0]}' "
                "--out DIR"
            )
        self._socket = zmq.Context.instance().socket(zmq.REQ)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.connect(os.environ["FLOTILLA_PLANNER_URL"])
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._poller.register(sys.stdin, zmq.POLLIN)
        super().__init__(self._exchange(os.environ["FLOTILLA_PLANNER_TOKEN"].encode()))

    def _exchange(self, message: bytes) -> bytes:
        sys.stdout.flush()  # The process may be ended at any time after this message.
        self._socket.send(message)
        if self._socket not in dict(self._poller.poll()):
            sys.exit()  # Standard input has closed, so Flotilla has gone.
        return bytes(self._socket.recv())
