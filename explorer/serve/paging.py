"""Our pages, as Streamlit's navigation takes them."""

from copy import copy
from functools import cache

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from explorer.site import PAGES


def scripts() -> dict[str, StreamlitPage]:
    """Each page's script, by its path. A run needs its own, as running one changes it."""
    return {path: copy(script) for path, script in _found_on_disk().items()}


@cache
def _found_on_disk() -> dict[str, StreamlitPage]:
    return {
        path: st.Page(page.script, title=page.title, url_path=path or None, default=not path)
        for path, page in PAGES.items()
    }
