"""Every vector of one pass, for a few neighbouring positions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from core.attention import QUERIES, record_part
from core.errors import InputError
from core.network import forward, prefixes
from core.network.heads import Array, Heads, array, shareable
from core.network.model import Model, tokenize
from core.predictions import Guesses, guess, rate
from core.results import short_repr
from core.sampling import Distribution
from core.text.tokens import Tokens

SPAN = 10  # the positions that are traced together


@short_repr
@dataclass(frozen=True, eq=False)
class Trace:
    """One pass over `tokens`, with all that it computed at `positions`."""

    tokens: Tokens
    positions: range
    activations: dict[tuple[str, int], Array]  # by (name, layer): a vector for each position
    heads: tuple[Heads, ...]  # one for each layer
    values: Tensor  # (layer, key/value head, position, head size)
    guesses: Guesses  # a row for each of `positions`

    def vector(self, name: str, position: int, layer: int = 0) -> Array:
        """One position's vector, by name.

        Outside the layers there are "token", "position", "final" and "logits". In each `layer`
        there are "input", "norm 1", "mixed" (head, head size), "attention", "before norm 2",
        "norm 2", "hidden", "feed-forward" and "output".
        """
        return np.asarray(self.activations[name, layer][position - self.positions.start])

    def prediction(self, position: int) -> Distribution:
        """The model's prediction of the token after `position`."""
        return Distribution(self.vector("logits", position), self.tokens.ids[: position + 1])

    def weights(self, layer: int, head: int) -> Array:
        """One head's attention from each traced position to every token: (position, token)."""
        return self.heads[layer].weights(head, list(self.positions))

    def most_read(self, position: int, layer: int, head: int) -> tuple[int, float]:
        """The position that one head reads most from `position`, and its weight.

        Heads park spare weight on the first token, so that wins only if no other gets a tenth.
        """
        row = self.heads[layer].weights(head, [position])[0]
        others = row[1:]
        most = 1 + int(others.argmax()) if (others >= 0.1).any() else int(row.argmax())
        return most, float(row[most])

    def weights_on(self, runs: Sequence[range], layer: int, head: int) -> Array:
        """The same weights, summed over each of these `runs` of tokens: (position, run)."""
        weights = self.weights(layer, head)
        return np.column_stack([weights[:, run.start : run.stop].sum(1) for run in runs])

    def query_key_value(self, position: int, layer: int, head: int) -> dict[str, Array]:
        """The three vectors, each (head size,), that one head makes for any position."""
        heads = self.heads[layer]
        shared = heads.shared_head(head)
        return {  # copies, because later passes read the originals
            "query": array(heads.queries[head, position]).copy(),
            "key": array(heads.keys[shared, position]).copy(),
            "value": array(self.values[layer, shared, position]).copy(),
        }

    def busiest_units(self, layer: int, count: int) -> Array | None:
        """The `count` feed-forward units that some position uses most: (position, count).

        Each row is scaled to its own largest number. None if the layer has no one such network.
        """
        hidden = self.activations.get(("hidden", layer))
        if hidden is None:
            return None
        relative = hidden / np.maximum(np.abs(hidden).max(1, keepdims=True), 1e-30)
        busiest = np.argsort(-np.abs(relative).max(0), kind="stable")[:count]
        return np.asarray(relative[:, np.sort(busiest)])

    def telling_head(self) -> tuple[int, int]:
        """The (layer, head) in which the last traced token looks hardest at one distant token.

        It is from the last third of the layers, where a guess takes shape. The first token, the
        token itself and its neighbour do not count, since many heads read those in any text.
        """
        last, first_layer = self.positions[-1], len(self.heads) * 2 // 3
        rows = np.stack([heads.weights(None, [last])[:, 0] for heads in self.heads[first_layer:]])
        distant = rows[..., 1 : last - 1] if last > 2 else rows[..., min(1, last) : 2]
        layer, head, _ = np.unravel_index(distant.argmax(), distant.shape)
        return first_layer + int(layer), int(head)

    @property
    def side_by_side(self) -> bool:
        """Whether the feed-forward network reads the layer's input, as attention does."""
        return np.array_equal(self.activations["before norm 2", 0], self.activations["input", 0])


def span_around(position: int, length: int) -> range:
    """The positions that are traced together with this one, in a text of `length` tokens."""
    end = length - (length - 1 - position) // SPAN * SPAN
    start = end - SPAN if end > SPAN + 1 else 0  # a single first token is not left by itself
    return range(start, min(max(end, SPAN), length))


def record(model: Model, ids: tuple[int, ...], positions: range) -> Trace:
    """Run the token `ids` through any causal model, and keep what it computed at `positions`.

    Of a text that the model has read lately, only those positions are run again.
    """
    model.require_causal()
    cache, done = prefixes.resume(model, ids, QUERIES)
    if positions.stop <= done < len(ids):  # what is new lies further on, so it gets its own pass
        record_part(model, cache, range(done, len(ids)))
        done = len(ids)
    part = range(min(done, positions.start), positions.stop if done == len(ids) else len(ids))
    this_pass = forward.Pass(watch=torch.tensor(positions, device=model.device) - part.start)
    heads, vectors = record_part(model, cache, part, this_pass)
    final = vectors[list(positions)]
    activations = {key: array(vectors) for key, vectors in this_pass.activations.items()}
    logits = forward.logits(model, final)
    activations["final", 0], activations["logits", 0] = array(final), array(logits).copy()
    return Trace(
        model.vocabulary.spell(ids),
        positions,
        activations,
        heads,
        shareable(cache.slots()[1][:, 0]),
        rate(logits, [0] * len(positions)),
    )


def trace(model: Model, text: str, positions: range | None = None) -> Trace:
    """Record a pass over `text` at `positions`, by default the last few.

    A model whose layers lack a vector that `Trace.vector` names is refused.
    """
    ids = tokenize(model, text).ids
    traced = record(model, ids, positions or span_around(len(ids) - 1, len(ids)))
    require_usual_wiring(model, traced)
    return traced


def require_usual_wiring(model: Model, traced: Trace) -> None:
    """Raise an InputError unless the `traced` vectors add up as the usual block diagram says."""
    if model.anatomy.experts:
        raise InputError(
            f"{model.title} is a mixture of experts: each token goes through a few of "
            f"{model.anatomy.experts} feed-forward networks. This picture draws only one, so it "
            "would be false. Choose another model."
        )
    first = {name: vectors for (name, layer), vectors in traced.activations.items() if layer == 0}
    needed = {"before norm 1", "attention", "before norm 2", "hidden", "feed-forward"}
    if model.final_norm and needed <= first.keys():
        attended = first["input"] + first["attention"]
        sums = [
            (first["input"], first["token"] + first.get("position", 0)),
            (first["before norm 1"], first["input"]),
            (first["before norm 2"], first["input"] if traced.side_by_side else attended),
            (first["output"], attended + first["feed-forward"]),
        ]
        if all(a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-4) for a, b in sums):
            return
    raise InputError(
        f"{model.title}'s layers are not wired as this picture draws them, so it would be false. "
        "Choose another model."
    )


@short_repr
@dataclass(frozen=True, eq=False)
class Lens:
    """The top guess if the model stopped after each layer. Each array is (layer, position)."""

    top_ids: Array
    top_probs: Array

    def appears_at(self, column: int) -> int:
        """The first layer whose guess in this `column` is the final one."""
        return int(np.argmax(self.top_ids[:, column] == self.top_ids[-1, column]))

    def settles_at(self, column: int) -> int:
        """The first layer from which the guess in this `column` stays the final one."""
        differs = np.flatnonzero(self.top_ids[:, column] != self.top_ids[-1, column])
        return int(differs[-1]) + 1 if len(differs) else 0


@torch.inference_mode()
def logit_lens(model: Model, traced: Trace, positions: range | None = None) -> Lens:
    """Put each layer's output through the final norm and the output head.

    There is a column for each of `positions`, which are by default all that were `traced`.
    """
    layers = model.anatomy.layers
    outputs = [
        traced.vector("output", at, layer)
        for layer in range(layers)
        for at in positions or traced.positions
    ]
    vectors = torch.from_numpy(np.stack(outputs)).to(model.device)
    if model.final_norm:
        vectors = model.final_norm(vectors)
    found = guess(model, vectors, [0] * len(vectors))
    return Lens(found.top_ids[:, 0].reshape(layers, -1), found.top_probs[:, 0].reshape(layers, -1))


def at_two_positions(model: Model, token: int, first: int, second: int) -> dict[str, Array]:
    """The vectors of the `token` id at two positions of a text that only repeats it.

    Each is (2, width): "token", "input", "key" and, if one is added, "position".
    Its "key" in layer 0 is made before any token has read another, so only position can move it.
    """
    if not all(0 <= at < model.vocabulary.limit for at in (first, second)):
        raise InputError(f"A position must be from 0 to {model.vocabulary.limit - 1:,}.")
    this_pass = forward.Pass(record=[0], watch=torch.tensor([first, second], device=model.device))
    forward.run(model, [token] * (max(first, second) + 1), this_pass)
    names = [name for name in ("token", "position", "input") if (name, 0) in this_pass.activations]
    keys = this_pass.heads[0][0].keys[:, [first, second]].transpose(0, 1).flatten(1)
    return {name: array(this_pass.activations[name, 0]) for name in names} | {"key": array(keys)}


def cosine(pair: Array) -> float:
    """The cosine of the angle within a (2, width) `pair`: 1 if they point the same way."""
    a, b = pair.astype(np.float64)
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))


def shapes(batch: int, tokens: int, width: int, vocabulary: int) -> dict[str, tuple[int, ...]]:
    """The shape of the tensor after each stage, for `batch` texts of `tokens` tokens each."""
    return {
        "Token ids": (batch, tokens),
        "After the embedding": (batch, tokens, width),
        "After each layer": (batch, tokens, width),
        "After the output head": (batch, tokens, vocabulary),
        "Logits, flattened for the loss": (batch * tokens, vocabulary),
        "Targets, flattened": (batch * tokens,),
    }
