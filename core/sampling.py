"""From logits to a chosen token, by the same steps and in the same order as transformers."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from core.limits import MAX_SEED, Range
from core.network.heads import Array, softmax
from core.results import short_repr
from core.text.tokens import Ids

RANGES = {
    "temperature": Range(0.0),
    "top_k": Range(0),
    "top_p": Range(0.0, 1.0),
    "seed": Range(0, MAX_SEED),
    "min_p": Range(0.0, 1.0),
    "repetition_penalty": Range(0.01, 100.0),
}


@dataclass(frozen=True)
class Sampler:
    """How the next token is chosen. Each default leaves its step out."""

    temperature: float = 0.0  # divides the logits; 0 is greedy
    top_k: int = 0  # keeps this many of the likeliest tokens
    top_p: float = 1.0  # keeps the fewest likeliest tokens that add up to this
    seed: int = 0
    min_p: float = 0.0  # keeps tokens with at least this share of the top probability
    repetition_penalty: float = 1.0  # above 1, lowers the logits of tokens already in the text

    def __post_init__(self) -> None:
        for name, allowed in RANGES.items():
            allowed.check(name, getattr(self, name))

    def reseeded(self, ahead: int) -> "Sampler":
        """The same settings, with the seed that is `ahead` further on."""
        return replace(self, seed=(self.seed + ahead) % (MAX_SEED + 1))

    @property
    def cuts(self) -> bool:
        """Whether any setting removes unlikely tokens from the draw."""
        return self.top_k > 0 or self.top_p < 1 or self.min_p > 0


@short_repr
@dataclass(frozen=True, eq=False)
class Draw:
    """A chosen token, and what it was chosen from."""

    token_id: int
    probs: Array  # (vocabulary,): what the token was drawn from
    kept: Array  # (survivor,): the ids that were not cut, from the likeliest down
    roll: float | None = None  # where it fell from 0 to 1, with `kept` end to end; None if greedy

    def candidates(self, prediction: "Distribution", count: int) -> list[int]:
        """The ids of the chosen token and its closest rivals, by the model's order.

        A rival is likely either in the model's `prediction` or after the sampler's settings.
        """
        likely = {*prediction.order[:count].tolist(), *self.kept[:count].tolist()}
        rivals = sorted(
            likely - {self.token_id}, key=lambda id: -max(prediction.probs[id], self.probs[id])
        )
        return sorted([self.token_id, *rivals[: count - 1]], key=lambda id: -prediction.logits[id])


@short_repr
@dataclass(frozen=True, eq=False)
class Distribution:
    """A model's prediction of the token that follows `ids`."""

    logits: Array  # (vocabulary,)
    ids: Ids = ()  # the tokens that the model read

    @cached_property
    def order(self) -> Array:
        """(vocabulary,): token ids from the likeliest down."""
        order = np.argsort(-self.logits).astype(np.int32)
        best = np.flatnonzero(order == self.logits.argmax())[0]  # a tie goes the way greedy does
        order[[0, best]] = order[[best, 0]]
        return order

    @cached_property
    def probs(self) -> Array:
        """(vocabulary,): the model's own probabilities, at temperature 1 with nothing cut."""
        return softmax(self.logits)

    def rank(self, token: int) -> int:
        """The place of the token with this id, where 1 is the top guess."""
        return int(np.count_nonzero(self.logits > self.logits[token])) + 1

    def draw(self, sampler: Sampler, step: int) -> Draw:
        """Choose a token by `sampler`. The same seed, text and `step` give the same token."""
        source = self._penalised(sampler.repetition_penalty)
        probs = np.zeros(len(self.logits))
        if sampler.temperature == 0:
            best = int(source.logits.argmax())
            probs[best] = 1
            return Draw(best, probs, np.array([best]))

        survivors = _survivors(source.logits[source.order].astype(np.float64), sampler)
        kept = source.order[: len(survivors)]
        probs[kept] = survivors
        # Each token waits for a random time, shorter if it is likelier, and the first one wins.
        # That is an exact sample. Unlike a walk along the cumulative sum, it does not change
        # when the last digits of the probabilities do.
        text = crc32(np.array(self.ids, "<u4").tobytes())
        speeds = probs[kept] / _waiting_times(sampler.seed, text, step, len(probs))[kept]
        winner = int(speeds.argmax())
        # The winning time says nothing about who won, so it gives a fair spot in its stretch.
        roll = survivors[:winner].sum() + survivors[winner] * np.exp(-1 / speeds[winner])
        return Draw(int(kept[winner]), probs, kept, float(roll))

    def _penalised(self, penalty: float) -> "Distribution":
        if penalty == 1:
            return self
        logits, used = self.logits.copy(), list(set(self.ids))
        logits[used] = np.where(logits[used] < 0, logits[used] * penalty, logits[used] / penalty)
        return Distribution(logits, self.ids)


def _survivors(logits: Array, sampler: Sampler) -> Array:
    """From logits, highest first, to the probabilities of those that no setting cuts."""
    if 0 < sampler.top_k < len(logits):  # dividing by the temperature cannot change the order
        logits = logits[logits >= logits[sampler.top_k - 1]]
    with np.errstate(over="ignore"):
        probs = softmax((logits - logits[0]) / sampler.temperature)
    if sampler.top_p < 1:
        probs = probs[: np.searchsorted(probs.cumsum(), sampler.top_p) + 1]
    probs = probs[probs >= sampler.min_p * probs[0]]
    return np.asarray(probs / probs.sum())


@lru_cache(maxsize=16)
def _waiting_times(seed: int, text: int, step: int, vocabulary: int) -> Array:
    return np.random.default_rng([seed, text, step]).standard_exponential(vocabulary)
