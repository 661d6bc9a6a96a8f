"""A student's answers and place in each lesson. `assets/progress.js` keeps them in the browser.

Entries for lessons that this server does not offer today are kept as they are.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from explorer.lessons.catalog import LECTURE, find
from explorer.lessons.lesson import Lesson, Stop
from explorer.lessons.reading import SHOWN
from explorer.session.action import as_dict
from explorer.session.visit import Visit

VERSION = 1


@dataclass
class Progress:
    answers: dict[str, str] = field(default_factory=dict)  # a stop's key: the choice made
    places: dict[str, str] = field(default_factory=dict)  # a lesson's name: a stop's key
    latest: str = LECTURE  # the lesson that `resume` means
    is_final: bool = False  # a live class cannot take a reveal back

    def given(self, stop: Stop) -> str | None:
        """The answer at a stop. One whose choice has since left the file does not count."""
        given = self.answers.get(stop.key)
        return given if given == SHOWN or given in stop.choices else None

    def is_open(self, stop: Stop) -> bool:
        """Whether the stop still waits for a prediction."""
        return bool(stop.ask) and self.given(stop) is None

    def place(self, lesson: Lesson) -> Stop:
        """Where to resume: the last stop that was visited, or else the first that is open."""
        first_open = next(filter(self.is_open, lesson.main_stops), lesson.recap[0])
        begun = any(map(self.given, lesson.stops))
        unplaced = first_open if begun else lesson.main_stops[0]
        return find(self.places.get(lesson.name, "")) or unplaced

    def is_begun(self, lesson: Lesson) -> bool:
        return any(map(self.given, lesson.stops)) or self.place(lesson) != lesson.main_stops[0]

    def visit(self, stop: Stop) -> None:
        self.places[stop.lesson], self.latest = stop.key, stop.lesson

    def forget(self, *stops: Stop) -> None:
        for stop in () if self.is_final else stops:
            self.answers.pop(stop.key, None)

    def add_bookmarked(self, listed: str) -> None:
        """Take in the lecture's answers from a bookmark, but never over the student's own."""
        for pair in listed.split("_"):
            id, _, given = pair.partition(".")
            if (stop := find(id)) and given in (SHOWN, *stop.choices):
                self.answers.setdefault(stop.key, given)

    def add_stored(self, stored: str) -> None:
        """Take in what the browser has stored. It comes before whatever the link has set."""
        try:
            found = as_dict(json.loads(stored))
        except (ValueError, RecursionError):
            return
        if found.get("version") == VERSION:
            self.answers |= _texts(found.get("answers"))
            self.places = _texts(found.get("places"))
            self.latest = str(found.get("latest", self.latest))

    def as_json(self) -> dict[str, Any]:
        copies = {"answers": dict(self.answers), "places": dict(self.places)}
        return {"version": VERSION, **copies, "latest": self.latest}


def progress_of(visit: Visit) -> Progress:
    """The visitor's own progress or, while they teach a class, that class's."""
    found: Progress = visit.held.get("class progress") or own_progress(visit)
    return found


def own_progress(visit: Visit) -> Progress:
    found: Progress = visit.held.setdefault("progress", Progress())
    return found


def _texts(stored: object) -> dict[str, str]:
    return {name: value for name, value in as_dict(stored).items() if isinstance(value, str)}
