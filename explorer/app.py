"""The web server: Streamlit, with the browser's scripts beside it and other hosts shut out."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from explorer.options import OPTIONS
from explorer.serve import startup

HERE = Path(__file__).parent
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def own_host_only(inner: ASGIApp) -> ASGIApp:
    """Have the browser itself refuse to load anything from another host."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY
                headers.setdefault("Cache-Control", "no-cache")  # revalidate after an upgrade
            await send(message)

        await inner(scope, receive, with_headers)

    return respond


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    print(f"GPT Explorer is at {OPTIONS.own_address} (Ctrl-C stops it)", flush=True)
    if OPTIONS.class_addresses:
        print("Students open", " or ".join(OPTIONS.class_addresses), flush=True)
        print("Anyone on this network can open it too: there is no password.", flush=True)
    if OPTIONS.browser:
        threading.Thread(target=webbrowser.open, args=[OPTIONS.own_address], daemon=True).start()
    startup.begin()
    yield


app = st.App(
    HERE / "serve" / "script.py",
    lifespan=lifespan,
    middleware=[Middleware(own_host_only)],
    routes=[
        Mount("/assets", StaticFiles(directory=HERE / "assets")),
        Mount("/plotly", StaticFiles(directory=str(files("plotly") / "package_data"))),
    ],
)
