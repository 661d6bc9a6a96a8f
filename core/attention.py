"""Who reads whom: the scores, mask and weights of every head for one text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from core.errors import InputError
from core.network import forward, prefixes
from core.network.cache import Cache
from core.network.forward import Mask
from core.network.heads import ALL, Array, Heads, Rows, shareable
from core.network.keeper import new_block
from core.network.model import Model, tokenize
from core.pauses import paced
from core.text.tokens import Tokens

QUERIES = "queries"  # saved with a cache: the final vectors, and all layers' queries


@dataclass(frozen=True, eq=False)
class Attention:
    """The attention of every layer, recorded in one pass. `len` gives the number of layers.

    A grid is a NumPy array (query, key): one row for each token that reads, and one column for each
    token that is read. Its methods take a `layer` and a `head`, both counted from 0. A head of None
    gives the mean of the layer's heads. `rows` is a slice or a list that picks the queries.
    """

    tokens: Tokens
    layers: tuple[Heads, ...]
    vectors: Tensor  # (position, width): what the output head is given
    mask: Mask | None = None  # what it ran under, if not the model's own

    def allowed(self, layer: int, rows: Rows = ALL) -> Array:
        """The mask of a layer, (query, key): true where the query may read the key."""
        return self._layer(layer, None).allowed(rows)

    def scores(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of each query's scaled dot product with each key, before the mask."""
        return self._grid(Heads.scores, layer, head, rows)

    def masked(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of scores after the mask, which writes −∞ over those that it blocks."""
        return self._grid(Heads.masked, layer, head, rows)

    def weights(self, layer: int, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of attention weights: the softmax of each row of masked scores."""
        return self._grid(Heads.weights, layer, head, rows)

    def between(self, query: int, key: int) -> Array:
        """(layer, head): the weight that the token at `query` gives the one at `key`."""
        if not (0 <= query < len(self.tokens) and 0 <= key < len(self.tokens)):
            raise InputError(f"A position must be from 0 to {len(self.tokens) - 1}.")
        return np.stack([heads.weights(None, [query])[:, 0, key] for heads in self.layers])

    def strongest_head(self, query: int, key: int) -> tuple[int, int] | None:
        """The (layer, head) in which the token at `query` gives most weight to the one at `key`.

        None if no head gives it any, as when the mask blocks the pair.
        """
        weights = self.between(query, key)
        layer, head = np.unravel_index(weights.argmax(), weights.shape)
        return (int(layer), int(head)) if weights.any() else None

    def local_layers(self) -> list[int]:
        """The layers that block some token of this text only because it is far away."""
        last_row = (heads.allowed([-1]) for heads in self.layers)  # no causal mask blocks any of it
        return [layer for layer, allowed in enumerate(last_row) if not allowed.all()]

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

    def __repr__(self) -> str:
        mask = f", mask={self.mask!r}" if self.mask else ""
        sizes = f"tokens={len(self.tokens)}, layers={len(self)}, heads={len(self.layers[0])}"
        return f"Attention({sizes}{mask})"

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
    """Run `text` through `model` once, and record its attention.

    `mask` replaces the model's own: "causal", "bidirectional", or "zero", which is a causal mask
    that writes 0 in place of −∞. Naming any mask makes the pass a whole one. Otherwise, a causal
    model skips a start that it has read lately.
    """
    tokens = tokenize(model, text)
    if mask is not None or not model.causal:
        this_pass = forward.Pass(mask, record=range(model.anatomy.layers))
        vectors = forward.run(model, tokens.ids, this_pass)
        return Attention(tokens, tuple(heads for (heads,) in this_pass.heads), vectors, mask)
    cache, done = prefixes.resume(model, tokens.ids, QUERIES)
    start = min(done, len(tokens) - 1)  # only a pass tells each layer's scale and window
    layers, vectors = record_part(model, cache, range(start, len(tokens)))
    return Attention(tokens, layers, vectors)


@torch.inference_mode()
def record_part(
    model: Model, cache: Cache, part: range, this_pass: forward.Pass | None = None
) -> tuple[tuple[Heads, ...], Tensor]:
    """Each layer's attention and the final vectors of a whole text, from a pass over `part` of it.

    All other positions must have their QUERIES saved with the `cache`.
    """
    this_pass = this_pass or forward.Pass()
    this_pass.record = range(model.anatomy.layers)
    (vectors,) = forward.extend(model, [cache.first(part.stop)], len(part), this_pass)
    queries = this_pass.blocks["queries"][:, 0].movedim(2, 0)  # (position, layer, head, d)
    if cache.count_saved(QUERIES) == cache.length:
        vectors, queries = cache.saved(QUERIES)
    elif part.start:
        old_vectors, old_queries = (rows[: part.start] for rows in cache.saved(QUERIES))
        vectors = torch.cat([old_vectors, vectors])
        block = new_block(queries, cache.length, *queries.shape[1:])
        queries = torch.cat([old_queries, queries], out=block)
    cache.save(QUERIES, (vectors, queries))
    prefixes.keep(model, cache)
    keys = shareable(cache.slots()[0][:, 0])  # (layer, kv head, position, d)
    layers = zip(this_pass.heads, queries.movedim(0, 2), keys, strict=True)
    return tuple(replace(heads, queries=q, keys=k) for (heads,), q, k in layers), vectors
