"""A visitor's settings: strings, as in the address, which are checked each time they are read.

A link and a click arrive the same way, so no limit depends on the browser behaving.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

from core.limits import MAX_TEXT_CHARS
from explorer.site import PAGES

T = TypeVar("T")
N = TypeVar("N", int, float)

MAX_LINK_CHARS = 7_000  # web servers commonly refuse a request line over 8 KB
_MAX_SETTINGS = 60
_ACROSS_PAGES = {"model", "bert", "present", "stop", "answers"}
_NOT_IN_LINKS = {"share", "shown", "do", "more", "walked", "corpus"}
MAX_PASTE_CHARS = 2_000_000
_FILE_SIZED = {"corpus", "config"}
_STEPS = "steps", "more", "walked", "branches"
_OUTDATED_BY = {
    "text": (
        *_STEPS,
        "row",
        "bert_row",
        "at",
        "other",
        "swap",
        "blank",
        "right",
        "updates",
        "shown",
    ),
    "model": _STEPS,
    "second": ("second_at",),
    "blank": ("right",),
    "panel": ("shown",),
}


@dataclass
class Visit:
    id: str = field(default_factory=lambda: token_hex(4))
    page: str | None = None
    seq: int = 0  # the number of the last action taken in
    shared: dict[str, str] = field(default_factory=dict)
    pages: dict[str, dict[str, str]] = field(default_factory=dict)
    fresh: set[str] = field(default_factory=set)  # what the last link or action set
    notes: dict[str, None] = field(default_factory=dict)
    addresses: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=30))

    def store(self, name: str) -> dict[str, str]:
        return self.shared if name in _ACROSS_PAGES else self.pages.setdefault(self.page or "", {})


def visit() -> Visit:
    """Reading the session is also where Streamlit stops a run that a newer click has replaced."""
    if (found := st.session_state.get("visit")) is None:
        found = st.session_state["visit"] = Visit()
    assert isinstance(found, Visit)
    return found


def begin(page: str, action: Any) -> str | None:
    """Take in the address and the browser's last action. Returns a page to go to, if asked."""
    now, address = visit(), st.query_params.to_dict()
    moved, now.page = now.page != page, page
    # The browser may send back an address that this session has already moved on from.
    kept_here = "too_long" in address and now.store("")
    if address and (moved or address not in now.addresses) and not kept_here:
        now.pages[page] = {name: raw for name, raw in now.store("").items() if name == "corpus"}
        _take(dict.fromkeys({"model", "bert", "stop"} - set(address)), outdate=False)
        progress = {"answers": now.shared["answers"]} if "answers" in now.shared else {}
        now.fresh = _take(address | progress, outdate=False)  # going back does not undo answers
        now.addresses.append(address)
        if take("too_long"):
            note("That view was too long to fit in a link, so this is the page's start.")
    # After a restart, the browser repeats its last action, whose result the address already holds.
    if not isinstance(action, dict) or action.get("visit") != now.id:
        return None
    seq, changes = action.get("seq"), action.get("set")
    if not (isinstance(seq, int) and seq > now.seq and isinstance(changes, dict)):
        return None
    now.seq = seq
    now.notes.clear()
    target = action.get("page")
    if isinstance(target, str) and target in PAGES:
        open_page(target, changes, reset=bool(changes))
        return target
    now.fresh = _take(changes, outdate=True)
    return None


def open_page(page: str, settings: Mapping[str, Any], reset: bool) -> None:
    """Set up a page, which the caller then switches to."""
    now = visit()
    here, now.page = now.page, page
    if reset:
        now.store("").clear()
    now.fresh, now.page = _take(settings, outdate=False), here


def _take(changes: Mapping[str, Any], outdate: bool) -> set[str]:
    now = visit()
    named = {k: v for k, v in changes.items() if re.fullmatch("[a-z_]{1,16}", k)}
    for name, value in named.items():  # in the order in which the visitor made them
        if outdate and now.store(name).get(name) != value:
            # Token ids mean nothing to another model, on whichever page they are.
            for settings in now.pages.values() if name == "model" else [now.store("")]:
                for outdated in _OUTDATED_BY.get(name, ()):
                    settings.pop(outdated, None)
        put(**{name: value})
    return set(named)


def put(**values: Any) -> None:
    """Change settings. None restores the default."""
    now = visit()
    for name, value in values.items():
        store = now.store(name)
        if value is None:
            store.pop(name, None)
        elif name in store or len(store) < _MAX_SETTINGS:
            limit = MAX_PASTE_CHARS if name in _FILE_SIZED else MAX_TEXT_CHARS
            store[name] = str(value)[: limit + 1]  # one over, so that its reader refuses it


def note(message: str) -> None:
    """Tell the visitor something, until their next action."""
    visit().notes[message] = None


def take(name: str) -> str | None:
    """A one-off request, which is forgotten once read."""
    return visit().store(name).pop(name, None)


def text(name: str, default: str = "") -> str:
    return parsed(name, default, str)


def parsed(name: str, default: T, parse: Callable[[str], T], expected: str = "readable") -> T:
    """A setting through `parse`. If that raises ValueError, the default is used instead."""
    now = visit()
    store = now.store(name)
    if name not in store:
        return default
    try:
        value = parse(store[name])
    except ValueError:
        if name in now.fresh:  # else a change of text or model has outdated it
            note(f"The setting “{name}” must be {expected}, so it is back at its default.")
        value = default
    if value == default:
        del store[name]
    return value


def number(name: str, default: N, low: N, high: N) -> N:
    kind: Callable[[str], N] = type(default)

    def parse(raw: str) -> N:
        if not (low <= (value := kind(raw)) <= high and math.isfinite(value)):
            raise ValueError(raw)
        return value

    whole = "whole " if kind is int else ""
    return parsed(name, default, parse, f"a {whole}number from {low:,} to {high:,}")


def choice(name: str, options: Collection[str], default: str | None = None) -> str:
    """One of the options; by default the first."""
    listed = list(options)
    start = listed[0] if default is None else default
    return parsed(name, start, lambda raw: listed[listed.index(raw)], "one of those on offer")


def flag(name: str) -> bool:
    return choice(name, ("0", "1")) == "1"


def settings() -> dict[str, str]:
    now = visit()
    return {k: v for k, v in (now.store("") | now.shared).items() if k not in _NOT_IN_LINKS}


def query(values: Mapping[str, Any]) -> str:
    return "?" + urlencode(values, safe="/", errors="replace") if values else ""


def fits_in_link() -> bool:
    return len(query(settings())) <= MAX_LINK_CHARS


def write_address() -> None:
    now = visit()
    address = settings() if fits_in_link() else now.shared | {"too_long": "1"}
    if address not in now.addresses:
        now.addresses.append(address)
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)
