"""The tree of continuations that a student has tried from one prompt."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_STEPS = 200
MAX_BRANCHES = 6


class Move(NamedTuple):
    token: int
    forced: bool = False


Path = tuple[Move, ...]


def ids_of(path: Path) -> tuple[int, ...]:
    return tuple(move.token for move in path)


def shared_steps(one: Path, other: Path) -> int:
    """How many tokens two paths have in common before they part."""
    pairs = list(zip(one, other, strict=False))
    return next((at for at, (a, b) in enumerate(pairs) if a.token != b.token), len(pairs))


def with_path(branches: Iterable[Path], path: Path) -> tuple[Path, ...]:
    """The tree's branches once `path` has been walked. Past MAX_BRANCHES, the oldest is dropped."""
    branches = tuple(branches)
    if not path or any(shared_steps(branch, path) == len(path) for branch in branches):
        return branches
    others = [branch for branch in branches if shared_steps(branch, path) < len(branch)]
    return (*others, path)[-MAX_BRANCHES:]
