"""Two tests of the claim that one pass scores every next token."""

from dataclasses import dataclass
from statistics import median
from time import perf_counter

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model
from core.pauses import listening, paced, pause
from core.predictions import scorable
from core.results import short_repr
from core.text.tokens import Tokens

MAX_PREFIXES = 64
MAX_SHIFTED = 256
ROUNDING = 0.01  # the largest gap between probabilities that float32 rounding can explain


@short_repr
@dataclass(frozen=True, eq=False)
class PrefixCheck:
    """The predictions of one pass over a text, beside those of one pass for each prefix."""

    tokens: Tokens
    gaps: Array  # (position,): the largest difference in any token's probability
    same_guesses: int  # the positions at which both have the same top guess
    one_pass_seconds: float  # the median of three
    many_passes_seconds: float
    top_ids: Array  # (2, position): the top guess in the one pass, then in the prefix's own
    top_probs: Array  # (2, position)

    @property
    def only_rounding(self) -> bool:
        """Whether the two agree as closely as float32 arithmetic can be expected to."""
        return bool(self.gaps.max() < ROUNDING)


def prefix_check(model: Model, text: str, mask: forward.Mask | None = None) -> PrefixCheck:
    """Predict at the first MAX_PREFIXES positions in one pass, then with a pass for each prefix.

    `mask` replaces the model's own in all of these passes over `text`.
    """
    ids = scorable(model, text).ids[:MAX_PREFIXES]

    def timed(length: int, rows: slice) -> tuple[torch.Tensor, float]:
        pause()
        with listening(None):
            start = perf_counter()
            vectors = forward.run(model, ids[:length], forward.Pass(mask))
            probs = forward.logits(model, vectors[rows]).softmax(-1).cpu()
            return probs, perf_counter() - start

    together, one_pass = timed(len(ids), slice(None))
    tokens, many_passes = model.vocabulary.spell(ids), 0.0
    gaps = np.full(len(ids), np.nan, np.float32)
    top_ids, top_probs = np.full((2, len(ids)), -1), np.stack([gaps, gaps])
    top_probs[0], top_ids[0] = map(array, together.max(-1))

    def so_far() -> PrefixCheck:
        same = int((top_ids[0] == top_ids[1]).sum())
        return PrefixCheck(
            tokens, gaps.copy(), same, one_pass, many_passes, top_ids.copy(), top_probs.copy()
        )

    for at in paced(range(len(ids)), so_far, timed=True):
        (alone,), seconds = timed(at + 1, slice(at, None))
        gaps[at] = float((together[at] - alone).abs().max())
        top_probs[1, at], top_ids[1, at] = map(array, alone.max(-1))
        many_passes += seconds
    # A single timing is easily disturbed, as by a browser that is painting the click.
    one_pass = median([one_pass, *(timed(len(ids), slice(None))[1] for _ in range(2))])
    return so_far()


@short_repr
@dataclass(frozen=True)
class ShiftCheck:
    """The loss of one pass against several choices of target, and as transformers reports it."""

    tokens: Tokens
    losses: dict[int, float]  # by shift
    library_loss: float

    @property
    def matching(self) -> list[int]:
        """The shifts whose loss is the one that transformers reports."""
        return [s for s, loss in self.losses.items() if np.isclose(loss, self.library_loss, 1e-4)]


def shift_check(model: Model, text: str) -> ShiftCheck:
    """Score the first MAX_SHIFTED tokens of `text` against targets shifted by 0, 1 and 2."""
    tokens = model.vocabulary.spell(scorable(model, text).ids[:MAX_SHIFTED])
    ids = torch.tensor(tokens.ids, device=model.device)
    vectors = forward.run(model, tokens.ids)
    with torch.inference_mode():
        output = model.head(inputs_embeds=vectors[None], labels=ids[None])
        losses = {
            shift: float(cross_entropy(output.logits[0, : len(ids) - shift], ids[shift:]))
            for shift in range(min(3, len(ids)))
        }
    return ShiftCheck(tokens, losses, float(output.loss))
