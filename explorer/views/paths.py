"""Decoding steps as they are written in a link: `262.f6342` is token 262, then 6342 by force."""

import re
from functools import reduce

from core.branches import MAX_BRANCHES, MAX_STEPS, Move, Path, with_path
from core.network.model import Model
from explorer.session import state


def written(path: Path) -> str:
    return ".".join(f"{'f' * move.forced}{move.token}" for move in path)


def _parse(raw: str, model: Model) -> Path:
    if not re.fullmatch(rf"(f?\d{{1,7}}(\.|$)){{0,{MAX_STEPS}}}", raw):
        raise ValueError(raw)
    path = tuple(Move(int(step.lstrip("f")), step[0] == "f") for step in raw.split(".") if step)
    if any(move.token >= model.anatomy.vocabulary for move in path):
        raise ValueError(raw)
    return path


def read_path(model: Model) -> Path:
    expected = f"up to {MAX_STEPS} of this model's token ids"
    return state.parsed("steps", (), lambda raw: _parse(raw, model), expected)


def keep(model: Model, path: Path) -> tuple[Path, ...]:
    """Store the current path, and return all branches. It is not written twice in the link."""

    def parse(raw: str) -> tuple[Path, ...]:
        given = (_parse(branch, model) for branch in raw.split("_", MAX_BRANCHES - 1))
        return reduce(with_path, given, ())

    visit = state.visit()
    branches: tuple[Path, ...] = ()
    branches = state.parsed("branches", branches, parse, f"up to {MAX_BRANCHES} lists of token ids")
    if "branches" not in visit.fresh:  # the path that was just left may be a branch now
        branches = with_path(branches, state.parsed("walked", (), lambda raw: _parse(raw, model)))
    branches = with_path(branches, path)
    others = "_".join(written(branch) for branch in branches if branch != path)
    state.put(steps=written(path) or None, walked=written(path) or None, branches=others or None)
    return branches
