"""The KV cache: every earlier token's keys and values, kept so that they are computed once."""

import threading
from dataclasses import dataclass, field

import torch
from torch import Tensor

from core.network import keeper
from core.results import short_repr
from core.text.tokens import Ids

Saved = tuple[Tensor, ...]
"""A result of a pass, as tensors that each have a row for each of a text's first positions."""

# The positions reserved ahead, so that most steps append without copying: more in a long text.
_LEAST_SPARE, _MOST_SPARE = 48, 128
_claiming = threading.Lock()


@short_repr
@dataclass(eq=False)
class Store:
    """Room for the keys and values of `capacity` positions. A slot is written only once."""

    layers: int
    capacity: int
    ids: Ids = ()  # the tokens whose slots are written
    claimed: int = 0  # the slots that are written, or that a pass is about to write
    tensors: tuple[Tensor, ...] = ()  # keys and values, each (layer, 1, kv head, capacity, d)
    results: dict[str, Saved] = field(default_factory=dict)  # see `Cache.save`

    def reserve(self, *like: Tensor) -> None:
        """Allocate the room, for keys and values `like` these: (…, kv head, position, d)."""
        self.tensors = tuple(
            keeper.new_block(each, self.layers, 1, each.shape[-3], self.capacity, each.shape[-1])
            for each in like
        )

    @property
    def nbytes(self) -> int:
        """All the memory that it keeps alive."""
        saved = [part for rows in list(self.results.values()) for part in rows]
        return sum(part.untyped_storage().nbytes() for part in (*self.tensors, *saved))


@short_repr
@dataclass(frozen=True, eq=False)
class Cache:
    """The slots of a store that belong to the tokens `ids`. Growing it changes no other Cache.

    A continuation appends to the same store. A second one from the same point (a branch) finds
    the next slot taken, and gets a copy.
    """

    store: Store
    ids: Ids

    @staticmethod
    def for_prompt(layers: int, ids: Ids) -> "Cache":
        """An empty cache, which a pass over `ids` will fill."""
        spare = min(max(len(ids) // 2, _LEAST_SPARE), _MOST_SPARE)
        return Cache(Store(layers, len(ids) + spare, claimed=len(ids)), ids)

    @property
    def length(self) -> int:
        """The number of positions."""
        return len(self.ids)

    def first(self, count: int) -> "Cache":
        """The cache of the first `count` tokens."""
        return Cache(self.store, self.ids[:count])

    def grown(self, tokens: Ids) -> "Cache":
        """A cache with an empty slot for each of these further `tokens`."""
        ids = self.ids + tokens
        with _claiming:
            if self.store.claimed == self.length and len(ids) <= self.store.capacity:
                self.store.claimed = len(ids)
                return Cache(self.store, ids)
        keeper.current.hold(self.store, self.store.nbytes)  # so that older caches make the room
        branch = Cache.for_prompt(self.store.layers, ids)
        with torch.inference_mode():
            branch.store.reserve(*self.store.tensors)
            for copy, original in zip(branch.slots(0, self.length), self.slots(), strict=True):
                copy.copy_(original)
        branch.store.ids = self.ids
        branch.store.results = {name: self.saved(name) for name in list(self.store.results)}
        return branch

    def slots(self, start: int = 0, stop: int | None = None) -> list[Tensor]:
        """The keys and values from `start` to `stop`, each (layer, 1, kv head, position, d)."""
        count = (self.length if stop is None else stop) - start
        return [tensor.narrow(3, start, count) for tensor in self.store.tensors]

    def save(self, name: str, rows: Saved) -> None:
        """Keep a result with a row for each position, for any text that starts the same way."""
        if len(rows[0]) > self.count_saved(name):
            self.store.results[name] = rows

    def saved(self, name: str) -> Saved:
        """What was saved under this `name`, cut to this cache's positions. It may have fewer."""
        return tuple(part[: self.length] for part in self.store.results.get(name, ()))

    def count_saved(self, name: str) -> int:
        """How many of this cache's positions have a row saved under `name`."""
        rows = self.store.results.get(name)
        return min(len(rows[0]), self.length) if rows else 0

    @property
    def nbytes(self) -> int:
        """The bytes of the keys and values held, without the slots reserved ahead."""
        reserved = sum(tensor.nbytes for tensor in self.store.tensors)
        return reserved // self.store.capacity * self.length


class Filler:
    """Writes one pass's keys and values into the empty slots of a cache, layer by layer."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._empty = max(0, cache.length - len(cache.store.ids))
        self._views: list[tuple[Tensor, ...]] = []

    def write(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Take the newest positions' `keys` and `values`, and return those of all positions."""
        if not self._views:  # all layers' views at once cost less than each in its turn
            cache = self._cache
            if not cache.store.tensors:
                cache.store.reserve(keys, values)
            parts = *cache.slots(), *cache.slots(cache.length - self._empty)
            self._views = list(zip(*(part.unbind() for part in parts), strict=True))
        all_keys, all_values, key_slots, value_slots = self._views[layer]
        if again := keys.shape[2] - self._empty:  # positions that are run a second time
            keys, values = keys[:, :, again:], values[:, :, again:]
        key_slots.copy_(keys)
        value_slots.copy_(values)
        return all_keys, all_values

    def finish(self) -> None:
        """Every layer is written, so other texts may now use these slots."""
        if self._empty:
            self._cache.store.ids = self._cache.ids
