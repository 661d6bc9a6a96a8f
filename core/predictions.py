"""A prediction at every position of one pass, scored against the token that really came next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from core.errors import InputError
from core.network import forward, prefixes
from core.network.forward import Mask
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import paced
from core.results import short_repr
from core.text.tokens import Ids, Tokens

TOP = 8
_ROWS_AT_ONCE = 128  # all the logits of a long text would take hundreds of megabytes
_BLOCK = 64
_GUESSES = "guesses"  # saved with a cache: the fields of `Guesses`


@short_repr
@dataclass(frozen=True, eq=False)
class Guesses:
    """For each row: the likeliest tokens, and how a given target fared."""

    top_ids: Array  # (row, TOP)
    top_probs: Array  # (row, TOP)
    ranks: Array  # (row,); 1 is the top guess
    log_probs: Array  # (row,); natural log


@torch.inference_mode()
def rate(logits: Tensor, targets: Sequence[int]) -> Guesses:
    """Turn `logits`, (row, vocabulary), into guesses, and score one id of `targets` for each row.

    It overwrites the logits, because new memory of that size is slow to get.
    """
    log_probs = torch.log_softmax(logits, -1, out=logits)
    top_log_probs, top_ids = _top(log_probs)
    wanted = log_probs.gather(1, torch.tensor(targets, device=logits.device)[:, None])
    ranks = 1 + log_probs.gt_(wanted).sum(-1).long()
    return Guesses(*map(array, (top_ids, top_log_probs.exp(), ranks, wanted[:, 0])))


def _top(values: Tensor) -> tuple[Tensor, Tensor]:
    """`values.topk(TOP)`, only faster: it searches just the blocks that have the highest peaks."""
    rows, size = values.shape
    if size < TOP * _BLOCK:
        return values.topk(TOP)
    blocks = values.unfold(1, _BLOCK, _BLOCK).amax(-1).topk(TOP).indices  # (row, TOP)
    places = torch.arange(size, device=values.device)
    in_blocks = (blocks[..., None] * _BLOCK + places[:_BLOCK]).flatten(1)
    left_over = places[size - size % _BLOCK :].expand(rows, -1)
    searched = torch.cat([in_blocks, left_over], 1)
    top = values.gather(1, searched).topk(TOP)
    return top.values, searched.gather(1, top.indices)


def guess(model: Model, vectors: Tensor, targets: Sequence[int]) -> Guesses:
    """Turn final `vectors`, (row, width), into guesses, and score one id of `targets` for each."""
    count = len(vectors)
    # Made in advance: small arrays, kept from chunk to chunk, would leave large holes in the heap.
    top_ids, top_probs = np.empty((count, TOP), np.int64), np.empty((count, TOP), np.float32)
    ranks, log_probs = np.empty(count, np.int64), np.empty(count, np.float32)
    for start in paced(range(0, count, _ROWS_AT_ONCE)):
        rows = slice(start, start + _ROWS_AT_ONCE)
        top_ids[rows], top_probs[rows], ranks[rows], log_probs[rows] = vars(
            rate(forward.logits(model, vectors[rows]), targets[rows])
        ).values()
    return Guesses(top_ids, top_probs, ranks, log_probs)


@dataclass(frozen=True, eq=False)
class Predictions(Guesses):
    """Every position has guesses. The last has no real next token, so it is not scored."""

    tokens: Tokens
    logits_shape: tuple[int, int]  # (position, vocabulary)

    def __repr__(self) -> str:
        return (
            f"Predictions({len(self.tokens):,} tokens, loss={self.loss:.4f}, "
            f"top guess right at {self.hits(1):,} of {len(self.ranks):,} positions)"
        )

    @property
    def probs(self) -> Array:
        """(position - 1,): the probability that each position gave its real next token."""
        probs: Array = np.exp(self.log_probs)
        return probs

    @property
    def surprises(self) -> Array:
        """(position - 1,): minus the natural log of each of those probabilities."""
        return -self.log_probs

    @property
    def loss(self) -> float:
        """The mean surprise, which is also called the cross-entropy."""
        return float(self.surprises.mean())

    @property
    def perplexity(self) -> float:
        """The number of equally likely tokens that would give the same loss."""
        return float(np.exp(self.loss))

    def hits(self, top: int) -> int:
        """At how many positions the real next token was among the `top` likeliest."""
        return int((self.ranks <= top).sum())

    def table(self) -> pd.DataFrame:
        """One row for each scored position."""
        return pd.DataFrame(
            {
                "Input": self.tokens.labels[:-1],
                "Target": self.tokens.labels[1:],
                "Rank": self.ranks,
                "Probability": self.probs,
                "Loss": self.surprises,
            }
        ).rename_axis("Position")


def scorable(model: Model, text: str) -> Tokens:
    """The tokens of `text`. It is an InputError unless `model` is causal and there are two."""
    model.require_causal()
    tokens = tokenize(model, text)
    if len(tokens) < 2:
        raise InputError("This needs at least two tokens: one to read and one to predict.")
    return tokens


def predict_all(
    model: Model, text: str, mask: Mask | None = None, off: Iterable[tuple[int, int]] = ()
) -> Predictions:
    """Score every real next token of `text` from a single pass.

    `mask` replaces the model's own: "bidirectional" lets each position read its answer. The
    (layer, head)s in `off` have their output set to zero, in this pass only. With neither, the pass
    skips a start that the model has scored lately.
    """
    tokens, heads_off = scorable(model, text), frozenset((layer, head) for layer, head in off)
    if mask is None and not heads_off:
        return _predictions(model, tokens, _guess_along(model, (*tokens.ids, 0)))
    vectors = forward.run(model, tokens.ids, forward.Pass(mask, heads_off))
    return _predictions(model, tokens, guess(model, vectors, (*tokens.ids[1:], 0)))


def log_probability(model: Model, text: str) -> float:
    """The natural log of the probability that `model` writes `text` after its start token.

    Unlike the loss, this is a sum and not a mean, and it scores the first token too.
    """
    model.require_causal()
    tokenize(model, text)  # refuses a text that is empty or too long
    ids = model.vocabulary.word(text).ids
    # The last token is only predicted, so even a text that fills the context has room for this.
    return float(_guess_along(model, (start_id(model), *ids)).log_probs.sum(dtype=np.float64))


def times_likelier(log_prob: float, other: float) -> tuple[float, int]:
    """One probability divided by another, from their natural logs: 2,500 times is (2.5, 3).

    The ratio comes as digits and a power of ten, because it is often too large for a float.
    """
    zeros, rest = divmod((log_prob - other) / np.log(10), 1)
    return float(10**rest), int(zeros)


def start_id(model: Model) -> int:
    """The id of the token that comes before a text: the start token, or else the end of another."""
    for token in getattr(model.config, "bos_token_id", None), *sorted(model.end_ids):
        if token is not None and token < model.anatomy.vocabulary:
            return int(token)
    raise InputError(f"{model.title} has no start token, so it cannot score a first token.")


def _guess_along(model: Model, ids: Ids) -> Guesses:
    """The guesses after each of the token `ids` but the last, with the next one as the target."""
    cache, done = prefixes.resume(model, ids[:-1], _GUESSES)
    start = max(0, done - 1)  # the last row that is saved may have had another target
    (vectors,) = forward.extend(model, [cache], cache.length - start, forward.Pass())
    parts = list(vars(guess(model, vectors, ids[start + 1 :])).values())
    if start:
        pairs = zip(cache.saved(_GUESSES), parts, strict=True)
        parts = [np.concatenate([array(earlier[:start]), new]) for earlier, new in pairs]
    cache.save(_GUESSES, tuple(map(torch.tensor, parts)))
    prefixes.keep(model, cache)
    return Guesses(*parts)


def _predictions(model: Model, tokens: Tokens, found: Guesses) -> Predictions:
    shape = len(tokens), model.anatomy.vocabulary
    return Predictions(
        found.top_ids, found.top_probs, found.ranks[:-1], found.log_probs[:-1], tokens, shape
    )
