"""What the web server adds to Streamlit's: the browser's scripts, and headers on every answer."""

from importlib.resources import files
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from explorer.options import OPTIONS
from explorer.serve import develop

POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def folders(prefix: str) -> list[Mount]:
    """Our scripts and styles, and the script in Plotly's package, so that no network is needed."""
    return [
        Mount(f"{prefix}/assets", StaticFiles(directory=Path(__file__).parents[1] / "assets")),
        Mount(f"{prefix}/plotly", StaticFiles(directory=str(files("plotly") / "package_data"))),
    ]


def with_headers(inner: ASGIApp) -> ASGIApp:
    """Have the browser itself refuse to load anything from another host."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY
                headers.setdefault("Cache-Control", "no-cache")  # revalidate after an upgrade
                if OPTIONS.dev:  # the one header of its own page that a script can read
                    headers["Server-Timing"] = f"version;desc={develop.version()}"
            await send(message)

        await inner(scope, receive, add_headers)

    return respond
