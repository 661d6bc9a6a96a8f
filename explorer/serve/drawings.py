"""Equal views are drawn once, for everyone.

What a page's script shows and changes depends only on its settings and waiting commands. So one
visitor's run is recorded, and played back to all who come with the same.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from time import monotonic

from markupsafe import Markup

from core.catalog import Listing
from explorer.runtime import library
from explorer.runtime.memo import MISSING, Memo
from explorer.session.commands import Request
from explorer.session.here import Here
from explorer.session.settings import Position
from explorer.session.visit import Anchor, Values
from explorer.site import Page
from explorer.ui import component, frames, header
from explorer.ui.settings import ModelChoice

DRAWN = Memo(60 * 10**6)
_CROWD_SECONDS = 0.1


@dataclass(frozen=True)
class Drawing:
    """All that one run of a page's script did."""

    blocks: tuple[Markup, ...]
    values: Values  # the page's settings afterwards
    anchors: dict[tuple[str, Position], Anchor]
    completed: tuple[bool, ...]  # for each request that was waiting
    models: frozenset[Listing]
    frames: frames.Sent | None  # None: the page has some, but the server was too busy


class View:
    """One page as a visitor has set it up, before its script runs."""

    def __init__(self, here: Here) -> None:
        visit = here.visit
        self._here = here
        self._drawn: Drawing | None = None
        self._requests: list[Request] = [r for r in visit.requests if r.is_for(here.page)]
        self._shared, self._had_notes = dict(visit.shared), bool(visit.notes)
        values = visit.pages[here.page] | visit.shared
        self._key: Hashable = (
            here.page,
            tuple(sorted((setting.name, setting.write(x)) for setting, x in values.items())),
            frozenset(self._anchors().items()),
            tuple((request.command, repr(request.argument)) for request in self._requests),
            frozenset(visit.fresh),  # only these get a note if they do not fit
            library.asked_for(),  # a picker gives the size of the others
        )

    def draw(self, run_script: Callable[[], None]) -> None:
        """Show the page, and run its script only if nobody has had this view."""
        known: Drawing = MISSING if self._had_notes else DRAWN.get(self._key)
        if known is not MISSING and (known.frames is not None or frames.is_crowded(_CROWD_SECONDS)):
            self._play(known)
        else:
            run_script()
            self._record()

    def send_frames(self) -> None:
        made = frames.send()
        if self._drawn:
            DRAWN.put(self._key, replace(self._drawn, frames=made), replacing=made is not None)

    def _record(self) -> None:
        here, visit, blocks = self._here, self._here.visit, tuple(component.shown())
        with visit.lock:
            is_own = here.is_personal or self._had_notes or visit.notes
            if is_own or here.seq != visit.seq or visit.shared != self._shared:
                return
            completed = tuple(request not in visit.requests for request in self._requests)
            values, anchors = dict(visit.pages[here.page]), self._anchors()
        # A page that is still changing, or that shows a message, may differ the next time.
        if component.is_at_rest() and not any('<div class="message"' in x for x in blocks):
            self._drawn = Drawing(blocks, values, anchors, completed, frozenset(here.models), None)
            DRAWN.put(self._key, self._drawn)

    def _play(self, drawing: Drawing) -> None:
        here, visit = self._here, self._here.visit
        with visit.lock:
            if here.seq == visit.seq:
                for request, completed in zip(self._requests, drawing.completed, strict=True):
                    if completed:
                        here.complete(request)
                others = {key: at for key, at in visit.anchors.items() if key[0] != here.page}
                visit.pages[here.page], visit.anchors = (
                    dict(drawing.values),
                    others | drawing.anchors,
                )
        for listing in drawing.models:
            library.load(listing, visit=visit)
        for block in drawing.blocks:
            component.show(block)
        frames.offer_again(drawing.frames or [])

    def _anchors(self) -> dict[tuple[str, Position], Anchor]:
        page, anchors = self._here.page, self._here.visit.anchors
        return {key: anchor for key, anchor in anchors.items() if key[0] == page}


def header_of(here: Here, page: Page, *buttons: Markup | None) -> Markup:
    settings = here.visit.declared[page.path].settings
    chosen = tuple(here[m] for m in map(settings.get, page.models) if isinstance(m, ModelChoice))
    minute = monotonic() // 60  # another program may download a model, which changes its label
    key = page.path, header.open_tab(), chosen, buttons, library.asked_for(), minute
    html: Markup = DRAWN.get(key)
    if html is MISSING:
        DRAWN.put(key, html := header.header(page, *buttons))
    return html
