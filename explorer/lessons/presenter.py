"""Presenter mode: large type, no chrome, answers hidden until revealed, and a clicker's keys."""

from markupsafe import Markup

from explorer.lessons import lesson
from explorer.session import state
from explorer.site import PAGES, Page
from explorer.ui import controls
from explorer.ui.markup import NOTHING, h


def modes() -> list[str]:
    """The classes that `assets/modes.css` acts on."""
    presenting, stop = state.flag("present"), lesson.current()
    waiting = lesson.answer(stop) is None if stop else presenting and not state.flag("shown")
    on = {
        "presenting": presenting,
        "in-lesson": stop is not None,
        "veil-verdicts": waiting and (stop is None or lesson.is_on_page(stop)),
        "veil-pictures": waiting and stop is not None and stop.veil and lesson.is_on_page(stop),
    }
    return [mode for mode, active in on.items() if active]


def keys() -> Markup:
    if not state.flag("present"):
        return NOTHING
    return h(
        "div.clicker",
        controls.button("Back", "quiet", "PageUp", clicker="back"),
        controls.button("Next", "quiet", "PageDown", clicker="next"),
        controls.button("Reset (R)", "quiet", "r", clicker="reset"),
        controls.button("Leave (Esc)", "quiet", "Escape", present=None),
    )


def obey(page: Page) -> str | None:
    """Act on a clicker's key. Returns a page to go to, if any."""
    key, stop = state.take("clicker"), lesson.current()
    if key not in ("next", "back", "reset"):
        return None
    if stop:
        lesson.click(stop, key)
    elif key == "reset":
        state.open_page(page.path, {}, reset=True)
    elif key == "next" and not state.flag("shown"):
        state.put(shown=1)
    else:
        state.put(shown=None)
        order = list(PAGES)
        at = order.index(page.path) + (1 if key == "next" else -1)
        return order[min(max(at, 0), len(order) - 1)]
    return None
