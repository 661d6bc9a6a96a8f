"""What the web server adds to Streamlit's: our files, headers, and a word to old browsers."""

from importlib.resources import files
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from explorer.options import OPTIONS
from explorer.serve import develop

POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
TOO_OLD = b"<script>%s</script>" % Path(__file__).with_name("too_old.js").read_bytes()
_SHORTCUTS = b"accept-encoding", b"if-modified-since", b"if-none-match"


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


def with_browser_check(inner: ASGIApp) -> ASGIApp:
    """End Streamlit's HTML page with the script that tells an old browser what it needs."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get(
            "accept", ""
        ):
            return await inner(scope, receive, send)
        ending = b""

        async def add_script(message: Message) -> None:
            nonlocal ending
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if message["status"] == 200 and "text/html" in headers.get("content-type", ""):
                    ending = TOO_OLD
                    del headers["content-length"]
            elif not message.get("more_body"):
                message["body"] = message.get("body", b"") + ending
            await send(message)

        # Ask for the page whole and uncompressed, so that it can be added to.
        plain = [(name, value) for name, value in scope["headers"] if name not in _SHORTCUTS]
        return await inner({**scope, "headers": plain}, receive, add_script)

    return respond
