"""The attention formula, worked from one layer's recorded queries and keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[Any]
Rows = slice | list[int]
ALL = slice(None)


def softmax(scores: Array) -> Array:
    """Along the last axis. A score of minus infinity gets exactly 0."""
    weights: Array = np.exp(scores - scores.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    return weights


def array(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()


@dataclass(frozen=True, eq=False)
class Heads:
    """One layer's attention. Grids are made on demand: all of GPT-2's together can take 604 MB."""

    queries: Tensor  # (head, query, d)
    keys: Tensor  # (key/value head, key, d)
    scale: float
    rule: Tensor | None  # (query, key): what may be read; None for everything
    fill: float = -np.inf  # what the mask writes over the other scores

    def __len__(self) -> int:
        return len(self.queries)

    def shared_head(self, head: int) -> int:
        """The key/value head that this head reads. In grouped attention, several share one."""
        return head * len(self.keys) // len(self.queries)

    def allowed(self, rows: Rows = ALL) -> Array:
        shape = self.queries.shape[1], self.keys.shape[1]
        return (np.broadcast_to(True, shape) if self.rule is None else array(self.rule))[rows]

    def scores(self, head: int | None, rows: Rows = ALL) -> Array:
        """(query, key) for one head, or (head, query, key) for None."""
        queries, keys = array(self.queries)[:, rows], array(self.keys).swapaxes(1, 2)
        if head is not None:
            product = queries[head] @ keys[self.shared_head(head)]
        else:
            groups = queries.reshape(len(keys), -1, queries.shape[-1])
            product = (groups @ keys).reshape(len(self), -1, keys.shape[-1])
        return np.asarray(product * np.float32(self.scale))

    def masked(self, head: int | None, rows: Rows = ALL) -> Array:
        return np.where(self.allowed(rows), self.scores(head, rows), np.float32(self.fill))

    def weights(self, head: int | None, rows: Rows = ALL) -> Array:
        return softmax(self.masked(head, rows))
