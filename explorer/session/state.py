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

import streamlit as st

from core.limits import MAX_TEXT_CHARS

T = TypeVar("T")
N = TypeVar("N", int, float)

MAX_PASTE_CHARS = 2_000_000
_MAX_SETTINGS = 60
_NAME = re.compile("[a-z_]{1,16}")
_FILE_SIZED = {"corpus", "config"}
_ORDERS = {"lesson", "answer", "clicker", "refused"}  # carried out at once, on whichever page
_ACROSS_PAGES = {"model", "bert", "present", "stop", "answers", *_ORDERS}
_PASSING = {"share", "shown", "do", "more", "walked", *_ORDERS}
_STEPS = "steps", "more", "walked", "branches"
_PLACES = "row", "bert_row", "at", "other", "swap", "blank"
# What no longer makes sense once the visitor changes a setting.
_OUTDATED_BY = {
    "text": (*_STEPS, *_PLACES, "right", "updates", "shown"),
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
    pending: deque[dict[str, Any]] = field(default_factory=deque)  # those not yet carried out
    shared: dict[str, str] = field(default_factory=dict)
    pages: dict[str, dict[str, str]] = field(default_factory=dict)
    fresh: set[str] = field(default_factory=set)  # what the last link or action set
    notes: dict[str, None] = field(default_factory=dict)
    incomplete: bool = False  # the address needs the tab's copy, which has not come yet

    @property
    def here(self) -> dict[str, str]:
        """The settings of the current page."""
        return self.pages.setdefault(self.page or "", {})

    def store(self, name: str) -> dict[str, str]:
        return self.shared if name in _ACROSS_PAGES else self.here

    def change(self, page: str, changes: Mapping[str, Any], outdate: bool = False) -> None:
        """Change settings, in order. None restores the default.

        A visitor's change can `outdate` others on its page; a link gives a view that is whole.
        """
        own = self.pages.setdefault(page, {})
        for name, value in changes.items():
            store = self.shared if name in _ACROSS_PAGES else own
            if store.get(name) != value:
                # Token ids mean nothing to another model, on whichever page they are.
                others = [s for s in self.pages.values() if s is not own and name == "model"]
                for settings in [own, *others] if outdate else others:
                    for outdated in _OUTDATED_BY.get(name, ()):
                        settings.pop(outdated, None)
            if value is None:
                store.pop(name, None)
            elif name in store or (len(store) < _MAX_SETTINGS and _NAME.fullmatch(name)):
                store[name] = str(value)[: limit(name) + 1]  # one over, so that it is refused


def visit() -> Visit:
    """Reading the session is also where Streamlit stops a run that a newer click has replaced."""
    if (found := st.session_state.get("visit")) is None:
        found = st.session_state["visit"] = Visit()
    assert isinstance(found, Visit)
    return found


def limit(name: str) -> int:
    """The most characters that a setting may have."""
    return MAX_PASTE_CHARS if name in _FILE_SIZED else MAX_TEXT_CHARS


def lasting(settings: Mapping[str, str]) -> dict[str, str]:
    return {name: raw for name, raw in settings.items() if name not in _PASSING}


def open_page(page: str, settings: Mapping[str, Any], reset: bool) -> None:
    """Set up a page, which the caller then switches to."""
    now = visit()
    if reset:
        now.pages[page] = {}
    now.change(page, settings)
    now.fresh = set(settings)


def put(**values: Any) -> None:
    """Change settings of the current page. None restores the default."""
    now = visit()
    now.change(now.page or "", values)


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
