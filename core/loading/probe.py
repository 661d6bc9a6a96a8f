"""The check that every model must pass on loading: it gives plain transformers' numbers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from core.errors import InputError
from core.network import forward
from core.network.cache import Cache
from core.network.model import Model
from core.text.tokens import Ids, Vocabulary

_TEXT = "The robot lifted the heavy ball"
_WEIGHT_TOLERANCE = 0.02  # Pythia's huge scores round by 0.004; another design differs by far more
_LOGIT_TOLERANCE = 0.002  # as a share of the logits' spread; rounding gives under 0.0001


@dataclass(frozen=True, eq=False)
class Probe:
    """What plain transformers gave for a short text."""

    ids: Ids
    logits: Tensor  # (position, vocabulary)
    weights: list[Tensor]  # [layer]: (head, query, key)


@torch.inference_mode()
def plain_probe(network: Any, vocabulary: Vocabulary) -> Probe:
    """Run the short text through `network` as transformers loaded it, before any change."""
    ids = vocabulary.tokenize(_TEXT).ids
    output = network(torch.tensor([ids]), output_attentions=True, use_cache=False)
    return Probe(ids, output.logits[0], [weights[0] for weights in output.attentions or ()])


def compare(model: Model, plain: Probe) -> None:
    """Raise an InputError that gives the reason, unless `model` behaves as `plain` did."""
    this_pass = forward.Pass(record=range(model.anatomy.layers))
    vectors = forward.run(model, plain.ids, this_pass)
    if not len(this_pass.heads) == len(plain.weights) == model.anatomy.layers:
        raise InputError("not every layer uses attention that transformers lets us record")
    if model.causal and any(weights.triu(1).any() for weights in plain.weights):
        raise InputError("its tokens also attend to later ones, so it cannot predict the next one")

    weight_gaps = [
        (torch.from_numpy(heads.weights(None)) - weights).abs().max()
        for (heads,), weights in zip(this_pass.heads, plain.weights, strict=True)
    ]
    same_weights = all(gap < _WEIGHT_TOLERANCE for gap in weight_gaps)
    if not (same_weights and _agree(forward.logits(model, vectors), plain.logits)):
        raise InputError("its numbers here would differ from those of plain transformers")

    if model.causal:
        cache = Cache.for_prompt(model.anatomy.layers, plain.ids)
        parts = [
            forward.extend(model, [cache.first(stop)], stop - start, forward.Pass())[0]
            for start, stop in pairwise([0, 2, cache.length - 1, cache.length])
        ]
        if not _agree(forward.logits(model, torch.cat(parts)), plain.logits):
            raise InputError(
                "decoding it one token at a time here would give other numbers than plain "
                "transformers does"
            )


def _agree(logits: Tensor, expected: Tensor) -> bool:
    """Whether two sets of (row, vocabulary) logits differ by rounding alone.

    Probabilities would not do: in a barely trained model all are tiny, and so are their errors.
    """
    ours, theirs = logits.cpu().log_softmax(-1), expected.log_softmax(-1)
    return bool(((ours - theirs).abs().mean(-1) <= _LOGIT_TOLERANCE * theirs.std(-1)).all())
