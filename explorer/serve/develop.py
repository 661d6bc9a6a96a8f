"""`--dev`: the server restarts when its code changes, and open tabs reload."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import sleep

ROOT = Path(__file__).parents[2]
ASSETS = ROOT / "explorer" / "assets"
_SOURCES = {".css", ".html", ".js", ".json", ".py", ".svg", ".toml"}
_WATCHED = "GPT_EXPLORER_WATCHED"  # set in the environment of the server that is restarted
_POLL_SECONDS = 0.3


def is_watched() -> bool:
    return _WATCHED in os.environ


def watch(arguments: list[str]) -> None:
    """Run the command with these arguments, anew after each change, until Ctrl-C."""
    for number in signal.SIGINT, signal.SIGTERM:  # a background job starts with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    command = [sys.executable, "-m", "explorer", *arguments]
    with suppress(KeyboardInterrupt):
        while True:
            started_with = _code()
            server = subprocess.Popen(command, env=os.environ | {_WATCHED: "1"})
            try:
                while _code() == started_with:  # if the server has crashed, this awaits the fix
                    sleep(_POLL_SECONDS)
            finally:
                server.terminate()
                server.wait()
            print("The code has changed. Restarting.", flush=True)
            command.append("--no-browser")


def version() -> str:
    """Changes whenever a tab should reload: after a restart, or a change to an asset."""
    return f"{os.getpid()}-{max(_changed_at(ASSETS).values())}"


def _code() -> dict[Path, int]:
    """The files that a server reads only once. Browsers fetch the other assets from disk."""
    return {
        path: time
        for package in ("core", "explorer", "pages")
        for path, time in _changed_at(ROOT / package).items()
        if not path.is_relative_to(ASSETS) or path.name == "boot.js"
    }


def _changed_at(folder: Path) -> dict[Path, int]:
    times = {}
    for path in folder.rglob("*"):
        if path.suffix in _SOURCES:
            with suppress(FileNotFoundError):  # an editor may replace a file to save it
                times[path] = path.stat().st_mtime_ns
    return times
