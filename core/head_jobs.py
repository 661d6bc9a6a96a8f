"""What each head does, measured on random tokens that are given twice.

Random tokens mean nothing, so a head that still reads in a pattern does so as its job. And the
second copy can be predicted only by finding the first.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.network import forward
from core.network.model import Model
from core.predictions import guess, start_id
from core.results import short_repr
from core.text.tokens import Ids

HeadId = tuple[int, int]  # layer, head
PATTERN_TOKENS = 25
JOBS = "previous", "duplicate", "induction", "first"
CLEAR = {"previous": 0.5, "duplicate": 0.5, "induction": 0.5, "first": 0.8}  # the least weight


def repeated_pattern(model: Model, seed: int = 0) -> Ids:
    """The start token, then PATTERN_TOKENS different random token ids, and the same ones again."""
    vocabulary = model.vocabulary
    drawn = np.random.default_rng(seed).choice(vocabulary.size, 2 * PATTERN_TOKENS, replace=False)
    ordinary = [id for id in drawn.tolist() if vocabulary.spell([id]).kinds != ("special",)]
    return (start_id(model), *ordinary[:PATTERN_TOKENS] * 2)


def find_heads(model: Model, seed: int = 0) -> pd.DataFrame:
    """One row a head: `layer`, `head`, and its mean weight, from 0 to 1, on each of four places.

    Seen from a token in the second copy of `repeated_pattern`, these are the `previous` token, the
    token's earlier `duplicate`, the token that followed that duplicate (`induction`), and the
    `first` token of all.
    """
    model.require_causal()
    this_pass = forward.Pass(record=range(model.anatomy.layers))
    forward.run(model, repeated_pattern(model, seed), this_pass)
    readers = np.arange(PATTERN_TOKENS + 1, 2 * PATTERN_TOKENS + 1)
    twins = readers - PATTERN_TOKENS
    places = dict(zip(JOBS, (readers - 1, twins, twins + 1, 0 * readers), strict=True))
    rows = []
    for layer, (heads,) in enumerate(this_pass.heads):
        for head, weights in enumerate(heads.weights(None)):  # (query, key)
            means = {job: float(weights[readers, keys].mean()) for job, keys in places.items()}
            rows.append({"layer": layer, "head": head, **means})
    return pd.DataFrame(rows)


def clear_jobs(heads: pd.DataFrame) -> dict[HeadId, str]:
    """Of the `heads` from `find_heads`, those whose weight on one place reaches CLEAR."""
    return {
        (layer, head): job
        for job, least in CLEAR.items()
        for layer, head in head_ids(heads[heads[job] >= least])
    }


def best_induction(heads: pd.DataFrame) -> HeadId:
    """The strongest induction head in a table from `find_heads`."""
    return head_ids(heads)[int(heads["induction"].to_numpy().argmax())]


def induction_and_others(
    heads: pd.DataFrame, count: int = 5
) -> tuple[tuple[HeadId, ...], tuple[HeadId, ...]]:
    """The `count` strongest induction heads; and as many others, for a fair comparison.

    Each other head is the one with least induction in the same layer, or failing that in any.
    """
    ranked = head_ids(heads.sort_values("induction", ascending=False, kind="stable"))
    count = min(count, len(ranked) // 2)
    best, rest = ranked[:count], ranked[count:]
    others = []
    for layer, _ in best:
        other = next((head for head in reversed(rest) if head[0] == layer), rest[-1])
        rest.remove(other)
        others.append(other)
    return tuple(sorted(best)), tuple(sorted(others))


def head_ids(heads: pd.DataFrame) -> list[HeadId]:
    """The (layer, head) of each row of a table from `find_heads`."""
    return list(zip(heads["layer"].tolist(), heads["head"].tolist(), strict=True))


@short_repr
@dataclass(frozen=True)
class Copying:
    """How well the second copy of a pattern was predicted, after its first token."""

    right: int  # top guesses
    tokens: int
    loss: float

    @property
    def share(self) -> float:
        """The share of those tokens that were the top guess."""
        return self.right / self.tokens


def copy_test(model: Model, off: Iterable[HeadId] = (), seed: int = 0) -> Copying:
    """Score the second copy of `repeated_pattern`, with these (layer, head)s switched `off`."""
    model.require_causal()
    ids, start = repeated_pattern(model, seed), PATTERN_TOKENS + 1
    vectors = forward.run(model, ids, forward.Pass(off=frozenset(off)))
    found = guess(model, vectors[start:-1], ids[start + 1 :])
    return Copying(int((found.ranks == 1).sum()), len(found.ranks), float(-found.log_probs.mean()))
