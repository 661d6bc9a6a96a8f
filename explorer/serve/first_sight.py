"""The home page's picture, drawn into the HTML page itself.

A phone takes seconds to start Streamlit. Meanwhile it shows this, and `assets/view.js` takes it
away once the real page lies beneath.
"""

from contextlib import suppress

from markupsafe import Markup

from core.errors import InputError
from explorer.lessons.pages import DECLARED
from explorer.lessons.rehearsal import run_script
from explorer.session import run
from explorer.session.here import Here
from explorer.session.visit import Role, Visit
from explorer.site import PAGES
from explorer.ui import component, header
from explorer.ui.markup import NOTHING, h

HOME = PAGES[""]


def draw() -> Markup:
    """It waits for the default model, and gives nothing if that cannot be had."""
    run.begin(
        Here(Visit(DECLARED, role=Role.REHEARSAL, page=HOME.path), HOME.path), lambda *_: None
    )
    component.begin_rehearsal()
    with suppress(InputError):
        run_script(HOME.path)
        room = (h("span.button.quiet", name) for name in ("Lessons ▾", "Share"))  # kept unseen
        return _as_streamlit_would([header.header(HOME, *room), *component.shown()])
    return NOTHING


def _as_streamlit_would(blocks: list[Markup]) -> Markup:
    """The blocks in the boxes that our styles expect."""
    views = (
        h("div.stElementContainer.view", block, data_around_picture='class="picture' in block)
        for block in blocks
    )
    column = h("div.stVerticalBlock", views, data_testid="stVerticalBlock")
    page = h("div.block-container", column, data_testid="stMainBlockContainer", inert=True)
    return h("div.plain", page, h("p.starting", "Connecting…", role="status"), id="first-sight")
