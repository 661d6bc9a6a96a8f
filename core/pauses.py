"""Points at which long work lets its caller step in: to show progress, serve others, or stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def pause(done: float | None = None) -> None:
    """Hand control to the listener, if there is one. It may raise, to abandon the work.

    `done` is the share of the work that is finished, from 0 to 1, if that is known.
    """
    if listener := _listener.get():
        listener(done)


def paced(items: Sequence[T]) -> Iterator[T]:
    """Yield the `items`, with a pause before each that reports the share done."""
    for index, item in enumerate(items):
        pause(index / len(items))
        yield item


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Give the pauses inside this block to `listener`. With None, nothing interrupts the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
