"""The address holds a page's settings, so that a link or a reload gives the same view."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from explorer import state

MAX_LINK_CHARS = 7_000  # web servers commonly refuse a request line over 8 KB
PARTIAL = "too_long"  # marks an address that leaves something to the tab's own copy
_PRIVATE = "corpus"


def query(values: Mapping[str, Any]) -> str:
    return "?" + urlencode(values, safe="/", errors="replace") if values else ""


def settings() -> dict[str, str]:
    """What a link to this view holds."""
    now = state.visit()
    return {k: v for k, v in state.lasting(now.here | now.shared).items() if k != _PRIVATE}


def fits() -> bool:
    return len(query(settings())) <= MAX_LINK_CHARS


def read(page: str) -> None:
    """Take in the address, unless this visit wrote it and has since moved on."""
    now, address = state.visit(), st.query_params.to_dict()
    first, moved, now.page = now.page is None, now.page != page, page
    if not address or (address in now.addresses and not moved):
        return
    now.addresses.append(address.copy())
    if address.pop(PARTIAL, None):
        now.incomplete = now.incomplete or first
        if now.here:  # this visit has all of it
            return

    now.pages[page] = {name: raw for name, raw in now.here.items() if name == _PRIVATE}
    defaults = dict.fromkeys(("model", "bert", "stop"))
    progress = {"answers": now.shared["answers"]} if "answers" in now.shared else {}
    now.change(page, defaults | address | progress)  # going back does not undo answers
    now.fresh = set(address)


def write() -> None:
    now = state.visit()
    address = settings() if fits() else state.lasting(now.shared)
    if not fits() or _PRIVATE in now.here:
        address[PARTIAL] = "1"
    if address not in now.addresses:
        now.addresses.append(address)
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)
