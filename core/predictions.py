"""A prediction at every position of one pass, scored against the token that really came next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from core.attention import Attention
from core.errors import InputError
from core.network import forward
from core.network.forward import Mask
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import paced
from core.text.tokens import Tokens

TOP = 8
_ROWS_AT_ONCE = 128  # all the logits of a long text would take hundreds of megabytes


@dataclass(frozen=True, eq=False)
class Guesses:
    """For each row: the likeliest tokens, and how a given target fared."""

    top_ids: Array  # (row, TOP)
    top_probs: Array
    ranks: Array  # (row,); 1 is the top guess
    log_probs: Array  # (row,); natural log


@torch.inference_mode()
def rate(logits: Tensor, targets: Sequence[int]) -> Guesses:
    """Guesses from (row, vocabulary) logits. It overwrites them, as new memory is slow."""
    log_probs = torch.log_softmax(logits, -1, out=logits)
    top = log_probs.topk(TOP)
    wanted = log_probs.gather(1, torch.tensor(targets, device=logits.device)[:, None])
    ranks = 1 + log_probs.gt_(wanted).sum(-1).long()
    return Guesses(*map(array, (top.indices, top.values.exp(), ranks, wanted[:, 0])))


def guess(model: Model, vectors: Tensor, targets: Sequence[int]) -> Guesses:
    """Turn final vectors into guesses, and score one target for each."""
    chunks = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(vectors), _ROWS_AT_ONCE)]
    parts = (
        vars(rate(forward.logits(model, vectors[rows]), targets[rows])).values()
        for rows in paced(chunks)
    )
    return Guesses(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Predictions(Guesses):
    """Every position has guesses. The last has no real next token, so it is not scored."""

    tokens: Tokens
    logits_shape: tuple[int, int]

    @property
    def loss(self) -> float:
        return float(-self.log_probs.mean())

    @property
    def perplexity(self) -> float:
        return float(np.exp(self.loss))

    def hits(self, top: int) -> int:
        return int((self.ranks <= top).sum())

    def table(self) -> pd.DataFrame:
        """One row for each scored position."""
        return pd.DataFrame(
            {
                "Input": self.tokens.labels[:-1],
                "Target": self.tokens.labels[1:],
                "Rank": self.ranks,
                "Probability": np.exp(self.log_probs),
                "Loss": -self.log_probs,
            }
        ).rename_axis("Position")


def scorable(model: Model, text: str) -> Tokens:
    model.require_causal()
    tokens = tokenize(model, text)
    if len(tokens) < 2:
        raise InputError("This needs at least two tokens: one to read and one to predict.")
    return tokens


def predict_all(model: Model, text: str, mask: Mask | None = None) -> Predictions:
    """Score every real next token of `text` from a single pass."""
    tokens = scorable(model, text)
    return _score(model, tokens, forward.run(model, tokens.ids, forward.Pass(mask)))


def predict_from(model: Model, run: Attention) -> Predictions:
    """The same scores, from a pass that is at hand."""
    return _score(model, run.tokens, run.vectors)


def _score(model: Model, tokens: Tokens, vectors: Tensor) -> Predictions:
    found = guess(model, vectors, (*tokens.ids[1:], 0))
    shape = len(tokens), model.anatomy.vocabulary
    return Predictions(
        found.top_ids, found.top_probs, found.ranks[:-1], found.log_probs[:-1], tokens, shape
    )
