"""Presenter mode: large type, no chrome, answers hidden until revealed, and a clicker's keys."""

from markupsafe import Markup

from explorer.lessons import moving, sharing
from explorer.lessons.catalog import lesson_of
from explorer.lessons.lesson import Stop
from explorer.lessons.reading import SHOWN
from explorer.lessons.saved import progress_of
from explorer.lessons.settings import ATTENDING, CLICKER, INVITING, STOP
from explorer.session.here import Here
from explorer.site import PAGES
from explorer.ui.controls import button
from explorer.ui.markup import NOTHING, h
from explorer.ui.settings import PRESENTING, REVEALED


def modes(here: Here) -> list[str]:
    """The classes that `assets/modes.css` acts on."""
    stop = here[STOP]
    if stop:
        veiled = progress_of(here.visit).is_open(stop) and here.page == stop.page
    else:
        veiled = here[PRESENTING] and not here[REVEALED]
    on = {
        "presenting": here[PRESENTING],
        "in-lesson": stop is not None,
        "in-recap": stop is not None and stop.is_recap and here.page == stop.page,
        "wandering": here[ATTENDING],
        "veil-verdicts": veiled,
        "veil-pictures": veiled and stop is not None and moving.shows_the_answer(here, stop),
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
        button("Share (S)", sharing.toggle(here), "quiet", key="s"),
        button("Leave (Esc)", PRESENTING.reset(), "quiet", key="Escape"),
        h("span", action=REVEALED.to(True), id="reveal"),  # a click on a hidden verdict presses it
    )


def obey(here: Here) -> str | None:
    """Act on a clicker's keys. Returns the page that they lead to, if any."""
    page = None
    for request in here.requests(CLICKER):
        here.complete(request)
        if here[INVITING]:
            here.put(INVITING.reset())
        elif stop := here[STOP]:
            page = _in_lesson(here, stop, request.argument)
        else:
            page = _by_page(here, request.argument)
    return page


def _in_lesson(here: Here, stop: Stop, key: str) -> str | None:
    """Next reveals, then moves on. Reset starts the stop afresh."""
    progress = progress_of(here.visit)
    if key == "reset":
        progress.forget(stop)
        return moving.enter(here, stop)
    if key == "next" and progress.is_open(stop):
        return moving.answer(here, stop, SHOWN)
    neighbour = lesson_of(stop).neighbour(stop, 1 if key == "next" else -1)
    return moving.enter(here, neighbour) if neighbour else None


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
