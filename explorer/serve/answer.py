"""Answering one click: take its actions in, draw the page, and write the address."""

import logging
from collections.abc import Mapping
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.navigation.page import StreamlitPage

from core.errors import InputError
from explorer.lessons import card, guide, moving, pages, presenting, recap, sharing
from explorer.lessons.lesson import Stop
from explorer.lessons.pages import DECLARED
from explorer.lessons.saved import own_progress, progress_of
from explorer.lessons.settings import CLICKER, STOP
from explorer.live import leading
from explorer.live.store import store
from explorer.options import OPTIONS
from explorer.serve.drawings import View, header_of
from explorer.session import links, messages, run
from explorer.session.here import Here
from explorer.session.visit import Visit
from explorer.site import PAGES, Page
from explorer.ui import component, controls, frames, header
from explorer.ui import settings as shared_settings
from explorer.ui.markup import NOTHING, h, join
from explorer.ui.redrawing import as_the_page


def answer(page: Page, scripts: Mapping[str, StreamlitPage], chosen: StreamlitPage) -> None:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(DECLARED)
    visit = st.session_state["visit"]
    with run.in_turn(visit):
        target = _answer(visit, page, chosen)
    if target != page.path:
        st.switch_page(scripts[target])


def _answer(visit: Visit, page: Page, chosen: StreamlitPage) -> str:
    """Returns the page that the click leads to. It draws that only if it is this one."""
    message, address = component.last_message(), st.query_params.to_dict()
    with visit.lock:
        target = _take_in(visit, page.path, address, message)
        here, waiting = Here(visit, page.path), list(visit.requests)
        if stop := here[STOP]:
            progress_of(visit).visit(stop)
        leading.record(here)
        if target != page.path:
            return target
        view = View(here)

    run.begin(here, lambda what, done: component.notice(what, done, header.stop_button()))
    _show_header(here, page)
    if visit.incomplete:
        st.stop()  # the browser answers the header with its copy of the settings
    _draw(here, view, chosen)
    if stop and stop.page == page.path and component.is_at_rest() and moving.end_unfolding(here):
        run.draw_again()
    if stop and (code := leading.code_of(here)):
        leading.show_phones(here, stop, code)
    for request in waiting:
        if request.page == page.path and header.open_tab() != "why":  # that tab runs no script
            here.complete(request)  # if the page could not get to it, a message has said why

    if (wanted := links.address(visit, page.path)) != address:
        st.query_params.from_dict(wanted)
    notes = h("div.notes", (h("p", note) for note in here.other_notes()), role="alert")
    component.send("notes", html=notes, copy=messages.to_copy(visit, message))
    view.send_frames()
    return target


def _take_in(visit: Visit, page: str, address: dict[str, str], message: dict[str, Any]) -> str:
    """Apply all that is new, in order, and return the page that it leads to."""
    if visit.page is None:  # later on, an address in Streamlit's history may be another page's
        links.start(visit, page, address)
        leading.arrive(Here(visit, page))
        if shared_settings.names_a_bert(address) and "bert" not in PAGES[page].models:
            visit.note("This page needs a model that predicts next tokens, and a BERT does not.")
    visit.page = page
    visit.visited.add(page)
    messages.receive(visit, message)
    while True:
        here = Here(visit, page)
        if here.requests(CLICKER):
            target = presenting.obey(here)
        elif here.requests(*moving.COMMANDS):
            target = moving.obey(here)
        elif visit.inbox:
            target = messages.apply_next(visit)
        else:
            return page
        if target is not None and target != page:
            return target


def _show_header(here: Here, page: Page) -> None:
    stop, progress = here[STOP], own_progress(here.visit)
    lessons = None if stop else card.lessons_menu(progress)
    share = controls.button("Share", sharing.toggle(here), "quiet")
    over = sharing.panel(here), leading.overlay(here), presenting.keys(here)
    component.shell(
        join(header_of(here, page, lessons, share), over),
        seq=here.seq,
        visit=here.visit.id,
        page=page.path,
        incomplete=here.visit.incomplete,
        modes=presenting.modes(here),
        scene=f"{page.path} {STOP.write(stop)}",  # a new one starts at the top
        progress=progress.as_json(),
    )


def _card(here: Here, stop: Stop) -> Markup:
    code = leading.code_of(here)
    return leading.class_card(here, stop, code) if code else guide.own_card(here, stop)


def _recap(here: Here, screen: Stop) -> Markup:
    code = leading.code_of(here)
    tallies = store().tallies(code) if code else None
    return recap.table(screen, progress_of(here.visit), guide.outcomes(here, screen), tallies)


def _draw(here: Here, view: View, script: StreamlitPage) -> None:
    frames.offer(None)
    try:
        stop = here[STOP]
        component.send(
            "lesson", html=component.attempt(lambda: _card(here, stop)) if stop else NOTHING
        )
        with as_the_page():
            if stop and stop.is_recap and here.page == stop.page:
                component.show(component.attempt(lambda: _recap(here, stop)))
            else:
                view.draw(lambda: pages.draw(script.run))
    except Exception:
        if OPTIONS.dev:
            raise
        logging.getLogger("explorer").exception("The page /%s failed", here.page)
        sorry = InputError("Something went wrong here. Change the input, or reload the page.")
        component.show(component.message(sorry))
