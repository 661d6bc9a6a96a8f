"""The tree of continuations that a student has tried from one prompt."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

MAX_STEPS = 200
MAX_BRANCHES = 6


class Move(NamedTuple):
    """One token that was appended."""

    token: int
    forced: bool = False  # chosen by the student, not by the sampler
    window: int | None = None  # how many tokens the model could read when it was appended


Path = tuple[Move, ...]


class Entry(NamedTuple):
    """How the model rated a token at the moment it was appended."""

    probability: float
    rank: int

    @property
    def surprise(self) -> float:
        """Minus the natural log of the probability."""
        return -math.log(max(self.probability, 1e-45))  # float32 holds nothing smaller


def ids_of(path: Path) -> tuple[int, ...]:
    """The token ids along `path`."""
    return tuple(move.token for move in path)


def shared_steps(one: Path, other: Path) -> int:
    """How many steps two paths have in common before they part, in token or in window."""
    for at, (a, b) in enumerate(zip(one, other, strict=False)):
        if (a.token, a.window) != (b.token, b.window):
            return at
    return min(len(one), len(other))


def with_path(branches: Iterable[Path], path: Path) -> tuple[Path, ...]:
    """The `branches` once `path` has been walked. Past MAX_BRANCHES, the oldest is dropped."""
    branches = tuple(branches)
    if not path or any(shared_steps(branch, path) == len(path) for branch in branches):
        return branches
    others = [branch for branch in branches if shared_steps(branch, path) < len(branch)]
    return (*others, path)[-MAX_BRANCHES:]


def log_probability(log: Sequence[Entry]) -> float:
    """The natural log of the probability of all the steps of a `log` together."""
    return -sum(entry.surprise for entry in log)


def likeliest_start(logs: Mapping[Path, Sequence[Entry]]) -> tuple[Path, float]:
    """The likeliest branch and its log probability, with all cut to the shortest one's length.

    `logs` gives each branch's entries. Uncut, a branch would lose merely by being longer.
    """
    depth = min(map(len, logs))
    starts = {path[:depth]: log_probability(log[:depth]) for path, log in logs.items()}
    return max(starts.items(), key=lambda start: start[1])
