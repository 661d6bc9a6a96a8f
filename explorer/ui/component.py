"""Putting HTML on the page through one Streamlit component, which patches it in place."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from time import monotonic, sleep
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from core.errors import BusyError, InputError
from explorer.session import state
from explorer.ui import controls
from explorer.ui.markup import h, join

Frames = Iterable[tuple[Mapping[str, Any], Markup]]
_SCRIPT = files("explorer").joinpath("assets/boot.js").read_text(encoding="utf-8")


class NeedsAnswer(InputError):
    """A message that comes with a button."""

    def __init__(self, message: str, button: Markup) -> None:
        super().__init__(message)
        self.button = button


@dataclass
class _Run(threading.local):
    """What one run of the script has set up. Each run has a thread of its own."""

    mount: Any = None
    status: DeltaGenerator | None = None
    working: bool = False
    shown: int = 0
    frames: list[Callable[[], Frames]] = field(default_factory=list)


_run = _Run()


def begin() -> None:
    _run.mount = st.components.v2.component("view", js=_SCRIPT, isolate_styles=False)
    _run.frames, _run.shown, _run.working, _run.status = [], 0, False, None


def shell(header: Markup, modes: list[str]) -> None:
    """The page's header. It also carries the browser's actions back."""
    now = state.visit()
    data = {
        "html": header,
        "seq": now.seq,
        "visit": now.id,
        "page": now.page,
        "incomplete": now.incomplete,
        "modes": modes,
        "scene": f"{now.page} {now.shared.get('stop')}",  # a new one starts at the top
    }
    _run.mount(key="shell", data=data, on_message_change=lambda: None)
    _run.status = st.empty()


def last_message() -> dict[str, Any]:
    message = st.session_state.get("shell", {}).get("message")
    return message if isinstance(message, dict) else {}


def show(*parts: Any, key: str | None = None) -> None:
    """Add a block to the page. It replaces the block that had its place in the last run."""
    now = state.visit()
    if key is None:
        key, _run.shown = f"{now.page}-{_run.shown}", _run.shown + 1
    _run.mount(key=key, data={"html": join(*parts), "seq": now.seq})


def end(copy: Mapping[str, Any]) -> None:
    """The page's last block: its notes, and the settings for the browser to keep a copy of."""
    now = state.visit()
    notes = h("div.notes", (h("p", note) for note in now.notes), role="alert")
    _run.mount(key="notes", data={"html": notes, "seq": now.seq, "copy": copy})


def offer(frames: Callable[[], Frames]) -> None:
    """Offer what likely actions would show, so that the browser can paint them without asking.

    Each frame is (the settings changed, elements with ids). They are made after the page is sent.
    """
    _run.frames.append(frames)


def send_frames() -> None:
    if _run.frames:
        sleep(0.04)  # the browser is often on this machine, and its painting comes first
        state.visit()  # a newer click ends the run here
    made = {
        "&".join(f"{name}={value}" for name, value in sorted(sets.items())): html
        for frames in _run.frames
        for sets, html in frames()
    }
    _run.mount(key="frames", data={"frames": made, "seq": state.visit().seq})


def working(what: str, done: float | None = None) -> None:
    """Say what the visitor is waiting for."""
    if _run.status:
        stop = state.text("panel") and controls.button("Stop", panel=None)
        bar = h("progress", value=None if done is None else f"{done:.3f}", aria_label=what)
        _run.status.html(h("div.working", h("span", what), bar, stop or None, role="status"))
        _run.working = True


def done_working() -> None:
    if _run.status and _run.working:
        _run.status.empty()
        _run.working = False


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], None]]:
    """Progress through many small jobs. It shows only if they turn out to take a while."""
    due = monotonic() + 0.4

    def report(done: float) -> None:
        nonlocal due
        if monotonic() > due:
            working(what, done)
            due = monotonic() + 0.2

    yield report
    done_working()


def message(error: InputError) -> Markup:
    retry = h("x-tick", ms=2000, seq=state.visit().seq) if isinstance(error, BusyError) else None
    return h("div.message", h("p", str(error)), getattr(error, "button", None), retry, role="alert")


@contextmanager
def explained() -> Iterator[None]:
    """End this part of the page at bad input, with the reason in its place."""
    try:
        yield
    except InputError as error:
        done_working()
        show(message(error))
