"""One visitor's settings and waiting commands.

Links and clicks come in through `Visit.apply`, which checks each value against its declaration.
So no limit depends on the browser behaving, and reading a setting never changes anything.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from secrets import token_hex
from typing import Any, TypeVar

from core.text.spans import Span
from explorer.session.action import Action
from explorer.session.commands import Request
from explorer.session.declared import Address, Declared
from explorer.session.settings import Position, Scope, Sentence, Setting

T = TypeVar("T")
Values = dict[Setting[Any], Any]  # only those that differ from their default
MAX_WAITING_COMMANDS = 500
_MAX_NOTES = 5


class Role(Enum):
    """Whose work the server does first."""

    INSTRUCTOR = auto()  # of a live class: the whole room waits for this screen
    VISITOR = auto()
    REHEARSAL = auto()  # nobody: the server is preparing a lesson


@dataclass(frozen=True)
class Anchor:
    """A chosen position, with the text and the tokens that it was chosen among."""

    text: str
    spans: tuple[Span, ...]
    at: int


@dataclass(eq=False)
class Visit:
    declared: Mapping[str, Declared]  # by page
    id: str = field(default_factory=lambda: token_hex(4))
    role: Role = Role.VISITOR
    page: str | None = None
    visited: set[str] = field(default_factory=set)
    seq: int = 0  # the number of the last action taken in
    inbox: deque[dict[str, Any]] = field(default_factory=deque)  # those not yet applied
    requests: list[Request] = field(default_factory=list)
    shared: Values = field(default_factory=dict)
    pages: dict[str, Values] = field(default_factory=lambda: defaultdict(dict))
    anchors: dict[tuple[str, Position], Anchor] = field(default_factory=dict)
    fresh: set[Setting[Any]] = field(default_factory=set)  # what the last link or click gave
    notes: dict[str, str | None] = field(default_factory=dict)  # each with its setting's name
    incomplete: bool = False  # the address needs the tab's copy, which has not come yet
    held: dict[str, Any] = field(default_factory=dict)  # objects such as a model in training
    # A click starts a new run of the script while the last one may still be going.
    lock: threading.RLock = field(default_factory=threading.RLock)

    def get(self, page: str, setting: Setting[T]) -> T:
        value: T = self._values(page, setting).get(setting, setting.default)
        return value

    def note(self, message: str, about: str | None = None) -> None:
        """Tell the visitor something until their next action, beside the control named `about`."""
        if len(self.notes) < _MAX_NOTES:
            self.notes[message] = about

    def apply(self, page: str, action: Action) -> None:
        """Take in what a link or a click asks of a page."""
        values = self.parse(page, action.set)
        self.change(page, values)
        self.fresh |= values.keys()
        for name, raw in action.do.items():
            command = self.declared[page].commands.get(name)
            if command is None or len(self.requests) >= MAX_WAITING_COMMANDS:
                self.note(f"This page cannot do “{name[:40]}” now.")
                continue
            try:
                self.requests.append(Request(command, command.parse(raw), page))
            except ValueError:
                assert command.argument
                self.note(f"“{name}” must be {command.argument.expected}.")

    def open(self, page: str, address: Address) -> None:
        """Set a page up afresh, as a link to it would."""
        self.pages[page] = {}
        self.anchors = {key: anchor for key, anchor in self.anchors.items() if key[0] != page}
        self.requests = [request for request in self.requests if request.page != page]
        self.apply(page, self.declared[page].read(address))

    def parse(self, page: str, raws: Mapping[str, str | None]) -> Values:
        """The values that pass their declaration's check. Each of the others gets a note."""
        values: Values = {}
        for name, raw in raws.items():
            setting = self.declared[page].settings.get(name)
            if setting is None:
                self.note(f"This page has no setting named “{name[:40]}”, so it was left out.")
                continue
            try:
                values[setting] = setting.default if raw is None else setting.parse(raw)
            except ValueError:
                self.note(f"The setting “{name}” must be {setting.expected}.", name)
        return values

    def change(self, page: str, values: Values) -> None:
        """Store values, after resetting all that depends on the ones that they replace."""
        changed = [setting for setting in values if values[setting] != self.get(page, setting)]
        chosen_again = [setting for setting in values if isinstance(setting, Position)]
        for setting in changed + chosen_again:
            for affected in self.declared if setting.scope is Scope.VISIT else [page]:
                self._reset_after(affected, setting)
        self.store(page, values)

    def store(self, page: str, values: Values) -> None:
        for setting, value in values.items():
            if value == setting.default:
                self._values(page, setting).pop(setting, None)
            else:
                self._values(page, setting)[setting] = value

    def spread_sentence(self, page: str, action: Action) -> None:
        """If `action` brought a sentence of the visitor's own to `page`, give it to all pages."""
        own = self._sentence(page)
        if own is None or own.name not in action.set:
            return
        text = self.get(page, own)
        if text.strip() and not own.example(text):
            for other in self.declared:
                if sentence := self._sentence(other):
                    self.change(other, {sentence: text})

    def _sentence(self, page: str) -> Sentence | None:
        settings = self.declared[page].settings.values()
        return next((s for s in settings if isinstance(s, Sentence) and s.travels), None)

    def _reset_after(self, page: str, changed: Setting[Any]) -> None:
        for setting in self.declared[page].settings.values():
            if changed in setting.reset_by or _share_a_word(setting, changed):
                self.store(page, {setting: setting.default})
                if isinstance(setting, Position):
                    self.anchors.pop((page, setting.leader), None)
        self.requests = [
            request
            for request in self.requests
            if request.page != page or changed not in request.command.cancelled_by
        ]

    def _values(self, page: str, setting: Setting[Any]) -> Values:
        return self.shared if setting.scope is Scope.VISIT else self.pages[page]


def _share_a_word(one: Setting[Any], other: Setting[Any]) -> bool:
    return isinstance(one, Position) and isinstance(other, Position) and one.leader is other.leader
