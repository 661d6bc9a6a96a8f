"""Frames: what likely actions would show, sent ahead so that the browser can paint it at once."""

import threading
from collections.abc import Callable, Iterable
from time import sleep
from typing import Any

from markupsafe import Markup

from explorer.runtime.worker import WORKER
from explorer.session import run
from explorer.session.action import Action
from explorer.ui import component

Frames = Iterable[tuple[Action, Markup]]
"""For each action, the elements that it would change. Each has the id of the one it replaces."""
Sent = list[list[Any]]
"""Frames as the browser gets them."""

_PAINT_SECONDS = 0.04  # the browser is often on this machine, and its painting comes first


class _Offered(threading.local):
    make: Callable[[], Iterable[list[Any]]] | None = None


_offered = _Offered()
_making: set[str] = set()  # the visits whose frames are being made


def offer(make: Callable[[], Frames] | None) -> None:
    """Have these frames made once the page has been sent, unless the server has other work."""
    _offered.make = make and (lambda: ([action.as_json(), html] for action, html in make()))


def offer_again(sent: Sent) -> None:
    _offered.make = (lambda: sent) if sent else None


def is_crowded(seconds: float) -> bool:
    """Whether others are waiting for the server, or have clicked within the last `seconds`."""
    return WORKER.is_busy or run.others_have_clicked(seconds)


def send() -> Sent | None:
    """Send the page's frames. Returns them, or None if other work cut them short."""
    made: Sent = []
    is_whole = _offered.make is None or _fill(made, _offered.make)
    component.send("frames", frames=made)
    return made if is_whole else None


def _fill(made: Sent, make: Callable[[], Iterable[list[Any]]]) -> bool:
    if is_crowded(0):
        return False
    run.step_aside()
    sleep(_PAINT_SECONDS)
    visit, coming = run.here().visit.id, iter(make())
    if _making - {visit}:
        return False
    _making.add(visit)
    try:
        while True:
            run.stop_if_superseded()
            if is_crowded(_PAINT_SECONDS):
                return False
            if (frame := next(coming, None)) is None:
                return True
            made.append(frame)
    finally:
        _making.discard(visit)
