"""/join: a student's page in a live class. It needs neither Streamlit nor a model."""

import asyncio
from collections import Counter
from contextlib import suppress
from secrets import token_urlsafe
from time import monotonic

from markupsafe import Markup
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from explorer.live.plain import form_page, page
from explorer.live.room import ROOMS, Room
from explorer.live.store import store
from explorer.session.action import as_dict
from explorer.ui import assets
from explorer.ui.markup import h

VOTER_COOKIE = "voter"
_VOTER_CHARS = 22
_KEPT_SECONDS = 365 * 24 * 3600
_BEAT_SECONDS = 0.1
_SILENCE_SECONDS = 15  # a phone that hears nothing for much longer connects afresh


async def join(request: Request) -> Response:
    typed = request.query_params.get("code", "")[:20]
    if (found := store().find(typed)) is None:
        return form_page("Join a class", _code_form(typed), status=404 if typed else 200)
    waiting = h("p.waiting", "You are in. This page will follow your instructor.")
    response = page(
        f"Class {found.code}",
        assets.links("following.js"),
        h("main.view.following", waiting, id="screen", data_code=found.code),
        h("p.view.connection", id="connection", role="status"),
        h("script", type="module", src="./assets/following.js"),
    )
    if VOTER_COOKIE not in request.cookies:
        response.set_cookie(VOTER_COOKIE, token_urlsafe(16), _KEPT_SECONDS, httponly=True)
    return response


async def count(request: Request) -> Response:
    """The projector's line about how many have joined, or have answered a `stop`."""
    found, stop = (
        store().find(request.query_params.get("code", "")),
        request.query_params.get("stop"),
    )
    if found is None:
        return PlainTextResponse("", 404)
    present = len(ROOMS[found.code].present)
    if stop is None:
        return PlainTextResponse(f"{present:,} joined")
    answered = sum(store().tallies(found.code)[stop].values())
    return PlainTextResponse(f"{answered:,} of {max(answered, present):,} answered")


async def news(request: Request) -> Response:
    """The line that calls back a student who has wandered off."""
    found = store().find(request.query_params.get("code", ""))
    screen = found and ROOMS[found.code].screen
    is_wanted = found and screen and store().awaits(found.code, screen.stop, _voter(request))
    return PlainTextResponse("A question is waiting." if is_wanted else "")


async def follow(socket: WebSocket) -> None:
    """Send a phone each new screen, and take its votes. Each vote is answered with all its own."""
    found = store().find(socket.query_params.get("code", ""))
    voter = _voter(socket)
    await socket.accept()
    if found is None or not voter:
        reason = "This class needs cookies, to count you once." if found else "No such class."
        return await socket.close(4000, reason)
    room = ROOMS[found.code]
    room.present[voter] += 1
    showing = asyncio.create_task(_show(socket, room))
    try:
        with suppress(WebSocketDisconnect, ValueError, KeyError):
            while True:
                await socket.send_json(store().votes_of(found.code, voter))
                vote = as_dict(await socket.receive_json())
                store().vote(found.code, str(vote["stop"]), voter, str(vote["choice"]))
    finally:
        showing.cancel()
        room.present -= Counter([voter])


async def _show(socket: WebSocket, room: Room) -> None:
    sent, spoke = None, monotonic()
    with suppress(WebSocketDisconnect):
        while True:
            if (screen := room.screen) and screen is not sent:
                await socket.send_bytes(screen.message)
                sent, spoke = screen, monotonic()
            elif monotonic() > spoke + _SILENCE_SECONDS:
                await socket.send_text("")
                spoke = monotonic()
            await asyncio.sleep(_BEAT_SECONDS - monotonic() % _BEAT_SECONDS)  # all wake together


def _voter(connection: HTTPConnection) -> str:
    return connection.cookies.get(VOTER_COOKIE, "")[:_VOTER_CHARS]


def _code_form(typed: str) -> Markup:
    box = h(
        "input",
        name="code",
        value=typed,
        required=True,
        autofocus=True,
        autocomplete="off",
        autocapitalize="characters",
        spellcheck="false",
    )
    return h(
        "form",
        h("label", "Type the code that is on the projector.", box),
        h("p.problem", "No class has that code.", role="alert") if typed else None,
        h("button.button.primary", "Join"),
        h("p.caption", "You need no account, and your answers are anonymous."),
    )
