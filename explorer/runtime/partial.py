"""A job's newest partial result, and when those who wait for the job draw it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic, sleep
from typing import Any

EVERY_SECONDS = 0.2  # one visitor's picture is redrawn no more often
DRAWINGS_A_SECOND = 20  # by all visitors together
REST_SECONDS = 0.1  # enough to draw a picture, and for a browser on this machine to paint it


@dataclass(eq=False)
class Watch:
    """One visitor's wait. `draw` takes a partial result, and the share of the work that is done."""

    draw: Callable[[Any, float | None], None]
    since: float  # the last drawing
    drawn: Any = None  # what it drew


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)
_watches: set[Watch] = set()


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    """Draw while this thread waits for any job inside the block."""
    token = _watch.set(watch)
    _watches.add(watch)
    try:
        yield
    finally:
        _watches.remove(watch)
        _watch.reset(token)


def _interval() -> float:
    return max(EVERY_SECONDS, len(_watches) / DRAWINGS_A_SECOND)


class Partial:
    """Passes one job's partial results from the worker to the visitors."""

    def __init__(self) -> None:
        self.newest: Any = None
        self._watched, self._due = False, 0.0

    def receive(self, result: Any, timed: bool) -> None:
        """Take a result on the worker's thread. Timed work stands still while it is drawn."""
        if not (timed and self._watched):
            self.newest = result
        elif monotonic() >= self._due:
            self.newest = result
            sleep(REST_SECONDS)
            self._due = monotonic() + 2 * _interval()  # by then, each watcher is ready to draw

    def wait(self, done: threading.Event, seconds: float, progress: float | None = None) -> bool:
        """`done.wait(seconds)`. A thread that is `watching` draws first, and looks again sooner."""
        if (watch := _watch.get()) is None:
            return done.wait(seconds)
        self._watched, newest = True, self.newest
        if newest is not watch.drawn and monotonic() >= watch.since + _interval():
            watch.draw(newest, progress)
            watch.since, watch.drawn = monotonic(), newest
        return done.wait(min(seconds, _interval() / 10))
