"""Putting HTML on the page through one Streamlit component, which patches it in place."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from core.errors import BusyError, InputError
from explorer.session.action import as_dict
from explorer.session.run import RUNNING, here
from explorer.ui.markup import h, join
from explorer.ui.redrawing import replaceable

_SCRIPT = files("explorer").joinpath("assets/boot.js").read_text(encoding="utf-8")


class NeedsAnswer(InputError):
    """A message that comes with a button."""

    def __init__(self, message: str, button: Markup) -> None:
        super().__init__(message)
        self.button = button


class _Blocks(threading.local):
    """What one run of the script has put on the page. Each run has a thread of its own."""

    mount: Any
    status: DeltaGenerator
    shown: list[Markup]
    sketched = False  # the newest block is an unfinished picture


_blocks = _Blocks()


def begin() -> None:
    _blocks.mount = st.components.v2.component("view", js=_SCRIPT, isolate_styles=False)
    _blocks.shown, _blocks.sketched = [], False


def begin_rehearsal() -> None:
    """Start a run whose blocks go to no browser."""
    _blocks.mount = lambda **_: None
    _blocks.shown = []


def shown() -> list[Markup]:
    """The blocks that this run's page has shown so far."""
    return _blocks.shown


def is_at_rest() -> bool:
    """Whether the page is finished. While a model trains or replies, it asks to be drawn again."""
    return not any("<x-tick" in block for block in shown())


def last_message() -> dict[str, Any]:
    """What the browser sent through the header."""
    return as_dict(st.session_state.get("shell", {}).get("message"))


def shell(header: Markup, **data: Any) -> None:
    """The page's header. It also carries the browser's actions back."""
    data |= {"block": "shell", "html": header}
    _blocks.mount(key="shell", data=data, on_message_change=lambda: None)
    _blocks.status = st.empty()


def notice(what: str | None, done: float | None = None, stop: Markup | None = None) -> None:
    """Say what the visitor is waiting for, with a button to `stop` it. None takes that away."""
    if _blocks.sketched:
        # Painting would disturb work that is being timed, so its bar moves only with the sketch.
        if what is not None and what != RUNNING:
            _blocks.status.html(_notice("div.working.below", what, done, stop))
    elif what is None:
        _blocks.status.empty()
    else:
        _blocks.status.html(_notice("div.working", what, done, stop))


def _notice(tag: str, what: str, done: float | None, stop: Markup | None) -> Markup:
    bar = h("progress", value=None if done is None else f"{done:.3f}", aria_label=what)
    return h(tag, h("span", what), bar, stop, role="status")


def send(key: str, **data: Any) -> None:
    _blocks.mount(key=key, data={"block": key, "seq": here().seq, **data})


def show(*parts: Any) -> None:
    """Add a block to the page. It replaces the block that had its place in the last run."""
    if _blocks.sketched:
        _blocks.sketched = False
        notice(None)
    _blocks.shown.append(html := join(*parts))
    send(f"{here().page}-{len(_blocks.shown)}", html=html)


def sketch(picture: Markup, done: float | None, stop: Markup | None) -> None:
    """Show an unfinished picture, which the next `sketch` or `show` patches in place."""
    with replaceable():
        send(f"{here().page}-{len(_blocks.shown) + 1}", html=picture + h("div.no-verdict-yet"))
    _blocks.sketched = True
    _blocks.status.html(_notice("div.working.below", RUNNING, done, stop))


def message(error: InputError) -> Markup:
    retry = h("x-tick", ms=2000) if isinstance(error, BusyError) else None
    button = error.button if isinstance(error, NeedsAnswer) else None
    return h("div.message", h("p", str(error)), button, retry, role="alert")


def attempt(draw: Callable[[], Markup]) -> Markup:
    """What `draw` makes or, at bad input, the reason. The rest of the picture stands."""
    try:
        return draw()
    except InputError as error:
        return message(error)


@contextmanager
def explained() -> Iterator[None]:
    """End this part of the page at bad input, with the reason in its place."""
    try:
        yield
    except InputError as error:
        show(message(error))
