"""Who holds the memory that outlives a pass, and so decides how much of it there is.

In a notebook, the `Keeper` here holds the newest caches. The app puts its own in `current`, so
that caches and all other results stay within one bound.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable

from torch import Tensor

MAX_BYTES = 320 * 10**6


class Keeper:
    """Holds the newest caches, up to MAX_BYTES."""

    def __init__(self) -> None:
        self._sizes: OrderedDict[Hashable, int] = OrderedDict()
        self._lock = threading.Lock()

    def hold(self, store: Hashable, nbytes: int) -> None:
        """Keep alive the `store` of a cache that has just been used, and takes `nbytes`."""
        with self._lock:
            self._sizes.pop(store, None)
            if nbytes <= MAX_BYTES:
                self._sizes[store] = nbytes
            while sum(self._sizes.values()) > MAX_BYTES:
                self._sizes.popitem(last=False)

    def expect(self, block: Tensor) -> None:
        """Hear that a pass is about to fill `block`. Until then, it takes no real memory."""


current = Keeper()


def new_block(like: Tensor, *shape: int) -> Tensor:
    """An empty tensor, on the device of `like`, for what a pass keeps of all its layers.

    Small tensors, kept from layer to layer, would leave holes in the heap that a long text's
    large ones do not fit: over a gigabyte in one pass.
    """
    block = like.new_empty(shape)
    current.expect(block)
    return block
