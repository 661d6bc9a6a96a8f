"""From logits to a chosen token, by the same steps and in the same order as transformers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from zlib import crc32

import numpy as np

from core.limits import MAX_SEED, Range
from core.network.heads import Array, softmax
from core.results import computed_once, short_repr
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
    source: "Distribution"  # the logits that `probs` was made from, after any penalty
    survivors: int  # how many of the likeliest tokens were not cut
    spot: float | None = None  # where it fell in its own stretch, from 0 to 1; None if greedy

    @property
    def kept(self) -> Array:
        """(survivor,): the ids that were not cut, from the likeliest down."""
        if self.survivors == 1:
            return np.array([self.token_id])
        return self.source.order[: self.survivors]

    @computed_once
    def roll(self) -> float | None:
        """Where it fell from 0 to 1, with `kept` end to end. None if it was greedy."""
        if self.spot is None:
            return None
        likelier = self.kept[: np.argmax(self.kept == self.token_id)]
        return float(self.probs[likelier].sum() + self.probs[self.token_id] * self.spot)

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

    @computed_once
    def order(self) -> Array:
        """(vocabulary,): token ids from the likeliest down."""
        order = np.argsort(-self.logits).astype(np.int32)
        best = np.flatnonzero(order == self.logits.argmax())[0]  # a tie goes the way greedy does
        order[[0, best]] = order[[best, 0]]
        return order

    @computed_once
    def probs(self) -> Array:
        """(vocabulary,): the model's own probabilities, at temperature 1 with nothing cut."""
        return softmax(self.logits)

    def rank(self, token: int) -> int:
        """The place of the token with this id, where 1 is the top guess."""
        return int(np.count_nonzero(self.logits > self.logits[token])) + 1

    def draw(self, sampler: Sampler, step: int) -> Draw:
        """Choose a token by `sampler`. The same seed, text and `step` give the same token."""
        source = self._penalised(sampler.repetition_penalty)
        if sampler.temperature == 0:
            best, probs = int(source.logits.argmax()), np.zeros(len(self.logits))
            probs[best] = 1
            return Draw(best, probs, source, 1)

        probs, survivors = source._shaped(sampler)
        # Each token waits for a random time, shorter if it is likelier, and the first one wins.
        # That is an exact sample. Unlike a walk along the cumulative sum, it does not change
        # when the last digits of the probabilities do.
        text = crc32(np.array(self.ids, "<u4").tobytes())
        speeds = probs / _waiting_times(sampler.seed, text, step, len(probs))
        winner = int(speeds.argmax())
        # The winning time says nothing about who won, so it gives a fair spot in its stretch.
        return Draw(winner, probs, source, survivors, float(np.exp(-1 / speeds[winner])))

    def _shaped(self, sampler: Sampler) -> tuple[Array, int]:
        """Every token's probability under the sampler's settings, and how many are not cut."""
        if not sampler.cuts:
            return _at_temperature(self.logits, sampler.temperature), len(self.logits)
        descending = np.sort(self.logits)[::-1]  # far quicker than `order`
        survivors = _count_survivors(descending, sampler)
        kept = np.flatnonzero(self.logits >= descending[survivors - 1])
        if len(kept) > survivors:  # the cut falls inside a tie
            kept = self.order[:survivors]
        probs = np.zeros(len(self.logits))
        probs[kept] = _at_temperature(self.logits[kept], sampler.temperature)
        return probs, survivors

    def _penalised(self, penalty: float) -> "Distribution":
        if penalty == 1:
            return self
        logits, used = self.logits.copy(), list(set(self.ids))
        logits[used] = np.where(logits[used] < 0, logits[used] * penalty, logits[used] / penalty)
        return Distribution(logits, self.ids)


def _at_temperature(logits: Array, temperature: float) -> Array:
    """The softmax of `logits / temperature`, in float64, which any temperature above 0 fits."""
    with np.errstate(over="ignore"):
        return softmax((logits.astype(np.float64) - logits.max()) / temperature)


def _count_survivors(logits: Array, sampler: Sampler) -> int:
    """How many of these `logits`, which come highest first, no setting cuts."""
    if 0 < sampler.top_k < len(logits):  # dividing by the temperature cannot change the order
        logits = logits[logits >= logits[sampler.top_k - 1]]
    probs = _at_temperature(logits, sampler.temperature)
    if sampler.top_p < 1:
        probs = probs[: np.searchsorted(probs.cumsum(), sampler.top_p) + 1]
    return int(np.count_nonzero(probs >= sampler.min_p * probs[0]))


@lru_cache(maxsize=16)
def _waiting_times(seed: int, text: int, step: int, vocabulary: int) -> Array:
    return np.random.default_rng([seed, text, step]).standard_exponential(vocabulary)
