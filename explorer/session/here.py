"""What a page's script sees of its visitor: `here[SETTING]`, and the commands that wait."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from core.catalog import Listing
from core.text.spans import Span, after_edit, nearest
from explorer.session.action import Action
from explorer.session.commands import Command, Request
from explorer.session.settings import Choice, Position, Setting
from explorer.session.visit import Anchor, Visit

T = TypeVar("T")


class Here:
    """One page of a visit, as one run of the script finds it.

    Once a newer action has come in, this run is out of date, and nothing that it writes counts.
    """

    def __init__(self, visit: Visit, page: str) -> None:
        self.visit, self.page, self.seq = visit, page, visit.seq
        self.models: set[Listing] = set()  # those that the page has asked for
        self.is_personal = False  # it shows more than blocks, or more than its settings decide
        self._placed: set[str] = set()  # the notes that stand beside a control

    def __getitem__(self, setting: Setting[T]) -> T:
        return self.visit.get(self.page, setting)

    @property
    def panel(self) -> Choice | None:
        """The setting that says which of the page's tabs is open, if it has tabs."""
        found = self.visit.declared[self.page].settings.get("panel")
        return found if isinstance(found, Choice) else None

    def checked(self, setting: Setting[T], fits: Callable[[T], bool], expected: str) -> T:
        """A setting whose range depends on the text or the model; its default if it does not fit.

        The value stays stored, and is back in use when it fits again.
        """
        value = self[setting]
        if value == setting.default or fits(value):
            return value
        if setting in self.visit.fresh:
            self.visit.note(f"The setting “{setting.name}” must be {expected}.", setting.name)
        return setting.default

    def index(self, setting: Setting[int | None], count: int, default: int = 0) -> int:
        """Which of `count` things is chosen."""
        at = self._chosen(setting, count)
        return default if at is None else at

    def position(self, setting: Position, text: str, spans: Sequence[Span], default: int) -> int:
        """Which token or word of `text` is chosen, given the characters that each covers."""
        at = self.positions(text, {setting: spans})[setting]
        return default if at is None else at

    def positions(
        self, text: str, spans: Mapping[Position, Sequence[Span]]
    ) -> dict[Position, int | None]:
        """The same, for settings that share a word under several tokenizers; None if unchosen."""
        key = self.page, next(iter(spans)).leader
        anchor = self.visit.anchors.get(key)
        found: dict[Position, int | None] = dict.fromkeys(spans)
        if anchor is None:  # a click or a link has just given a number
            for setting, among in spans.items():
                found[setting] = at = self._chosen(setting, len(among))
                if at is not None and anchor is None:
                    anchor = Anchor(text, tuple(among), at)
        if anchor is None:
            return found
        for setting, among in spans.items():
            if found[setting] is None:
                found[setting] = at = _find(anchor, text, among)
                if at is not None and anchor.text != text:  # the next edit starts from this one
                    anchor = Anchor(text, tuple(among), at)
        with self.visit.lock:
            if self._is_current():
                self.visit.anchors[key] = anchor
                self.visit.store(self.page, dict(found.items()))
        return found

    def requests(self, *commands: Command) -> list[Request]:
        """The waiting requests for these commands, in order. Each waits until it is completed."""
        waiting = self.visit.requests
        return [r for r in waiting if r.is_for(self.page) and r.command in commands]

    def complete(self, request: Request, result: Action | None = None) -> bool:
        """End a request and store its result, as one step: it counts once, whatever interrupts."""
        with self.visit.lock:
            if not self._is_current() or request not in self.visit.requests:
                return False
            self.visit.requests.remove(request)
            self.put(result or Action())
            return True

    def put(self, action: Action) -> None:
        """Change settings from the page's own script."""
        with self.visit.lock:
            if self._is_current():
                self.visit.change(self.page, self.visit.parse(self.page, action.set))

    def note(self, message: str, about: Setting[Any] | None = None) -> None:
        """Tell the visitor something, beside the control of `about` if it is on screen."""
        self.visit.note(message, about.name if about else None)

    def problem(self, setting: Setting[Any]) -> str | None:
        """The note about a setting, for its control to show."""
        found = [note for note, name in list(self.visit.notes.items()) if name == setting.name]
        self._placed.update(found)
        return " ".join(found) or None

    def other_notes(self) -> list[str]:
        return [note for note in list(self.visit.notes) if note not in self._placed]

    def _is_current(self) -> bool:
        return self.seq == self.visit.seq

    def _chosen(self, setting: Setting[int | None], count: int) -> int | None:
        expected = f"a whole number from 0 to {count - 1:,}"
        return self.checked(setting, lambda at: at is not None and at < count, expected)


def _find(anchor: Anchor, text: str, spans: Sequence[Span]) -> int | None:
    """The anchor's word among `spans` of `text`, or None if it is no longer there."""
    if (text, tuple(spans)) == (anchor.text, anchor.spans):
        return anchor.at
    start, end = anchor.spans[anchor.at]
    if start == end:  # a token that the tokenizer added, at one end of the text
        return len(spans) - 1 if anchor.at else 0
    span = after_edit((start, end), anchor.text, text)
    return None if span is None else nearest(span, spans)
