"""The run of the script that this thread is making. Each click starts a new one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from explorer.session.here import Here
from explorer.session.line import LINE, Turn
from explorer.session.visit import Role, Visit

Notice = Callable[[str | None, float | None], None]
"""Shows what the visitor waits for, and the share that is done. None takes the notice away."""

RUNNING = "Running the model"
PATIENCE_SECONDS = 0.4  # a shorter wait gets no notice
_NOTICE_EVERY_SECONDS = 0.2


class DrawAgain(Exception):
    """Ends a rehearsal's run, which is then made anew."""


class _Run(threading.local):
    here: Here
    notice: Notice
    turn: Turn | None = None


_run = _Run()


def begin(page: Here, notice: Notice) -> None:
    _run.here, _run.notice = page, notice


@contextmanager
def in_turn(visit: Visit) -> Iterator[None]:
    """Wait for the clicks that came before this one. A run that starts again has waited already."""
    _run.turn = LINE.join(visit.id, visit.role is Role.INSTRUCTOR or _run.turn is not None)
    try:
        yield
    finally:
        step_aside()


def step_aside() -> None:
    """Let the next click be answered, as this run is about to wait for something."""
    if _run.turn:
        LINE.leave(_run.turn)


def others_have_clicked(seconds: float) -> bool:
    """Whether another visitor's click is being answered, or was within the last `seconds`."""
    return LINE.has_others(here().visit.id, seconds)


def here() -> Here:
    """The settings and commands of the page that is being drawn."""
    return _run.here


def rehearsing() -> bool:
    """Whether the page is being drawn for no browser, and so outside any Streamlit session."""
    return here().visit.role is Role.REHEARSAL


def draw_again() -> None:
    """End this run, and draw the page anew."""
    if rehearsing():
        raise DrawAgain
    st.rerun()


def is_watched() -> Callable[[], bool]:
    """A function that tells, later and on any thread, whether this visitor is still there."""
    if rehearsing():
        return lambda: True
    server, context = runtime.get_instance(), get_script_run_ctx()
    assert context
    session = context.session_id
    return lambda: bool(server.is_active_session(session))


def stop_if_superseded() -> None:
    """End this run here if a newer click has come in.

    Streamlit looks for one whenever its session is read, and then raises its own exception.
    """
    if not rehearsing():
        st.session_state.get("visit")


@contextmanager
def waiting() -> Iterator[Callable[[str, float | None], None]]:
    """Gives a function to call over and over during a wait, with what it is for and the share done.

    The visitor sees that only if the wait turns out to be long. A newer click ends it.
    """
    due, shown = monotonic() + PATIENCE_SECONDS, False

    def report(what: str, done: float | None) -> None:
        nonlocal due, shown
        stop_if_superseded()
        if monotonic() > due:
            _run.notice(what, done)
            due, shown = monotonic() + _NOTICE_EVERY_SECONDS, True

    try:
        yield report
    finally:
        if shown:
            _run.notice(None, None)
