"""From logits to a chosen token: temperature, then top-k, then top-p, then a seeded draw."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf
from numbers import Integral

import numpy as np

from core.errors import InputError
from core.limits import MAX_SEED
from core.network.heads import Array, softmax


@dataclass(frozen=True)
class Sampler:
    temperature: float = 0.0  # 0 is greedy
    top_k: int = 0  # 0 is off
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < inf:
            raise InputError("The temperature must be a number from 0 up.")
        if not isinstance(self.top_k, Integral) or self.top_k < 0:
            raise InputError("Top-k must be a whole number from 0 (off) up.")
        if not 0 <= self.top_p <= 1:
            raise InputError("Top-p must be a number from 0 to 1.")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED:,}.")


@dataclass(frozen=True, eq=False)
class Draw:
    token_id: int
    probs: Array  # (vocabulary,): what the token was drawn from
    survivors: int  # how many of the likeliest tokens were not cut


@dataclass(frozen=True, eq=False)
class Distribution:
    """A model's opinion of the next token."""

    logits: Array  # (vocabulary,)

    @cached_property
    def order(self) -> Array:
        """Token ids from the likeliest down."""
        order = np.argsort(-self.logits).astype(np.int32)
        best = np.flatnonzero(order == self.logits.argmax())[0]  # a tie goes the way greedy does
        order[[0, best]] = order[[best, 0]]
        return order

    @cached_property
    def probs(self) -> Array:
        """The model's own probabilities: temperature 1, nothing cut."""
        return softmax(self.logits)

    def rank(self, token: int) -> int:
        return int(np.count_nonzero(self.logits > self.logits[token])) + 1

    def draw(self, sampler: Sampler, step: int) -> Draw:
        """Choose a token. The luck depends on the seed and `step` alone."""
        probs = np.zeros(len(self.logits))
        if sampler.temperature == 0:
            probs[best := int(self.logits.argmax())] = 1
            return Draw(best, probs, 1)

        ranked = self.logits[self.order].astype(np.float64)
        if 0 < sampler.top_k < len(ranked):  # dividing by the temperature cannot change the order
            ranked = ranked[ranked >= ranked[sampler.top_k - 1]]
        with np.errstate(over="ignore"):
            kept = softmax((ranked - ranked[0]) / sampler.temperature)
        if sampler.top_p < 1:
            kept = kept[: np.searchsorted(kept.cumsum(), sampler.top_p) + 1]
            kept /= kept.sum()
        probs[self.order[: len(kept)]] = kept
        # The winner of a race of exponential clocks is an exact sample. Unlike a walk along the
        # cumulative sum, it does not change when the last digits of the probabilities do.
        winner = (probs / _clocks(sampler.seed, step, len(probs))).argmax()
        return Draw(int(winner), probs, len(kept))


@lru_cache(maxsize=16)
def _clocks(seed: int, step: int, size: int) -> Array:
    return np.random.default_rng([seed, step]).standard_exponential(size)
