"""The planner's end of messages/planner.proto."""

import os
import sys
from typing import Any

import zmq
from google.protobuf import descriptor_pb2, message_factory  # type: ignore[import]


class Connection:
    """Flotilla sends its schema first, so the package holds no generated code to fall behind."""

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
        schema = self._exchange(os.environ["FLOTILLA_PLANNER_TOKEN"].encode())
        self._types = message_factory.GetMessages(
            descriptor_pb2.FileDescriptorSet.FromString(schema).file
        )

    def call(self, **fields: Any) -> Any:
        """Sends a FromPlanner with these fields, and returns the ToPlanner that answers it."""
        message = self._types["flotilla.pb.FromPlanner"](**fields)
        reply = self._exchange(message.SerializeToString())
        return self._types["flotilla.pb.ToPlanner"].FromString(reply)

    def _exchange(self, message: bytes) -> bytes:
        sys.stdout.flush()  # The process may be ended at any time after this message.
        self._socket.send(message)
        if self._socket not in dict(self._poller.poll()):
            sys.exit()  # Standard input has closed, so Flotilla has gone.
        return bytes(self._socket.recv())
