"""The KV cache: every earlier token's keys and values, kept so that they are computed once."""

from dataclasses import dataclass, field

from torch import Tensor

from core.results import short_repr

_SPARE = 48  # positions reserved ahead, so that most steps append without copying


@dataclass(eq=False)
class _Store:
    """Room for `capacity` positions in each layer, of which `used` are taken."""

    capacity: int
    used: int = 0
    layers: list[tuple[Tensor, Tensor]] = field(default_factory=list)  # (1, kv head, capacity, d)

    def add_layer(self, keys: Tensor, values: Tensor) -> None:
        """Reserve a layer, and start it with these positions."""
        self.layers.append((self._with_room(keys), self._with_room(values)))

    def _with_room(self, start: Tensor) -> Tensor:
        _, heads, positions, size = start.shape
        room = start.new_empty(1, heads, self.capacity, size)
        room[:, :, :positions] = start
        return room


@short_repr
@dataclass(frozen=True, eq=False)
class Cache:
    """The first `length` positions of a store. Growing it never changes an existing Cache.

    A continuation appends to the same store. A second one from the same point (a branch) finds
    the next slot taken, and gets a copy.
    """

    store: _Store
    length: int

    @staticmethod
    def for_prompt(length: int) -> "Cache":
        """An empty cache, which a pass over a prompt of `length` tokens will fill."""
        return Cache(_Store(length + _SPARE, used=length), length)

    def grown(self) -> "Cache":
        """A cache with a slot for one more position."""
        store = self.store
        if store.used > self.length or store.used == store.capacity:
            store = _Store(self.length + 1 + _SPARE)
            for layer in range(len(self.store.layers)):
                store.add_layer(*self.read(layer))
        store.used = self.length + 1
        return Cache(store, store.used)

    def write(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Fill in the newest positions of a layer, and return all that it holds, as `read` does.

        `keys` and `values` are (1, kv head, position, d): a whole prompt, or else one token.
        """
        if layer == len(self.store.layers):
            self.store.add_layer(keys, values)
            return self.read(layer)
        all_keys, all_values = self.read(layer)
        all_keys[:, :, -1:], all_values[:, :, -1:] = keys, values
        return all_keys, all_values

    def read(self, layer: int) -> tuple[Tensor, Tensor]:
        """A layer's keys and values, each (1, kv head, position, d), on the model's device."""
        keys, values = self.store.layers[layer]
        return keys.narrow(2, 0, self.length), values.narrow(2, 0, self.length)

    @property
    def nbytes(self) -> int:
        """The bytes of the keys and values held, without the slots reserved ahead."""
        reserved = sum(keys.nbytes + values.nbytes for keys, values in self.store.layers)
        return reserved // self.store.capacity * self.length
