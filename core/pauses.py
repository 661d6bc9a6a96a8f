"""Points at which long work lets its caller step in: to show progress, serve others, or stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Listener = Callable[[float | None], None]
Watcher = Callable[[Any, bool], None]
"""Takes a partial result, and whether the work times itself."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def pause(done: float | None = None) -> None:
    """Hand control to the listener, if there is one. It may raise, to abandon the work.

    `done` is the share of the work that is finished, from 0 to 1, if that is known.
    """
    if listener := _listener.get():
        listener(done)


def report(so_far: Callable[[], Any], timed: bool = False) -> None:
    """Give the watcher, if there is one, the partial result that `so_far` makes.

    It has the type of the whole result, and shares nothing that the work goes on to change. A
    number that is still to come is NaN, and a text that is being written is only shorter.
    `timed` work measures its own speed between reports, so drawing must not overlap with it.
    """
    if watcher := _watcher.get():
        watcher(so_far(), timed)


def paced(
    items: Sequence[T], so_far: Callable[[], Any] | None = None, timed: bool = False
) -> Iterator[T]:
    """Yield the `items`. Before each, pause with the share done, and report the result `so_far`."""
    for index, item in enumerate(items):
        pause(index / len(items))
        if so_far:
            report(so_far, timed)
        yield item


@contextmanager
def listening(listener: Listener | None, watcher: Watcher | None = None) -> Iterator[None]:
    """Give the pauses inside this block to `listener`, and the partial results to `watcher`.

    With None, nothing interrupts the block.
    """
    listening, watching = _listener.set(listener), _watcher.set(watcher)
    try:
        yield
    finally:
        _listener.reset(listening)
        _watcher.reset(watching)
