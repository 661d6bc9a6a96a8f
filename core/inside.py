"""Every vector of one pass, for a few neighbouring positions."""

from dataclasses import dataclass

import numpy as np
import torch

from core.errors import InputError
from core.network import forward
from core.network.heads import Array, Heads, array
from core.network.model import Model, tokenize
from core.predictions import Guesses, guess, rate
from core.text.tokens import Tokens

SPAN = 6


@dataclass(frozen=True, eq=False)
class Trace:
    tokens: Tokens
    positions: range
    activations: dict[tuple[str, int], Array]
    heads: tuple[Heads, ...]
    values: tuple[Array, ...]  # [layer]: (kv head, position, d)
    side_by_side: bool  # attention and feed-forward both read the layer's input
    guesses: Guesses

    def vector(self, name: str, position: int, layer: int = 0) -> Array:
        """By name: token, position, final and logits; and for each layer input, norm 1, mixed
        (head, d), attention, before norm 2, norm 2, hidden, feed-forward and output."""
        return np.asarray(self.activations[name, layer][position - self.positions.start])


def span_around(position: int, length: int) -> range:
    """The SPAN positions that are traced together with this one."""
    start = max(0, min(position // SPAN * SPAN, length - SPAN))
    return range(start, min(start + SPAN, length))


def trace(model: Model, text: str, positions: range | None = None) -> Trace:
    """Record a pass at `positions`, by default the last few."""
    model.require_causal()
    tokens = tokenize(model, text)
    positions = positions or span_around(len(tokens) - 1, len(tokens))
    this_pass = forward.Pass(record=True, watch=torch.tensor(positions, device=model.device))
    final = forward.run(model, tokens.ids, this_pass)[list(positions)]
    activations = {key: array(vectors) for key, vectors in this_pass.activations.items()}
    logits = forward.logits(model, final)
    activations["final", 0], activations["logits", 0] = array(final), array(logits).copy()
    return Trace(
        tokens,
        positions,
        activations,
        tuple(heads for (heads,) in this_pass.heads),
        tuple(map(array, this_pass.values)),
        _wired_side_by_side(model, activations),
        rate(logits, [0] * len(positions)),
    )


def _wired_side_by_side(model: Model, activations: dict[tuple[str, int], Array]) -> bool:
    """Check the recorded vectors against the wiring that the picture draws, or refuse."""
    names = "input", "before norm 1", "attention", "before norm 2", "feed-forward", "output"
    if model.final_norm and all((name, 0) in activations for name in (*names, "hidden")):
        start, first, attention, second, feed_forward, output = (
            activations[name, 0] for name in names
        )
        side_by_side = np.array_equal(second, start)
        sums = [
            (start, activations["token", 0] + activations.get(("position", 0), 0)),
            (first, start),
            (second, start if side_by_side else start + attention),
            (output, start + attention + feed_forward),
        ]
        if all(np.allclose(a, b, rtol=1e-4, atol=1e-4) for a, b in sums):
            return side_by_side
    raise InputError(
        f"{model.title}'s layers are not wired as this picture draws them, so it would be false. "
        "Choose another model."
    )


@dataclass(frozen=True, eq=False)
class Lens:
    """The top guess if the model stopped after each layer. Each array is (layer, position)."""

    top_ids: Array
    top_probs: Array

    def settles_at(self, column: int) -> int:
        """The first layer from which the guess stays the final one."""
        differs = np.flatnonzero(self.top_ids[:, column] != self.top_ids[-1, column])
        return int(differs[-1]) + 1 if len(differs) else 0


@torch.inference_mode()
def logit_lens(model: Model, traced: Trace) -> Lens:
    """Put each layer's output through the final norm and the output head."""
    assert model.final_norm is not None  # `trace` refuses a model without one
    layers = model.anatomy.layers
    outputs = np.concatenate([traced.activations["output", layer] for layer in range(layers)])
    vectors = model.final_norm(torch.from_numpy(outputs).to(model.device))
    found = guess(model, vectors, [0] * len(vectors))
    return Lens(found.top_ids[:, 0].reshape(layers, -1), found.top_probs[:, 0].reshape(layers, -1))


def at_two_positions(model: Model, token: int, first: int, second: int) -> dict[str, Array]:
    """One token's vectors, each (2, width), at two positions of a text that only repeats it.

    Its "key" in layer 0 is made before any token has read another, so only position can move it.
    """
    if not all(0 <= at < model.vocabulary.limit for at in (first, second)):
        raise InputError(f"A position must be from 0 to {model.vocabulary.limit - 1:,}.")
    this_pass = forward.Pass(record=True, watch=torch.tensor([first, second], device=model.device))
    forward.run(model, [token] * (max(first, second) + 1), this_pass)
    names = [name for name in ("token", "position", "input") if (name, 0) in this_pass.activations]
    keys = this_pass.heads[0][0].keys[:, [first, second]].transpose(0, 1).flatten(1)
    return {name: array(this_pass.activations[name, 0]) for name in names} | {"key": array(keys)}


def likeness(pair: Array) -> float:
    """The cosine of the angle between two vectors: 1 if they point the same way."""
    a, b = pair.astype(np.float64)
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))


def shapes(batch: int, tokens: int, width: int, vocabulary: int) -> dict[str, tuple[int, ...]]:
    """The shape of the tensor after each stage."""
    return {
        "Token ids": (batch, tokens),
        "After the embedding": (batch, tokens, width),
        "After each layer": (batch, tokens, width),
        "After the output head": (batch, tokens, vocabulary),
        "Logits, flattened for the loss": (batch * tokens, vocabulary),
        "Targets, flattened": (batch * tokens,),
    }
