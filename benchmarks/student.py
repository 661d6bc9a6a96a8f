"""A student without a browser: Streamlit's own protocol, over a WebSocket on loopback."""

import asyncio
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html import unescape
from http.client import HTTPConnection
from time import perf_counter
from typing import Any, Self
from urllib.parse import parse_qs

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from explorer.session.links import query

PATIENCE_SECONDS = 300
_DOWNLOADS = ThreadPoolExecutor(100)


async def fetch_files(port: int, paths: Sequence[str]) -> int:
    """Ask for a page's files, as a browser with an empty cache does. Returns their bytes."""

    def fetch() -> int:
        nbytes = 0
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
            for path in paths:
                connection.request("GET", path, headers={"Accept-Encoding": "gzip, deflate"})
                answer = connection.getresponse()
                assert answer.status == 200 or "_stcore" in path, path  # Streamlit probes for it
                nbytes += len(answer.read())
        return nbytes

    return await asyncio.get_running_loop().run_in_executor(_DOWNLOADS, fetch)


class Student:
    def __init__(self, port: int, page: str, **settings: Any) -> None:
        self._address = f"ws://127.0.0.1:{port}/_stcore/stream"
        self._page, self._query = page, query(settings).removeprefix("?")
        self._seq, self._shell, self._visit = 0, "", ""
        self._blocks: dict[str, str] = {}
        self._marks: dict[str, str] = {}
        self._painted = asyncio.Event()
        self.notices: list[str] = []  # all that it has been asked to wait for
        self.received_bytes = 0
        self.headers: dict[str, str] = {}  # such as the instructor's cookie

    async def __aenter__(self) -> Self:
        self._socket = await connect(
            self._address,
            subprotocols=[Subprotocol("streamlit")],
            additional_headers=self.headers,
            max_size=None,
            proxy=None,
            compression=None,
            open_timeout=60,
        )
        self._listener = asyncio.create_task(self._listen())
        await self._rerun(None)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.cancel()
        await self._socket.close()

    async def act(self, do: dict[str, Any] | None = None, **changes: Any) -> float:
        """Change settings, and `do` commands. Returns the milliseconds until the page is back."""
        self._seq += 1
        action = {"seq": self._seq, "on": self._page, "set": changes, "do": do}
        message = {"visit": self._visit, "actions": [action], "marks": self._marks}
        return await self._rerun({"message": message})

    @property
    def html(self) -> str:
        return "".join(self._blocks.values())

    @property
    def text(self) -> str:
        return unescape(re.sub("<[^>]*>", "", self.html))

    @property
    def tick_seconds(self) -> float:
        """How soon the page wants to be asked for again; 0 if it is at rest."""
        found = re.search(r"<x-tick ms='(\d+)'", self.html)
        return int(found[1]) / 1e3 if found else 0

    @property
    def verdict(self) -> str:
        found = re.search(r'<p class="verdict".*?</p>', self.html, re.DOTALL)
        return unescape(re.sub("<[^>]*>", "", found[0])) if found else ""

    @property
    def steps(self) -> list[int]:
        """The token ids written so far, as the address gives them."""
        written = parse_qs(self._query).get("steps", [""])[0]
        return [int(step) for step in written.split(".") if step.isdigit()]

    async def _rerun(self, state: Any) -> float:
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self._page, self._query
        if state:
            message.rerun_script.widget_states.widgets.add(
                id=self._shell, json_value=json.dumps(state)
            )
        self._painted.clear()
        self._blocks.clear()
        start = perf_counter()
        await self._socket.send(message.SerializeToString())
        await asyncio.wait_for(self._painted.wait(), PATIENCE_SECONDS)
        return (perf_counter() - start) * 1e3

    async def _listen(self) -> None:
        async for raw in self._socket:
            assert isinstance(raw, bytes)
            self.received_bytes += len(raw)
            message = ForwardMsg.FromString(raw)
            if message.HasField("page_info_changed"):
                self._query = message.page_info_changed.query_string
            if notice := message.delta.new_element.html.body:
                self.notices.append(notice)
            block = message.delta.new_element.bidi_component
            key = block.id.split("-", 2)[-1]
            if key == "shell":
                data = json.loads(block.json)
                self._shell, self._visit = block.id, data.get("visit", "")
                self._page = data.get("page", self._page)
            elif key and key != "frames" and (data := json.loads(block.json))["seq"] == self._seq:
                self._blocks[key] = data["html"]
                if key == "notes":  # the last block of a page
                    self._marks |= {page: kept["mark"] for page, kept in data["copy"].items()}
                    self._painted.set()
