"""The instructor's side of a live class: each run of their page moves the class with it."""

from contextlib import suppress

import streamlit as st
from markupsafe import Markup

from core.errors import InputError
from explorer.lessons import card, guide, moving, preparing, presenting, recap
from explorer.lessons.catalog import find, lesson_of
from explorer.lessons.lesson import Stop
from explorer.lessons.outcomes import Outcome, outcome_of
from explorer.lessons.reading import SHOWN
from explorer.lessons.saved import Progress, progress_of
from explorer.lessons.settings import ANSWER, ATTENDING, INVITING, STOP, TEACHING
from explorer.live import phones
from explorer.live.room import INSTRUCTOR_COOKIE, ROOMS
from explorer.live.store import store
from explorer.live.teaching import saving
from explorer.session import links
from explorer.session.here import Here
from explorer.session.visit import Role
from explorer.ui import component, share
from explorer.ui.controls import button
from explorer.ui.markup import NOTHING, h
from explorer.ui.settings import LESSON
from explorer.ui.words import caption

_COUNT_MS = 400  # only the projector asks for it
_NEWS_MS = 3_000  # a whole hall may


def arrive(here: Here) -> None:
    """Make a new visit the instructor's, if its address names a class and it has the key."""
    visit, code, found, has_key = here.visit, here[TEACHING], None, False
    if not code:
        return
    with suppress(InputError):
        found, has_key = (
            store().find(code),
            store().is_key(st.context.cookies.get(INSTRUCTOR_COOKIE)),
        )
    stop = found and (here[STOP] or find(found.stop))
    if not has_key:
        here.note("Only the instructor can lead this class. To do so, give the key at /teach.")
        here.put(TEACHING.reset() | INVITING.reset() | ATTENDING.to(code))
    elif not (found and stop):
        here.note("This server has no such class, or was started without its lesson.")
        here.put(TEACHING.reset() | INVITING.reset())
    else:
        visit.role, visit.held["class"] = Role.INSTRUCTOR, found.code
        revealed = dict.fromkeys(store().closed(found.code), SHOWN)
        visit.held["class progress"] = Progress(revealed, is_final=True)
        if not (here[STOP] or here.requests(LESSON)):
            visit.apply(here.page, LESSON(stop.key))
        preparing.begin([lesson_of(stop)])


def code_of(here: Here) -> str | None:
    """The class that this visitor leads."""
    code: str | None = here.visit.held.get("class")
    return code


def record(here: Here) -> None:
    """Move the class to the instructor's stop, and close a vote before its answer is drawn."""
    visit, code, stop = here.visit, code_of(here), here[STOP]
    if code is None:
        return
    closed = store().closed(code)
    for revealed in filter(None, map(find, progress_of(visit).answers.keys() - closed)):
        _ask(code, revealed)
        store().close(code, revealed.key)
    if stop:
        store().move(code, stop.key)
        _ask(code, stop)
        return
    last = (found := store().find(code)) and find(found.stop)
    ROOMS[code].draw(phones.ended(last or None), "", store().closed(code))
    visit.role = Role.VISITOR
    del visit.held["class"], visit.held["class progress"]
    here.put(TEACHING.reset() | INVITING.reset())


def class_card(here: Here, stop: Stop, code: str) -> Markup:
    """The card on the projector: how many have answered, and then how they did."""
    progress, body = progress_of(here.visit), None
    if stop.is_recap:
        for revealed, outcome in guide.outcomes(here, stop).items():
            store().close(code, revealed.key, outcome.right)
        body = h("a.button", "Save the answers as CSV", href=saving(code), download=True)
    elif progress.is_open(stop):
        reveal = button("Reveal", ANSWER(SHOWN), "primary")
        body = card.choices(stop, "p") + h("p.count", _count(code, stop=stop.key), reveal)
    elif moving.is_unfolding(here):
        body = card.unfolding(stop)
    elif stop.ask:
        tally = store().tallies(code)[stop.key]
        body = component.attempt(lambda: card.revealed(stop, _outcome(code, stop), SHOWN, tally))
    invite = button(["Join: ", h("b", code)], INVITING.to(not here[INVITING]), "quiet", key="q")
    banner = guide.way_back(here, stop)
    return card.card(stop, progress, card.words(stop, body), banner=banner, beside=invite)


def show_phones(here: Here, stop: Stop, code: str) -> None:
    """Give the phones what this run has drawn, unless a newer one has begun."""
    outcome = None
    with suppress(InputError):  # the projector has said why
        if progress_of(here.visit).given(stop) and not moving.is_unfolding(here):
            outcome = _outcome(code, stop)
    view = links.for_sharing(here.visit, here.page)
    address = (view if links.fits(view) else {}) | {ATTENDING.name: code}
    html = phones.screen(
        stop,
        phones.question(stop, outcome, store().tallies(code)[stop.key], store().closed(code)),
        component.shown(),
        presenting.modes(here),
        wander=f"./{here.page}{links.query(address)}",
    )
    with here.visit.lock:
        if here.seq == here.visit.seq:
            ROOMS[code].draw(html, stop.key, store().closed(code))


def overlay(here: Here) -> Markup:
    """The invitation that fills the projector; or, for a student who wandered, the way back."""
    code = code_of(here)
    if code and here[INVITING]:
        url = share.url_of("join")
        typed = url.removeprefix("http://").removeprefix("https://")
        words = h(
            "div",
            h("h2", "Join the class"),
            h("p", "Scan the code, or open ", h("b.address", typed), " and type"),
            h("p.code", code),
            h("p", _count(code)),
            button("Go to the lesson", INVITING.reset(), "primary", key="Escape"),
            caption(share.ONLY_HERE) if share.is_local(url) else None,
        )
        qr = share.qr_code(url + links.query({"code": code}))
        return h("div.invitation", qr, words, role="dialog", aria_label="Join the class")
    if here[ATTENDING] and not code:
        own_class = links.query({"code": here[ATTENDING]})
        news = _polled(f"./join/news{own_class}", _NEWS_MS)
        return h("a.button.primary.rejoin", news, "Back to the class", href=f"./join{own_class}")
    return NOTHING


def _ask(code: str, stop: Stop) -> None:
    if stop.ask:
        choices = {name: recap.plain(choice.says) for name, choice in stop.choices.items()}
        store().ask(code, stop.key, stop.title, recap.plain(stop.ask), choices)


def _outcome(code: str, stop: Stop) -> Outcome:
    outcome = outcome_of(stop)
    store().close(code, stop.key, outcome.right)
    return outcome


def _count(code: str, **more: str) -> Markup:
    return _polled("./join/count" + links.query({"code": code, **more}), _COUNT_MS)


def _polled(url: str, ms: int) -> Markup:
    return h("x-polled", src=url, ms=ms, data_key=url, data_filled_by_script=True, role="status")
