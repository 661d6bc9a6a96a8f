"""What the phones of each class should show now. It is drawn and compressed once for all."""

import gzip
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from time import monotonic

from markupsafe import Markup

INSTRUCTOR_COOKIE = "instructor"
_REDRAW_SECONDS = 1.5  # a model in training would otherwise flood the hall's network


@dataclass(frozen=True)
class Screen:
    stop: str  # its key; empty once the class has ended
    closed: list[str]  # the stops that have been revealed
    message: bytes


@dataclass
class Room:
    present: Counter[str] = field(default_factory=Counter)  # each voter's open pages
    _drawn: Screen | None = None
    _shown: Screen | None = None
    _shown_at: float = 0.0

    def draw(self, html: Markup, stop: str, closed: list[str]) -> None:
        message = json.dumps({"html": html, "stop": stop, "closed": closed}).encode()
        screen = Screen(stop, closed, gzip.compress(message, 5, mtime=0))
        if screen != self._drawn:
            self._drawn = screen

    @property
    def screen(self) -> Screen | None:
        """A new stop or a reveal is shown at once. Other changes wait their turn."""
        drawn, shown = self._drawn, self._shown
        if drawn is not shown:
            is_same = drawn and shown and (drawn.stop, drawn.closed) == (shown.stop, shown.closed)
            if not is_same or monotonic() > self._shown_at + _REDRAW_SECONDS:
                self._shown, self._shown_at = drawn, monotonic()
        return self._shown


ROOMS: defaultdict[str, Room] = defaultdict(Room)  # by code
