"""A live coordinator on loopback, for tests of its web server."""

import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, Optional, TypeVar

FLOTILLA = os.environ["FLOTILLA"]
PATIENCE_S = 60

T = TypeVar("T")


def eventually(what: str, probe: Callable[[], Optional[T]]) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return found


def free_port() -> int:
    """The port is left in TIME_WAIT: a server can bind it, but the kernel gives it to no other."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()):
            server.accept()[0].close()
        return int(server.getsockname()[1])


def temporary_folder(test: unittest.TestCase) -> Path:
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


class Mission:
    def __init__(self, test: unittest.TestCase, *flags: str, token: str = "") -> None:
        self.folder = temporary_folder(test)
        self.flags = flags
        self.token = token
        self.port = 0
        self.listen_url = f"ipc://{self.folder}/coordinator"
        self.start()
        test.addCleanup(self.kill)

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [FLOTILLA, "serve", "--out", str(self.folder / "out"), *self.flags]
                + ["--listen", self.listen_url]
                + ["--http", f"127.0.0.1:{self.port}"],
                env={**os.environ, "FLOTILLA_HTTP_TOKEN": self.token},
                stdout=output,
                stderr=output,
            )

        def address() -> Optional[re.Match[str]]:
            assert self.process.poll() is None, log.read_text()
            return re.search(r"http://127\.0\.0\.1:(\d+)/", log.read_text())

        found = eventually("the server's address", address)
        self.url, self.port = found[0], int(found[1])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def request(
        self, path: str, body: Optional[str] = None, headers: Optional[dict[str, str]] = None
    ) -> tuple[int, str]:
        code, answer = self.fetch(path, body, headers)
        return code, answer.decode()

    def fetch(
        self, path: str, body: Optional[str] = None, headers: Optional[dict[str, str]] = None
    ) -> tuple[int, bytes]:
        usual = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, usual | (headers or {}))
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def command(self, *words: str) -> Any:
        code, text = self.request("/api/command", json.dumps({"command": words}))
        assert code == 200, text
        return json.loads(text)

    def status(self) -> Any:
        return json.loads(self.request("/api/status")[1])

    def news(self) -> Any:
        """What the page is told, without the history."""
        return json.loads(self.request("/page/news?after=1000000000")[1])

    def boats(self) -> dict[str, Any]:
        return {boat["name"]: boat for boat in self.status()["boats"]}
