"""The script that Streamlit runs for every click: take the action in, then draw the page."""

import logging
from pathlib import Path

import streamlit as st

from core.errors import InputError
from explorer.lessons import lesson, presenter
from explorer.serve import startup
from explorer.session import actions, links, state
from explorer.site import PAGES
from explorer.ui import component as ui
from explorer.ui import picker
from explorer.ui.header import header

scripts = {
    path: st.Page(page.script, title=page.title, url_path=path or None, default=not path)
    for path, page in PAGES.items()
}
script = st.navigation(list(scripts.values()), position="hidden")
page = PAGES[script.url_path]
if state.visit().page != page.path:
    name = f"{page.title} · GPT Explorer" if page.path else page.title
    st.set_page_config(name, Path(__file__).parent.with_name("assets") / "icon.svg", "wide")

ui.begin()
message = ui.last_message()
links.read(page.path)
for target in actions.obey(page, message):
    if target is not None and target != page.path:
        st.switch_page(scripts[target])

picker.sort_out(page)
stop = lesson.current()
ui.shell(header(page, stop is not None) + presenter.keys(), presenter.modes())
if state.visit().incomplete:
    st.stop()  # the browser answers the header with its copy of the settings

if not startup.ready.is_set():
    while not startup.wait(0.2):
        ui.working("Starting torch and transformers")
    st.rerun()  # now the picker can say which models need a download

try:
    ui.show(lesson.card(stop) if stop else None, key="lesson")
    with ui.explained():
        script.run()
    links.write()
    ui.end(actions.to_copy(message))
    ui.send_frames()
except InputError as error:
    ui.show(ui.message(error), key="failure")
except Exception:
    logging.getLogger("explorer").exception("The page /%s failed", page.path)
    sorry = InputError("Something went wrong here. Change the input, or reload the page.")
    ui.show(ui.message(sorry), key="crash")
