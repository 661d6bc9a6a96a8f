"""The addresses of the live class."""

import logging
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from core.errors import InputError
from explorer.live import joining, teaching
from explorer.live.plain import form_page
from explorer.live.store import store
from explorer.ui.markup import h

Endpoint = Callable[[Request], Awaitable[Response]]


def routes(prefix: str) -> list[BaseRoute]:
    return [
        Route(f"{prefix}/join", _explained(joining.join)),
        Route(f"{prefix}/join/count", _explained(joining.count)),
        Route(f"{prefix}/join/news", _explained(joining.news)),
        WebSocketRoute(f"{prefix}/join/follow", joining.follow),
        Route(f"{prefix}/teach", _explained(teaching.teach), methods=["GET", "POST"]),
    ]


def announcement() -> str:
    """The line for the terminal, which is the only place that shows the key."""
    try:
        return f"To teach a live class, open /teach and give this key: {store().key}"
    except InputError as error:
        return str(error)


def _explained(endpoint: Endpoint) -> Endpoint:
    async def respond(request: Request) -> Response:
        try:
            return await endpoint(request)
        except InputError as error:
            logging.getLogger("explorer").warning(error)
            why = h("p", "The server cannot keep a class. Its terminal says why.")
            return form_page("Live classes are off", why, status=503)

    return respond
