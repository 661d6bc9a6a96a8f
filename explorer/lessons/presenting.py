"""Presenter mode: large type, no chrome, answers hidden until revealed, and a clicker's keys."""

from markupsafe import Markup

from explorer.lessons import progress
from explorer.lessons.settings import ANSWERS, CLICKER, SHOWN
from explorer.lessons.stops import Stop
from explorer.session.here import Here
from explorer.site import PAGES
from explorer.ui.controls import button
from explorer.ui.markup import NOTHING, h
from explorer.ui.settings import PRESENTING, REVEALED


def modes(here: Here) -> list[str]:
    """The classes that `assets/modes.css` acts on."""
    stop = progress.current(here)
    if stop:
        veiled = stop.id not in here[ANSWERS] and here.page == stop.page
    else:
        veiled = here[PRESENTING] and not here[REVEALED]
    on = {
        "presenting": here[PRESENTING],
        "in-lesson": stop is not None,
        "veil-verdicts": veiled,
        "veil-pictures": veiled and stop is not None and stop.veil,
    }
    return [mode for mode, active in on.items() if active]


def keys(here: Here) -> Markup:
    if not here[PRESENTING]:
        return NOTHING
    return h(
        "div.clicker",
        button("Back", CLICKER("back"), "quiet", key="PageUp"),
        button("Next", CLICKER("next"), "quiet", key="PageDown"),
        button("Reset (R)", CLICKER("reset"), "quiet", key="r"),
        button("Leave (Esc)", PRESENTING.reset(), "quiet", key="Escape"),
        h("span", action=REVEALED.to(True), id="reveal"),  # a click on a hidden verdict presses it
    )


def obey(here: Here) -> str | None:
    """Act on a clicker's keys. Returns the page that they lead to, if any."""
    page = None
    for request in here.requests(CLICKER):
        here.complete(request)
        stop = progress.current(here)
        page = (
            _in_lesson(here, stop, request.argument) if stop else _by_page(here, request.argument)
        )
    return page


def _in_lesson(here: Here, stop: Stop, key: str) -> str | None:
    """Next reveals, then moves on. Reset starts the stop afresh."""
    if key == "reset":
        return progress.answer(here, stop, None)
    if key == "next" and stop.id not in here[ANSWERS]:
        return progress.answer(here, stop, SHOWN)
    neighbour = stop.neighbour(1 if key == "next" else -1)
    return progress.enter(here, neighbour) if neighbour else None


def _by_page(here: Here, key: str) -> str | None:
    if key == "reset":
        here.visit.open(here.page, {})
        return None
    if key == "next" and not here[REVEALED]:
        here.put(REVEALED.to(True))
        return None
    here.put(REVEALED.reset())
    order = list(PAGES)
    at = order.index(here.page) + (1 if key == "next" else -1)
    return order[at] if 0 <= at < len(order) else None
