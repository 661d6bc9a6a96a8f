"""Texts that start alike share their start: under the causal mask, nothing later can change it.

This finds the cache that an earlier pass left for the longest start of a text. It knows every
cache that a result or the keeper still holds. An experiment that tests the mask or the cache does
not ask it, because a reused start would prove nothing.
"""

import threading
from weakref import WeakKeyDictionary, WeakSet

from core.network import keeper
from core.network.cache import Cache, Store
from core.network.model import Model
from core.text.tokens import Ids

SHORTEST = 16  # fewer tokens take hardly longer to read than one

_known: WeakKeyDictionary[Model, WeakSet[Store]] = WeakKeyDictionary()
_lock = threading.Lock()


def resume(model: Model, ids: Ids, saved: str | None = None) -> tuple[Cache, int]:
    """A cache for the token `ids`, and how many of its first positions need not be run again.

    With `saved`, only positions that have a row of that result count. See `Cache.save`.
    """
    start, done = _longest_start(model, ids, saved)
    if start is None:
        return Cache.for_prompt(model.anatomy.layers, ids), 0
    return start if start.length == len(ids) else start.grown(ids[start.length :]), done


def unread(model: Model, ids: Ids, saved: str | None = None) -> int:
    """How many of the token `ids` a pass would have to read now."""
    return len(ids) - _longest_start(model, ids, saved)[1]


def keep(model: Model, cache: Cache) -> None:
    """Offer a filled `cache` to later texts."""
    if cache.length < SHORTEST:
        return
    with _lock:
        _known.setdefault(model, WeakSet()).add(cache.store)
    keeper.current.hold(cache.store, cache.store.nbytes)


def forget() -> None:
    """Make the next pass over any text a whole one."""
    with _lock:
        _known.clear()


def _longest_start(model: Model, ids: Ids, saved: str | None) -> tuple[Cache | None, int]:
    with _lock:
        stores = [s for s in _known.get(model, ()) if s.ids[:SHORTEST] == ids[:SHORTEST]]

    def done(start: Cache) -> int:
        return start.count_saved(saved) if saved else start.length

    starts = [Cache(store, ids[: _in_common(store.ids, ids)]) for store in stores]
    best = max(starts, key=lambda start: (done(start), start.length), default=None)
    # Attention from the middle of a text is slower, so a short start of a long text gains nothing.
    if best is None or done(best) < max(SHORTEST, len(ids) // 8):
        return None, 0
    return best, done(best)


def _in_common(one: Ids, other: Ids) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
