"""A real server and a real browser, for the benchmarks and the tests alike."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil
from playwright.sync_api import Browser, Error, Page, Playwright

_BROWSERS = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# True once the server has answered the last action in full, and the charts are drawn.
SETTLED = """() => 'settled' in document.documentElement.dataset
    && document.querySelector('[data-test-script-state=notRunning]') !== null
    && [...document.querySelectorAll('x-plot')]
        .every((plot) => !plot.checkVisibility() || (plot.querySelector('svg') && !plot.isDue))"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"Nothing came up on port {port}.")


class Server:
    """`gpt-explorer` on loopback, for the length of a `with` block."""

    def __init__(
        self,
        *arguments: str,
        port: int | None = None,
        env: Mapping[str, str] | None = None,
        command: Sequence[str] = (sys.executable, "-m", "explorer"),
        cwd: Path = Path(__file__).parent.parent,
    ) -> None:
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (it outlives this call)
        self.process = subprocess.Popen(
            [*command, *self._flags(), *arguments],
            cwd=cwd,
            env=os.environ | dict(env or {}),
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    def _flags(self) -> list[str]:
        return ["--port", str(self.port), "--no-browser"]

    def __enter__(self) -> Self:
        try:
            wait_for_port(self.port, self.process)
        except RuntimeError as error:
            self.process.kill()
            raise RuntimeError(self.output) from error
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> int:
        """Press Ctrl-C, and return the exit status."""
        self.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        try:
            return self.process.wait(120)
        finally:
            self.process.kill()

    @property
    def output(self) -> str:
        self._output.seek(0)
        return self._output.read().decode(errors="replace")

    @property
    def gigabytes(self) -> float:
        return psutil.Process(self.process.pid).memory_info().rss / 1e9


class StreamlitServer(Server):
    """The same, for a `command` that is `streamlit run`."""

    def _flags(self) -> list[str]:
        return [f"--server.port={self.port}"]


def launch_browser(
    playwright: Playwright, *flags: str, preferred: Sequence[str] = ()
) -> Browser | None:
    """A Chromium or Chrome on PATH, else one that Playwright has or can fetch, else None."""
    found = next(filter(None, map(shutil.which, [*preferred, *_BROWSERS])), None)
    if not found and not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    try:
        return playwright.chromium.launch(executable_path=found, args=[*_QUIET, *flags])
    except Error:
        return None


def settle(page: Page) -> None:
    """Wait until the server has answered the last action in full, and the charts are drawn."""
    page.wait_for_function(SETTLED, timeout=120_000)
