"""The lesson's settings and commands, which every page accepts."""

from collections.abc import Mapping
from dataclasses import dataclass

from explorer.lessons.stops import STOPS
from explorer.session.commands import Command
from explorer.session.settings import Choice, Scope, Setting, Text

SHOWN = "shown"  # the answer of someone who revealed without choosing


@dataclass(frozen=True, eq=False)
class Answers(Setting[Mapping[str, str]]):
    """The choice made at each stop: `tokens.the_rule.past`."""

    @property
    def expected(self) -> str:
        return "a list of stops and their answers"

    def parse(self, raw: str) -> Mapping[str, str]:
        pairs = (pair.partition(".") for pair in raw.split("_"))
        return {
            id: given
            for id, _, given in pairs
            if id in STOPS and given in (SHOWN, *STOPS[id].choices)
        }

    def write(self, value: Mapping[str, str]) -> str:
        return "_".join(f"{id}.{given}" for id, given in value.items())


STOP = Choice("stop", "", options={id: s.title for id, s in STOPS.items()}, scope=Scope.VISIT)
ANSWERS = Answers("answers", {}, scope=Scope.VISIT)
ANSWER = Command("answer", Text("choice", SHOWN, limit=40), scope=Scope.VISIT)
_KEYS = dict.fromkeys(("next", "back", "reset"), "")
CLICKER = Command("clicker", Choice("key", "next", options=_KEYS), scope=Scope.VISIT)
