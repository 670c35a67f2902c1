"""Selenium on Firefox's own protocol, Marionette, since Debian 12 has no geckodriver."""

import atexit
import json
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from mission import PATIENCE_S, eventually
from selenium import webdriver
from selenium.webdriver.remote.command import Command

COMMANDS = {
    Command.NEW_SESSION: "NewSession",
    Command.QUIT: "DeleteSession",
    Command.GET: "Navigate",
    Command.GO_BACK: "Back",
    Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements",
    Command.CLICK_ELEMENT: "ElementClick",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty",
    Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.IS_ELEMENT_ENABLED: "IsElementEnabled",
    Command.IS_ELEMENT_SELECTED: "IsElementSelected",
    Command.W3C_ACTIONS: "PerformActions",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript",
    Command.W3C_GET_CURRENT_WINDOW_HANDLE: "GetWindowHandle",
    Command.W3C_GET_WINDOW_HANDLES: "GetWindowHandles",
    Command.SWITCH_TO_WINDOW: "SwitchToWindow",
    Command.CLOSE: "CloseWindow",
    Command.PRINT_PAGE: "Print",
    Command.SCREENSHOT: "TakeScreenshot",
}
# Marionette's own defaults turn off updates, telemetry and the like.
PREFERENCES = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "network.proxy.type": 1,  # Whatever is not for loopback goes nowhere.
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 1,
}


class Marionette:
    """Starts Firefox, and stands in for Selenium's connection to a driver."""

    def __init__(self, downloads: Path) -> None:
        self.profile = Path(tempfile.mkdtemp())
        preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
        (self.profile / "user.js").write_text(
            "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in preferences.items())
        )
        self.firefox = subprocess.Popen(
            ["firefox-esr", "--marionette", "--headless", "--width=1280", "--height=900"]
            + ["--no-remote", "--profile", str(self.profile)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(self.end_firefox)  # Selenium does not close a session that failed to start.
        port_file = self.profile / "MarionetteActivePort"
        port = eventually("Firefox", lambda: port_file.exists() and port_file.read_text())
        self.socket = socket.create_connection(("127.0.0.1", int(port)), 3 * PATIENCE_S)
        self.stream = self.socket.makefile("rb")
        self.receive()

    def receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        given = {} if command == Command.NEW_SESSION else {**(parameters or {}), "full": False}
        body = json.dumps([0, 1, f"WebDriver:{COMMANDS[command]}", given]).encode()
        self.socket.sendall(b"%d:%s" % (len(body), body))
        _, _, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def close(self) -> None:
        self.stream.close()
        self.socket.close()
        self.end_firefox()

    def end_firefox(self) -> None:
        self.firefox.terminate()
        self.firefox.wait()
        shutil.rmtree(self.profile, ignore_errors=True)


def open_firefox(downloads: Path) -> Any:
    return webdriver.Remote(
        command_executor=Marionette(downloads), options=webdriver.FirefoxOptions()
    )
