"""The kinds of setting. A page declares each of its own once, and all else derives from that:
its control, its place in the address, and the check on whatever a link or a browser sends."""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from core.limits import MAX_TEXT_CHARS, Range
from explorer.session.action import Action

T = TypeVar("T")
N = TypeVar("N", int, float)


class Scope(Enum):
    PAGE = auto()
    VISIT = auto()  # one value for all pages


class Keep(Enum):
    """Where a setting is kept, besides the server's memory."""

    LINK = auto()  # in the address, and in the browser tab's copy
    OWN = auto()  # in the address, for a reload; never in a link that Share makes
    PRIVATE = auto()  # in the tab alone, though the view needs it: a link to it is incomplete
    SHARE = auto()  # in the tab's copy, and in a link that Share makes; never in the address
    TAB = auto()  # in the tab alone
    NOWHERE = auto()


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """A kind of setting says how its value is read from text, and written as text."""

    name: str
    default: T
    label: str = ""  # of its control; it may hold [[terms]]
    _: KW_ONLY
    scope: Scope = Scope.PAGE
    keep: Keep = Keep.LINK
    reset_by: "tuple[Setting[Any], ...]" = ()  # a change to one of these restores the default
    # A link carries it only while this other setting has one of these values.
    used_if: "tuple[Setting[Any], Collection[Any]] | None" = None

    @property
    def expected(self) -> str:
        """What completes "It must be …"."""
        raise NotImplementedError

    def parse(self, raw: str) -> T:
        """The value, or a ValueError if `raw` is not what is expected."""
        raise NotImplementedError

    def write(self, value: T) -> str:
        return str(value)

    def to(self, value: T) -> Action:
        return Action(set={self.name: self.write(value)})

    def reset(self) -> Action:
        return Action(set={self.name: None})


@dataclass(frozen=True, eq=False)
class Text(Setting[str]):
    _: KW_ONLY
    limit: int = MAX_TEXT_CHARS
    placeholder: str | None = None
    pause_ms: int | None = None  # a shorter wait after a keystroke, where the answer is cheap

    @property
    def expected(self) -> str:
        return f"at most {self.limit:,} characters long"

    def parse(self, raw: str) -> str:
        if len(raw) > self.limit:
            raise ValueError(self.name)
        return raw


@dataclass(frozen=True)
class Example:
    label: str
    text: str
    point: str = ""  # what to look for, in words that hold for every model
    action: Action = field(default_factory=Action)  # sets up the view that makes the point


@dataclass(frozen=True, eq=False)
class Sentence(Text):
    """A page's main text. One that the visitor brings replaces those of the other pages."""

    _: KW_ONLY
    examples: tuple[Example, ...] = ()
    travels: bool = True

    def example(self, text: str) -> Example | None:
        return next((example for example in self.examples if example.text == text), None)


@dataclass(frozen=True, eq=False)
class Number(Setting[N]):
    _: KW_ONLY
    range: Range
    slider: tuple[float, float, float] | None = None  # low, high and step; else it gets a box
    names: Mapping[float, str] = field(default_factory=dict)  # for values such as 0, "off"

    @property
    def expected(self) -> str:
        return str(self.range)

    @property
    def stops(self) -> list[float]:
        """The values at which its slider can rest."""
        assert self.slider
        low, high, step = self.slider
        return [round(low + n * step, 10) for n in range(round((high - low) / step) + 1)]

    def parse(self, raw: str) -> N:
        value: Any = int(raw) if self.range.whole else float(raw)
        if value not in self.range:
            raise ValueError(self.name)
        return value  # type: ignore[no-any-return]

    def write(self, value: N) -> str:
        return str(value).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Choice(Setting[str]):
    _: KW_ONLY
    options: Mapping[str, str]  # each value, with its label
    menu: bool = False  # its control is a drop-down menu, not a row of buttons

    @property
    def expected(self) -> str:
        return "one of those on offer"

    def parse(self, raw: str) -> str:
        if raw not in self.options:
            raise ValueError(self.name)
        return raw


@dataclass(frozen=True, eq=False)
class Flag(Setting[bool]):
    default: bool = False

    @property
    def expected(self) -> str:
        return "0 or 1"

    def parse(self, raw: str) -> bool:
        return bool(["0", "1"].index(raw))

    def write(self, value: bool) -> str:
        return "1" if value else "0"


@dataclass(frozen=True, eq=False)
class Index(Setting[int | None]):
    """One of a number of things, such as layers. The page knows how many, and the default."""

    default: None = None

    @property
    def expected(self) -> str:
        return "a whole number from 0 up"

    def parse(self, raw: str) -> int:
        if int(raw) < 0:
            raise ValueError(self.name)
        return int(raw)


@dataclass(frozen=True, eq=False)
class Position(Index):
    """A token or word of a text. It stays on its word when the text or the tokenizer changes."""

    _: KW_ONLY
    same_word_as: "Position | None" = None  # choosing either one moves the other

    @property
    def leader(self) -> "Position":
        return self.same_word_as or self
