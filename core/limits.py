"""How much input is accepted. Anything larger is refused before any work is done on it."""

from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from core.errors import InputError

MAX_TEXT_CHARS = 50_000
MAX_SERVED_TOKENS = 2_048  # the app's visitors share memory; `core` reads a whole context
MAX_SEED = 2**32 - 1
MIN_TRAINING_CHARS = 1_000
MAX_TRAINING_CHARS = 1_000_000
MAX_TRAINING_BYTES = 4 * MAX_TRAINING_CHARS
MAX_ALPHABET = 5_000  # different characters in a training text


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, both included. If `low` is an int, whole ones only."""

    low: float
    high: float | None = None  # None: any finite number

    @property
    def whole(self) -> bool:
        """Whether it holds whole numbers only."""
        return isinstance(self.low, int)

    def __contains__(self, value: Any) -> bool:
        is_number = isinstance(value, Integral if self.whole else Real)
        if not (is_number and self.low <= value < inf):
            return False
        return self.high is None or bool(value <= self.high)

    def __str__(self) -> str:
        kind, form = ("a whole number", ",") if self.whole else ("a number", "g")
        end = "up" if self.high is None else f"to {self.high:{form}}"
        return f"{kind} from {self.low:{form}} {end}"

    def check(self, name: str, value: Any) -> None:
        """Raise an InputError that gives `name` and the range, unless `value` is in it."""
        if value not in self:
            raise InputError(f"The {name} must be {self}.")
