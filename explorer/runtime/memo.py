"""Results shared by all visitors, bounded in bytes. The least recently used go first."""

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakSet

import numpy as np
from torch import Tensor

from core.network.model import Model
from core.sampling import Distribution
from core.training import Run

P = ParamSpec("P")
T = TypeVar("T")
MAX_BYTES = 600 * 10**6
MISSING: Any = object()
_Block = tuple[int, int]  # a block of memory: its identity and its bytes


class Memo:
    """A cache of at most `max_bytes`, which any thread may use.

    Memory that several entries share, such as a KV cache, is counted once.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self.bytes = max_bytes, 0
        self._entries: OrderedDict[Hashable, tuple[Any, set[_Block]]] = OrderedDict()
        self._users: Counter[_Block] = Counter()
        self._forgotten = WeakSet[Model]()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The result kept under `key`, or MISSING."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return MISSING
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: Any, replacing: bool = False) -> None:
        """Keep a result. The newest stays even if it alone is over the bound."""
        blocks = {(id(key), 1_000)}  # the entry's own small objects
        _find_blocks((key, value), blocks)
        with self._lock:
            if replacing and key in self._entries:
                self._drop(key)
            if key in self._entries or any((id(gone), 0) in blocks for gone in self._forgotten):
                return
            self._entries[key] = value, blocks
            new_blocks = [block for block in blocks if block not in self._users]
            self.bytes += sum(nbytes for _, nbytes in new_blocks)
            self._users.update(blocks)
            while self.bytes > self.max_bytes and len(self._entries) > 1:
                self._drop(next(iter(self._entries)))

    def listed(self) -> list[Any]:
        """The keys of all that is kept."""
        with self._lock:
            return list(self._entries)

    def forget(self, model: Model) -> None:
        """Drop each result that keeps `model` in memory, and keep none that comes later."""
        with self._lock:
            self._forgotten.add(model)
            for key, (_, blocks) in list(self._entries.items()):
                if (id(model), 0) in blocks:
                    self._drop(key)

    def clear(self) -> None:
        """Drop every result."""
        with self._lock:
            while self._entries:
                self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        _, blocks = self._entries.pop(key)
        for block in blocks:
            self._users[block] -= 1
            if not self._users[block]:
                del self._users[block]
                self.bytes -= block[1]


def _find_blocks(value: Any, blocks: set[_Block]) -> None:
    """Add to `blocks` all the large pieces of memory that `value` keeps alive."""
    if isinstance(value, Tensor):
        storage = value.untyped_storage()
        blocks.add((storage.data_ptr(), storage.nbytes() + 2_000))
    elif isinstance(value, np.ndarray):
        blocks.add((id(value), value.nbytes))
    elif isinstance(value, Distribution):  # it adds an order and probabilities on demand
        blocks.add((id(value), 3 * value.logits.nbytes))
    elif isinstance(value, Model):  # the library counts its bytes
        blocks.add((id(value), 0))
    elif isinstance(value, Run):  # the optimizer keeps two more numbers for each parameter
        blocks.add((id(value), sum(12 * one.parameters + 200_000 for one in value.learners)))
        _find_blocks(value.corpus, blocks)
    elif isinstance(value, str | bytes):
        blocks.add((id(value), sys.getsizeof(value)))
    elif isinstance(value, dict):
        _find_blocks(list(value.values()), blocks)
    elif isinstance(value, tuple | list):
        if len(value) > 40 and isinstance(value[0], int | str | tuple):  # ids, labels or spans
            blocks.add((id(value), 64 * len(value)))
        else:
            for item in value:
                _find_blocks(item, blocks)
    elif hasattr(value, "__dataclass_fields__"):
        _find_blocks(vars(value), blocks)


MEMO = Memo(MAX_BYTES)


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Keep a light function's results in the shared memo. Heavy work goes through `jobs`."""

    @wraps(function)
    def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
        key = function, args, tuple(kwargs.items())
        result: T = MEMO.get(key)
        if result is MISSING:
            MEMO.put(key, result := function(*args, **kwargs))
        return result

    return lookup
