"""A live class without browsers: a student's phone, and the instructor's way in."""

import asyncio
import gzip
import json
import re
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from time import sleep
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from websockets.asyncio.client import connect

from benchmarks.harness import Server
from benchmarks.student import PATIENCE_SECONDS, fetch_files
from explorer.live.room import INSTRUCTOR_COOKIE


def key_of(server: Server) -> str:
    """The instructor's key, as the server's terminal shows it."""
    while not (found := re.search(r"give this key: (\S+)\s", server.output)):
        assert server.process.poll() is None and "classes are off" not in server.output
        sleep(0.05)
    return found[1]


def new_class(server: Server, lesson: str) -> str:
    """Start a class at /teach, and return its code."""
    headers = as_instructor(server) | {"Content-Type": "application/x-www-form-urlencoded"}
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/teach", urlencode({"lesson": lesson}), headers)
        address = urlsplit(connection.getresponse().headers["Location"])
    return dict(parse_qsl(address.query))["teach"]


def as_instructor(server: Server) -> dict[str, str]:
    return {"Cookie": f"{INSTRUCTOR_COOKIE}={key_of(server)}"}


class Phone:
    """It scans the QR code, and then does what `assets/following.js` does."""

    def __init__(self, port: int, code: str, *, with_files: bool = False) -> None:
        self._port, self._code, self._with_files = port, code, with_files
        self.screen: dict[str, Any] = {"stop": None, "closed": [], "html": ""}
        self.votes: dict[str, str] = {}
        self._changed = asyncio.Condition()

    async def __aenter__(self) -> Self:
        cookie, html = await asyncio.to_thread(self._scan)
        if self._with_files:
            named = re.findall(r"""(?:href=["']|url\()(?:\./)?((?:assets|static)/[^"')]+)""", html)
            await fetch_files(self._port, [f"/{name}" for name in [*named, "plotly/plotly.min.js"]])
        self._socket = await connect(
            f"ws://127.0.0.1:{self._port}/join/follow?code={self._code}",
            additional_headers={"Cookie": cookie},
            max_size=None,
            proxy=None,
            compression=None,
            open_timeout=PATIENCE_SECONDS,
        )
        self._listener = asyncio.create_task(self._listen())
        await self.until(lambda: self.screen["stop"] is not None)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.cancel()
        await self._socket.close()

    async def tap(self, stop: str, choice: str) -> None:
        await self._socket.send(json.dumps({"stop": stop, "choice": choice}))

    async def vote(self, choice: str) -> None:
        """Choose at the stop on screen, and wait until that has been counted."""
        stop = self.screen["stop"]
        await self.tap(stop, choice)
        await self.until(lambda: self.votes.get(stop) == choice)

    async def until(self, condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS), self._changed:
            await self._changed.wait_for(condition)

    def _scan(self) -> tuple[str, str]:
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", f"/join?code={self._code}")
            answer = connection.getresponse()
            cookies = (line.partition(";")[0] for line in answer.headers.get_all("Set-Cookie", []))
            return "; ".join(cookies), answer.read().decode()

    async def _listen(self) -> None:
        async for message in self._socket:
            if isinstance(message, bytes):
                self.screen = json.loads(gzip.decompress(message))
            elif message:
                self.votes = json.loads(message)
            async with self._changed:
                self._changed.notify_all()
