"""The address holds a page's settings, so that a link or a reload gives the same view."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from explorer.session import state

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
    """Take in the address that a visit starts from.

    After that, the visit knows better: in Streamlit's history, an address may be another page's.
    """
    now, address = state.visit(), st.query_params.to_dict()
    if now.page is None:
        now.incomplete = address.pop(PARTIAL, None) is not None
        now.change(page, address)
        now.fresh = set(address)
    now.page = page


def write() -> None:
    now, whole = state.visit(), fits()
    address = settings() if whole else state.lasting(now.shared)
    if not whole or _PRIVATE in now.here:
        address[PARTIAL] = "1"
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)
