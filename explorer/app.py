"""The web server. `gpt-explorer` starts it, and so does `streamlit run explorer/app.py`."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

# Streamlit puts this file's folder on the import path. Our packages are in the folder above.
HERE = Path(__file__).resolve().parent
if str(HERE.parent) not in sys.path:
    sys.path.insert(0, str(HERE.parent))

from explorer.live import routes as live  # noqa: E402
from explorer.options import OPTIONS  # noqa: E402
from explorer.serve import addresses, process, routes, startup, static  # noqa: E402

PREFIX = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")  # "" or "/gpt"


def announce() -> None:
    """Say where the app is, and open it if that was asked for."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host, port = st.get_option("server.address") or "0.0.0.0", st.get_option("server.port")
    OPTIONS.own_address, OPTIONS.class_addresses = addresses.of_server(scheme, host, port, PREFIX)
    print(f"GPT Explorer is at {OPTIONS.own_address} (Ctrl-C stops it)", flush=True)
    if OPTIONS.class_addresses:
        print("Students open", " or ".join(OPTIONS.class_addresses), flush=True)
        print("Anyone on this network can open it too: there is no password.", flush=True)
    print(live.announcement(), flush=True)
    if OPTIONS.browser:
        threading.Thread(target=webbrowser.open, args=[OPTIONS.own_address], daemon=True).start()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    process.prepare()
    announce()
    process.allow_open_files()
    startup.begin()
    try:
        yield
    finally:
        process.leave(0)


app = st.App(
    HERE / "serve" / "script.py",
    lifespan=lifespan,
    middleware=[Middleware(routes.with_headers), Middleware(static.Files, PREFIX)],
    routes=live.routes(PREFIX),
)
