"""The script that Streamlit runs for every click: take the action in, then draw the page."""

import logging
from pathlib import Path

import streamlit as st

from core.errors import InputError
from explorer import lesson, picker, presenter, startup, state, ui
from explorer.header import header
from explorer.markup import h
from explorer.site import PAGES

scripts = {
    path: st.Page(page.script, title=page.title, url_path=path or None, default=not path)
    for path, page in PAGES.items()
}
script = st.navigation(list(scripts.values()), position="hidden")
page = PAGES[script.url_path]
if state.visit().page != page.path:
    name = f"{page.title} · GPT Explorer" if page.path else page.title
    st.set_page_config(name, Path(__file__).with_name("assets") / "icon.svg", "wide")

ui.begin()
for target in state.begin(page.path, ui.last_action()), presenter.obey(page), lesson.obey():
    if target is not None and target != page.path:
        st.switch_page(scripts[target])
picker.sort_out(page)
stop = lesson.current()
ui.shell(header(page, stop is not None) + presenter.keys(), presenter.modes())

if not startup.ready.is_set():
    while not startup.wait(0.2):
        ui.working("Starting torch and transformers")
    st.rerun()  # now the picker can say which models need a download

try:
    ui.show(lesson.card(stop) if stop else None, key="lesson")
    with ui.explained():
        script.run()
    state.write_address()
    ui.show(
        h("div.notes", (h("p", note) for note in state.visit().notes), role="alert"), key="notes"
    )
    ui.send_frames()
except InputError as error:
    ui.show(ui.message(error), key="failure")
except Exception:
    logging.getLogger("explorer").exception("The page /%s failed", page.path)
    sorry = InputError("Something went wrong here. Change the input, or reload the page.")
    ui.show(ui.message(sorry), key="crash")
