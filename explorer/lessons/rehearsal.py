"""Drawing a stop for no browser: to check it, to print it, or to have its results ready."""

import re
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from time import sleep

from markupsafe import Markup

from core.errors import InputError
from explorer.lessons import moving, pages
from explorer.lessons.lesson import Stop
from explorer.lessons.outcomes import Outcome, outcome_of
from explorer.lessons.reading import SHOWN
from explorer.options import OPTIONS
from explorer.session import run
from explorer.session.here import Here
from explorer.session.visit import Role, Visit
from explorer.site import PAGES
from explorer.ui import component
from explorer.ui.settings import DOWNLOAD

_TICK_SECONDS = 0.5


@dataclass(frozen=True)
class Scene:
    blocks: list[Markup]
    outcome: Outcome | None
    problems: list[tuple[str, str]]  # each with the field of the stop that led to it


Scenes = dict[tuple[Stop, bool], Scene]  # for each stop, before its reveal and after


def rehearse(stop: Stop, *, revealed: bool, download: bool, notice: run.Notice) -> Scene:
    """A stop's page once it has come to rest. It fetches a model only with `download`."""
    visit = Visit(pages.DECLARED, role=Role.REHEARSAL, page=stop.page)
    here = Here(visit, stop.page)
    moving.enter(here, stop)
    if revealed:
        moving.answer(here, stop, SHOWN)
    visit.requests = [request for request in visit.requests if request.command is not DOWNLOAD]
    for name in OPTIONS.models if download else ():
        visit.apply(stop.page, DOWNLOAD(name))

    run.begin(here, notice)
    outcome, problems = None, []
    try:
        outcome = outcome_of(stop) if revealed else None
    except InputError as error:
        problems.append(("measure", str(error)))
    blocks = _at_rest(stop.page)
    field = "after" if revealed and stop.after else "do" if revealed and stop.do else "setup"
    problems += [(field, said) for said in (*messages_in("".join(blocks)), *visit.notes)]
    return Scene(blocks, outcome, problems)


def messages_in(html: str) -> list[str]:
    """What a page says in place of a picture."""
    found = re.findall(r'<div class="message"[^>]*><p>(.*?)</p>', html, re.DOTALL)
    return list(map(unescape, found))


def run_script(page: str) -> None:
    """Run a page's script, as Streamlit would."""
    script = PAGES[page].script
    exec(compile(script.read_bytes(), script, "exec"), {"__name__": "__main__"})


def _at_rest(page: str) -> list[Markup]:
    """Draw the page, and again for as long as it asks to be: while a model trains or replies."""
    while True:
        component.begin_rehearsal()
        with suppress(run.DrawAgain):
            pages.draw(lambda: run_script(page))
            if component.is_at_rest():
                return component.shown()
            sleep(_TICK_SECONDS)
