"""Who reads whom: the scores, mask and weights of every head for one text."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from core.errors import InputError
from core.network import forward
from core.network.forward import Mask
from core.network.heads import ALL, Array, Heads, Rows
from core.network.model import Model, tokenize
from core.pauses import paced
from core.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Attention:
    """One recorded pass. Grids are (query, key); a head of None is the layer's mean."""

    tokens: Tokens
    layers: tuple[Heads, ...]
    vectors: Tensor  # (position, width): what the output head is given
    mask: Mask | None = None  # what it ran under, if not the model's own

    def allowed(self, layer: int, rows: Rows = ALL) -> Array:
        return self._layer(layer, None).allowed(rows)

    def scores(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return self._grid(Heads.scores, layer, head, rows)

    def masked(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return self._grid(Heads.masked, layer, head, rows)

    def weights(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        return self._grid(Heads.weights, layer, head, rows)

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
        total = sum(
            np.triu(heads.weights(None, rows).mean(0), rows.start + 1).sum(dtype=np.float64)
            for heads in paced(self.layers)
            for rows in heads.slabs()
        )
        return float(total) / len(self) / len(self.tokens)

    def __len__(self) -> int:
        return len(self.layers)

    def _grid(
        self,
        stage: Callable[[Heads, int | None, Rows], Array],
        layer: int,
        head: int | None,
        rows: Rows,
    ) -> Array:
        heads = self._layer(layer, head)
        if head is not None:
            return stage(heads, head, rows)
        slabs = heads.slabs() if rows == ALL else [rows]
        return np.concatenate([stage(heads, None, slab).mean(0) for slab in slabs])

    def _layer(self, layer: int, head: int | None) -> Heads:
        if not 0 <= layer < len(self):
            raise InputError(f"The layer must be from 0 to {len(self) - 1}.")
        if head is not None and not 0 <= head < len(self.layers[layer]):
            raise InputError(f"The head must be from 0 to {len(self.layers[layer]) - 1}.")
        return self.layers[layer]


def attend(model: Model, text: str, mask: Mask | None = None) -> Attention:
    """Run `text` once, under the model's own mask or the one named."""
    tokens = tokenize(model, text)
    this_pass = forward.Pass(mask, record=True)
    vectors = forward.run(model, tokens.ids, this_pass)
    return Attention(tokens, tuple(heads for (heads,) in this_pass.heads), vectors, mask)
