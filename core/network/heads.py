"""The attention formula, worked from one layer's recorded queries and keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from core.results import short_repr

Array = NDArray[Any]
Rows = slice | list[int]
ALL = slice(None)
_SLAB_SCORES = 2**20


def softmax(scores: Array) -> Array:
    """Turn `scores` into weights that add up to 1 along the last axis. Minus infinity gets 0."""
    weights: Array = np.exp(scores - scores.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    return weights


def mask_rule(size: int, causal: bool, rows: Rows = ALL, window: int | None = None) -> Array:
    """The mask for `size` tokens, (query, key): true where a query may read a key.

    A `causal` mask allows no later key; otherwise all are allowed. `rows` picks the queries.
    With a `window`, a query reads back over only that many positions, its own included.
    """
    keys = np.arange(size)
    queries = keys[rows, None]
    rule = (keys <= queries) | (not causal)
    return rule if window is None else rule & (keys > queries - window)


def array(tensor: Tensor) -> Array:
    """`tensor` as a NumPy array. On the CPU, the two share their memory."""
    return tensor.detach().cpu().numpy()


def shareable(tensor: Tensor) -> Tensor:
    """`tensor`, on a device that any thread may use: a CUDA GPU, or else the CPU.

    A pass's results are read by many threads, and Apple's GPU (mps) must be used by only one.
    """
    return tensor if tensor.is_cuda else tensor.cpu()


@short_repr
@dataclass(frozen=True, eq=False)
class Heads:
    """One layer's attention. Grids are made on demand: all of GPT-2's together can take 604 MB.

    A grid is (query, key) for one `head`, or (head, query, key) if `head` is None.
    `rows` picks the queries. `len` gives the number of heads.
    """

    queries: Tensor  # (head, query, d)
    keys: Tensor  # (key/value head, key, d)
    scale: float  # what each product of query and key is multiplied by
    causal: bool = False
    nearby: Tensor | None = None  # (query, key): what transformers lets a query read, if not all
    fill: float = -np.inf  # what the mask writes over the other scores
    window: int | None = None  # as in `mask_rule`; it takes the place of `nearby` with a cache

    def __len__(self) -> int:
        return len(self.queries)

    def shared_head(self, head: int) -> int:
        """The key/value head that this head reads. In grouped attention, several share one."""
        return head * len(self.keys) // len(self.queries)

    def allowed(self, rows: Rows = ALL) -> Array:
        """The mask, (query, key): true where the query may read the key."""
        queries, keys = self.queries.shape[1], self.keys.shape[1]
        positions = np.arange(keys - queries, keys)[rows].tolist()  # the queries are the newest
        rule = mask_rule(keys, self.causal, positions, self.window)
        return rule if self.nearby is None else rule & array(self.nearby[rows])

    def slabs(self) -> list[slice]:
        """Runs of rows whose scores, for all heads, are few enough to stay in the CPU's cache."""
        step = max(1, _SLAB_SCORES // (len(self) * self.keys.shape[1]))
        return [slice(at, at + step) for at in range(0, self.queries.shape[1], step)]

    def scores(self, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of each query's scaled dot product with each key, before the mask."""
        # In torch, because NumPy's own threads would spin for a while and slow the next pass.
        if head is not None:
            product = self.queries[head, rows] @ self.keys[self.shared_head(head)].T
        else:
            groups = self.queries[:, rows].reshape(len(self.keys), -1, self.keys.shape[-1])
            product = (groups @ self.keys.mT).reshape(len(self), -1, self.keys.shape[1])
        return array(product.mul_(self.scale))

    def masked(self, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of scores, with `fill` written wherever the mask forbids reading."""
        return np.where(self.allowed(rows), self.scores(head, rows), np.float32(self.fill))

    def weights(self, head: int | None, rows: Rows = ALL) -> Array:
        """The grid of attention weights: the softmax of each row of masked scores."""
        return softmax(self.masked(head, rows))
