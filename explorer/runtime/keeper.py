"""Counts what passes keep against the shared memo's bound, so that there is only one bound."""

import gc
from collections.abc import Hashable
from weakref import WeakSet

from torch import Tensor, UntypedStorage

from core.network.keeper import Keeper
from explorer.runtime import memory
from explorer.runtime.memo import Memo

_LARGE_BYTES = 16 * 10**6


class MemoKeeper(Keeper):
    """Holds the caches that later texts may reuse as entries of a `memo`."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._alive = WeakSet[UntypedStorage]()

    def hold(self, store: Hashable, nbytes: int) -> None:
        self._memo.put(store, None, replacing=True)

    def expect(self, block: Tensor) -> None:
        """Count a large block now, so that old results go before it fills, and not after."""
        if block.nbytes < _LARGE_BYTES:
            return
        self._memo.put((Keeper.expect, id(block)), block)
        self._alive.add(block.untyped_storage())
        alive = sum(storage.nbytes() for storage in self._alive)
        if alive > self._memo.max_bytes:
            gc.collect()  # a page's variables outlive its run, because its functions refer to them
        if alive > self._memo.max_bytes / 2:
            memory.release()
