"""Answering one click: take its actions in, draw the page, and write the address."""

import logging
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.errors import InputError
from explorer.lessons import presenting, progress
from explorer.lessons import settings as lesson_settings
from explorer.lessons.card import card
from explorer.options import OPTIONS
from explorer.session import links, messages, run
from explorer.session.declared import Declared
from explorer.session.here import Here
from explorer.session.visit import Visit
from explorer.site import PAGES, Page
from explorer.ui import component, controls, frames, header, reference
from explorer.ui import settings as shared_settings
from explorer.ui.markup import NOTHING, h

DECLARED = {
    path: Declared.of(
        import_module(f"explorer.views.{page.folder}.settings"), shared_settings, lesson_settings
    )
    for path, page in PAGES.items()
}


def answer(page: Page, scripts: Mapping[str, StreamlitPage], chosen: StreamlitPage) -> None:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(DECLARED)
    visit, message = st.session_state["visit"], component.last_message()
    address = st.query_params.to_dict()
    with visit.lock:
        target = _take_in(visit, page.path, address, message)
        here, waiting = Here(visit, page.path), list(visit.requests)
    if target != page.path:
        st.switch_page(scripts[target])

    run.begin(here, lambda what, done: component.notice(what, done, header.stop_button()))
    _show_header(here, page)
    if visit.incomplete:
        st.stop()  # the browser answers the header with its copy of the settings
    _draw(here, chosen)
    for request in waiting:
        if request.page == page.path and header.open_tab() != "why":  # that tab runs no script
            here.complete(request)  # if the page could not get to it, a message has said why

    if (wanted := links.address(visit, page.path)) != address:
        st.query_params.from_dict(wanted)
    notes = h("div.notes", (h("p", note) for note in here.other_notes()), role="alert")
    component.send("notes", html=notes, copy=messages.to_copy(visit, message))
    frames.send()


def _take_in(visit: Visit, page: str, address: dict[str, str], message: dict[str, Any]) -> str:
    """Apply all that is new, in order, and return the page that it leads to."""
    if visit.page is None:  # later on, an address in Streamlit's history may be another page's
        links.start(visit, page, address)
        if shared_settings.names_a_bert(address) and "bert" not in PAGES[page].models:
            visit.note("This page needs a model that predicts next tokens, and a BERT does not.")
    visit.page = page
    visit.visited.add(page)
    messages.receive(visit, message)
    while True:
        here = Here(visit, page)
        if here.requests(lesson_settings.CLICKER):
            target = presenting.obey(here)
        elif here.requests(shared_settings.LESSON, lesson_settings.ANSWER):
            target = progress.obey(here)
        elif visit.inbox:
            target = messages.apply_next(visit)
        else:
            return page
        if target is not None and target != page:
            return target


def _show_header(here: Here, page: Page) -> None:
    stop = here[lesson_settings.STOP]
    invitation = None if stop else controls.button("Lesson", shared_settings.LESSON(), "quiet")
    component.shell(
        header.header(page, invitation) + presenting.keys(here),
        seq=here.seq,
        visit=here.visit.id,
        page=page.path,
        incomplete=here.visit.incomplete,
        modes=presenting.modes(here),
        scene=f"{page.path} {stop}",  # a new one starts at the top
    )


def _draw(here: Here, script: StreamlitPage) -> None:
    frames.offer(None)
    try:
        stop = progress.current(here)
        given = here[lesson_settings.ANSWERS].get(stop.id) if stop else None
        component.send("lesson", html=card(stop, given, here.page) if stop else NOTHING)
        if header.open_tab() == "why":  # it needs no text and no model, so no script either
            why = import_module(f"explorer.views.{PAGES[here.page].folder}.why")
            reference.why(why.WHY, why.FORMULA)
        else:
            with component.explained():
                script.run()
    except Exception:
        if OPTIONS.dev:
            raise
        logging.getLogger("explorer").exception("The page /%s failed", here.page)
        sorry = InputError("Something went wrong here. Change the input, or reload the page.")
        component.show(component.message(sorry))
