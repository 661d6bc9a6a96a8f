"""Starting WebKit and Firefox. Each yields `send(command, **parameters)`, for WebDriver."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from benchmarks.harness import free_port, wait_for_port

TIMEOUT_SECONDS = 180
WEBKIT_PATHS = {
    "Navigate": "url",
    "Refresh": "refresh",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
    "TakeScreenshot": "screenshot",
}
FIREFOX_PREFERENCES = {  # no background networking
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
}


class MissingBrowserError(Exception):
    pass


class CommandError(Exception):
    """The browser could not carry a command out."""


def find(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        raise MissingBrowserError(f"{names[0]} is not on PATH. .ci/run names Debian's packages.")
    return found


@contextmanager
def running(command, stdout=subprocess.DEVNULL, env=None):
    """A process that ends with the block, as do those that it has started."""
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL, env=env) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            process.terminate()


@contextmanager
def webkit(folder: Path, dark):
    """WebKitGTK, the engine of Safari, on a virtual screen."""
    driver, port = find("WebKitWebDriver"), free_port()

    def request(method, path, body):
        connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
        connection.request(method, path, None if body is None else json.dumps(body))
        answer = connection.getresponse()
        value = json.load(answer)["value"]
        connection.close()
        if answer.status != 200:
            raise CommandError(value)
        return value

    def send(command, **parameters):
        path = f"/session/{session}/{WEBKIT_PATHS[command]}"
        if command == "TakeScreenshot":
            return request("GET", path, None)
        return request("POST", path, parameters)

    xvfb = [find("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "2000x1400x24"]
    with running(xvfb, stdout=subprocess.PIPE) as screen:
        env = os.environ | {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "GDK_BACKEND": "x11",
            "GTK_THEME": "Adwaita:dark" if dark else "Adwaita",
            "HOME": str(folder),
            "NO_AT_BRIDGE": "1",
        }
        with running([driver, f"--port={port}"], env=env) as process:
            wait_for_port(port, process)
            session = request("POST", "/session", {"capabilities": {}})["sessionId"]
            yield send


@contextmanager
def firefox(folder: Path, dark):
    """Firefox through Marionette, its built-in driver, whose messages are `length:JSON`."""
    program, port = find("firefox-esr", "firefox"), free_port()
    preferences = FIREFOX_PREFERENCES | {"marionette.port": port, "ui.systemUsesDarkTheme": +dark}
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items())
    (folder / "user.js").write_text("\n".join(lines), encoding="utf-8")

    def receive():
        length = b"".join(iter(lambda: stream.read(1).strip(b":"), b""))
        return json.loads(stream.read(int(length)))

    def send(command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = receive()
        if error:
            raise CommandError(error)
        return (result or {}).get("value")

    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    env = os.environ | {"HOME": str(folder)}
    with running(command, env=env) as process:
        wait_for_port(port, process)
        connection = socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS)
        with connection, connection.makefile("rb") as stream:
            receive()  # its greeting
            send("NewSession")
            yield send
