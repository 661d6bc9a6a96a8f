"""The script that Streamlit runs for every click. It paints the header before torch has loaded."""

from pathlib import Path

import streamlit as st

from explorer.serve import paging, startup
from explorer.site import PAGES
from explorer.ui import component
from explorer.ui.navigation import navigation, title

scripts = paging.scripts()
chosen = st.navigation(list(scripts.values()), position="hidden")
page = PAGES[chosen.url_path]
if st.session_state.get("titled") != page.path:
    name = f"{page.title} · GPT Explorer" if page.path else page.title
    st.set_page_config(name, Path(__file__).parent.with_name("assets") / "icon.svg", "wide")
    st.session_state["titled"] = page.path

component.begin()
if not startup.ready.is_set():
    component.shell(navigation(page) + title(page), modes=[])
    while not startup.wait(0.2):
        component.notice("Starting torch and transformers")
    st.rerun()

from explorer.serve.answer import answer  # noqa: E402 (it needs torch)

answer(page, scripts, chosen)
