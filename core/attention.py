"""Who reads whom: the scores, mask and weights of every head for one text."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from core import forward
from core.errors import InputError
from core.forward import Mask
from core.heads import ALL, Array, Heads, Rows
from core.models import Model
from core.pauses import paced
from core.tokens import Tokens, tokenize


@dataclass(frozen=True, eq=False)
class Attention:
    """One recorded pass. Grids are (query, key); a head of None is the layer's mean."""

    tokens: Tokens
    layers: tuple[Heads, ...]
    vectors: Tensor  # (position, width): what the output head is given

    def allowed(self, layer: int, rows: Rows = ALL) -> Array:
        return self._layer(layer, None).allowed(rows)

    def scores(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return _one_grid(self._layer(layer, head).scores(head, rows))

    def masked(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return _one_grid(self._layer(layer, head).masked(head, rows))

    def weights(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return _one_grid(self._layer(layer, head).weights(head, rows))

    def thumbnails(self, size: int) -> Array:
        """(layer, head, row, column) for every head, then the layer's mean, at most `size` a side.

        A longer text keeps evenly spaced rows, and adds up the weights of neighbouring columns.
        """
        edges = np.linspace(0, len(self.tokens), min(size, len(self.tokens)) + 1).astype(int)
        rows = [end - 1 for _, end in pairwise(edges)]
        grids = np.stack(
            [np.add.reduceat(layer.weights(None, rows), edges[:-1], -1) for layer in self.layers]
        )
        return np.concatenate([grids, grids.mean(1, keepdims=True)], axis=1)

    def future_share(self) -> float:
        """The share of all attention weight that falls on later tokens."""
        shares = [np.triu(self.weights(layer, None), 1).sum() for layer in paced(range(len(self)))]
        return float(np.mean(shares)) / len(self.tokens)

    def __len__(self) -> int:
        return len(self.layers)

    def _layer(self, layer: int, head: int | None) -> Heads:
        if not 0 <= layer < len(self):
            raise InputError(f"The layer must be from 0 to {len(self) - 1}.")
        if head is not None and not 0 <= head < len(self.layers[layer]):
            raise InputError(f"The head must be from 0 to {len(self.layers[layer]) - 1}.")
        return self.layers[layer]


def _one_grid(grids: Array) -> Array:
    return grids.mean(0) if grids.ndim == 3 else grids


def attend(model: Model, text: str, mask: Mask | None = None) -> Attention:
    """Run `text` once, under the model's own mask or the one named."""
    tokens = tokenize(model, text)
    orders = forward.Pass(mask, record=True)
    vectors = forward.run(model, tokens.ids, orders)
    return Attention(tokens, tuple(heads for (heads,) in orders.heads), vectors)


def mask_rule(size: int, causal: bool, rows: Rows = ALL) -> Array:
    """The bare rule, (query, key): true where reading is allowed. It needs no model."""
    positions = np.arange(size)
    return (positions <= positions[rows, None]) | (not causal)
