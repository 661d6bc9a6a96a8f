"""The lessons' settings and commands, which every page accepts."""

from dataclasses import dataclass

from explorer.lessons import catalog
from explorer.lessons.lesson import Stop
from explorer.lessons.reading import SHOWN
from explorer.session.commands import Command
from explorer.session.settings import Choice, Flag, Keep, Scope, Setting, Text

MAX_SAVED_CHARS = 200_000


@dataclass(frozen=True, eq=False)
class StopChoice(Setting[Stop | None]):
    @property
    def expected(self) -> str:
        return "a stop of one of this server's lessons"

    def parse(self, raw: str) -> Stop:
        stop = catalog.find(raw)
        if stop is None:
            raise ValueError(raw)
        return stop

    def write(self, value: Stop | None) -> str:
        return value.key if value else ""


STOP = StopChoice("stop", None, scope=Scope.VISIT, keep=Keep.OWN)
ANSWER = Command("answer", Text("choice", SHOWN, limit=60), scope=Scope.VISIT)
LEAVE = Command("leave_lesson", scope=Scope.VISIT)
# What the browser has stored; and the answers in a bookmark, as in `tokens.the_rule.past`.
SAVED = Command("progress", Text("progress", "", limit=MAX_SAVED_CHARS), scope=Scope.VISIT)
BOOKMARKED = Command("answers", Text("answers", ""), scope=Scope.VISIT, in_links=True)
_KEYS = dict.fromkeys(("next", "back", "reset"), "")
CLICKER = Command("clicker", Choice("key", "next", options=_KEYS), scope=Scope.VISIT)

# The code of a live class: the one that this visitor teaches, or has wandered off from.
TEACHING = Text("teach", "", limit=20, scope=Scope.VISIT, keep=Keep.OWN)
ATTENDING = Text("class", "", limit=20, scope=Scope.VISIT, keep=Keep.OWN)
INVITING = Flag("invite", scope=Scope.VISIT, keep=Keep.OWN)  # its QR code fills the screen
