"""The headers that the web server adds to every answer."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from explorer.options import OPTIONS
from explorer.serve import develop

POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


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
