"""A lesson and its stops, as data. docs/lesson-files.md explains each field."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

RECAP = "recap"
_STOPS_A_SCREEN = 7  # of the recap


class Choice(NamedTuple):
    says: str
    why_not: str = ""  # why it is wrong, if it turns out to be


@dataclass(frozen=True, eq=False)
class Stop:
    lesson: str  # its name
    id: str
    title: str
    page: str = ""
    setup: dict[str, Any] = field(default_factory=dict)
    look: str = ""
    ask: str = ""
    choices: dict[str, Choice] = field(default_factory=dict)
    answer: str | None = None  # if None, the measure gives it
    measure: str | None = None
    explain: str = ""
    remember: str = ""
    after: dict[str, Any] = field(default_factory=dict)  # what changes at the reveal
    do: dict[str, Any] = field(default_factory=dict)  # the page's commands that run then
    veil: bool = False  # the picture would give the answer away
    optional: bool = False
    recaps: "tuple[Stop, ...]" = ()  # only in a screen of the recap: the stops that it sums up

    @property
    def key(self) -> str:
        """Its name among the stops of all lessons."""
        return f"{self.lesson}:{self.id}"

    @property
    def is_recap(self) -> bool:
        return self.id.startswith(RECAP)


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    file: str
    title: str
    stops: tuple[Stop, ...]
    recap: tuple[Stop, ...]  # its screens
    about: str = ""
    minutes: int | None = None
    language: str | None = None

    @property
    def route(self) -> tuple[Stop, ...]:
        return self.stops + self.recap

    @property
    def main_stops(self) -> list[Stop]:
        return [stop for stop in self.stops if not stop.optional]

    def neighbour(self, stop: Stop, offset: int) -> Stop | None:
        """Where Next (1) or Back (-1) leads. They skip the optional stops."""
        onward = self.route[self.route.index(stop) :: offset][1:]
        return next((other for other in onward if not other.optional), None)


def as_address(table: Mapping[str, Any]) -> dict[str, str]:
    """A table from a lesson file, as a link would give it."""
    return {name: str(int(x) if isinstance(x, bool) else x) for name, x in table.items()}


def recap_of(name: str, stops: tuple[Stop, ...]) -> tuple[Stop, ...]:
    """The screens that sum a lesson's stops up."""
    summed = tuple(stop for stop in stops if stop.ask or stop.remember)
    screens = max(1, math.ceil(len(summed) / _STOPS_A_SCREEN))
    edges = [at * len(summed) // screens for at in range(screens + 1)]
    return tuple(
        Stop(
            name,
            f"{RECAP}-{number}" if number > 1 else RECAP,
            f"Recap, {number} of {screens}" if screens > 1 else "Recap",
            recaps=summed[start:end],
        )
        for number, (start, end) in enumerate(pairwise(edges), 1)
    )
