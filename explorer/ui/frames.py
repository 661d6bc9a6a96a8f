"""Frames: what likely actions would show, sent ahead so that the browser can paint it at once."""

import threading
from collections.abc import Callable, Iterable
from time import sleep

from markupsafe import Markup

from explorer.runtime.worker import WORKER
from explorer.session.action import Action
from explorer.session.run import stop_if_superseded
from explorer.ui import component

Frames = Iterable[tuple[Action, Markup]]
"""For each action, the elements that it would change. Each has the id of the one it replaces."""

_PAINT_SECONDS = 0.04  # the browser is often on this machine, and its painting comes first


class _Offered(threading.local):
    make: Callable[[], Frames] | None = None


_offered = _Offered()


def offer(make: Callable[[], Frames] | None) -> None:
    """Have these frames made once the page has been sent, for as long as the worker is idle."""
    _offered.make = make


def send() -> None:
    made = []
    if _offered.make and not WORKER.backlog:
        sleep(_PAINT_SECONDS)
        stop_if_superseded()
        for action, html in _offered.make():
            stop_if_superseded()
            if WORKER.backlog:
                break
            made.append([action.as_json(), html])
    component.send("frames", frames=made)
