"""What the browser sends: numbered actions, each of which is taken in once, and in order.

The browser also keeps a copy of every page's settings, and brings it back after a reload or a
restart. `assets/outbox.js` and `assets/copy.js` are the other side.
"""

from collections.abc import Iterator
from typing import Any

from explorer.lessons import lesson, presenter
from explorer.session import state
from explorer.site import PAGES, Page

_MOST_AT_ONCE = 500


def obey(page: Page, message: dict[str, Any]) -> Iterator[str | None]:
    """Carry out what the address and the new actions ask. Yields any page that they lead to."""
    now, listed = state.visit(), message.get("actions")
    # After a restart, the browser repeats its last message, whose result the address already holds.
    if message.get("visit") == now.id and isinstance(listed, list):
        for action in map(_mapping, listed[-_MOST_AT_ONCE:]):
            if isinstance(seq := action.get("seq"), int) and seq > now.seq:
                if not now.pending and "copy" not in action:
                    now.notes.clear()
                    now.fresh = set()
                now.seq = seq
                now.pending.append(action)

    while True:
        yield presenter.obey(page)
        yield lesson.obey()
        if not now.pending:
            break
        yield _apply(now.pending.popleft())

    if limit := state.number("refused", 0, 0, state.MAX_PASTE_CHARS):
        state.take("refused")
        state.note(f"That text is far too long, at over {limit:,} characters, so it was left out.")


def _apply(action: dict[str, Any]) -> str | None:
    now, changes = state.visit(), _mapping(action.get("set"))
    if "copy" in action:
        _restore(_mapping(action["copy"]))
    elif (target := str(action.get("to"))) in PAGES:
        state.open_page(target, changes, reset=bool(changes))
        return target
    elif (origin := str(action.get("on"))) in PAGES:
        now.change(origin, changes, outdate=True)
        now.fresh |= set(changes)
    return None


def _restore(copy: dict[str, Any]) -> None:
    """Fill in from the tab's copy whatever the address did not give."""
    now = state.visit()
    for page in PAGES.keys() & copy.keys():
        if not now.pages.get(page) or (page == now.page and now.incomplete):
            now.change(page, _mapping(copy[page]))
    if now.incomplete and not copy.get(now.page or ""):
        state.note("Some of that view's text was too long to fit in a link, so it is not here.")
    now.incomplete = False


def to_copy(message: dict[str, Any]) -> dict[str, Any]:
    """The pages whose settings differ from the tab's copy, each with a mark to tell that by."""
    held, changed = _mapping(message.get("marks")), {}
    for page, settings in list(state.visit().pages.items()):
        lasting = state.lasting(settings)
        if (mark := str(hash(tuple(lasting.items())))) != held.get(page):
            changed[page] = {"mark": mark, "settings": lasting}
    return changed


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
