"""The models in memory: fetched and loaded in the background, and kept within a budget."""

import gc
import logging
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.catalog import GPT2, Listing
from core.errors import DamagedError, InputError, ModelError
from core.limits import MAX_SERVED_TOKENS
from core.loading import hub
from core.loading.loader import estimate_bytes, load_model, load_vocabulary
from core.network.model import Model
from core.text.tokens import Vocabulary
from explorer.options import OPTIONS
from explorer.runtime import memory
from explorer.runtime.memo import MEMO
from explorer.runtime.worker import WORKER
from explorer.session.run import is_watched
from explorer.session.visit import Role, Visit

IDLE_SECONDS = 300  # a tab that is left open holds its models for this long


class NoRoomError(ModelError):
    """The model would fit in the budget, but not beside those that are in use."""


class _Use(NamedTuple):
    """The last time that a visitor's page needed a model."""

    seq: int  # of the click that the page answered
    when: float
    is_there: Callable[[], bool]


@dataclass(eq=False)
class Loading:
    """One model on its way into memory, or there."""

    listing: Listing
    vocabulary: Vocabulary | None = None
    model: Model | None = None
    error: InputError | None = None
    downloaded: tuple[int, int] | None = None  # bytes done and in all, while it downloads
    nbytes: int = 0  # the memory that it takes, once loaded
    used: float = field(default_factory=monotonic)  # when it was last asked for
    ended: threading.Event = field(default_factory=threading.Event)
    uses: WeakKeyDictionary[Visit, _Use] = field(default_factory=WeakKeyDictionary)
    may_unload: bool = False  # other models, to make room. A rehearsal may not

    def asked_for_by(self, visit: Visit | None) -> None:
        if visit is not None and visit.role is Role.REHEARSAL:
            self.may_unload &= not self.ended.is_set()  # a visitor may be waiting for it too
            return
        self.used, self.may_unload = monotonic(), True
        if visit is not None:
            self.uses[visit] = _Use(visit.seq, self.used, is_watched())

    def is_in_use(self, newcomer: "Loading") -> bool:
        """Whether a visitor's page needs it, unless they are leaving it for the `newcomer`."""
        for visit, use in self.uses.items():
            # The page for a new click may not have asked for its models yet.
            is_recent = use.seq >= visit.seq - 1 and use.when > monotonic() - IDLE_SECONDS
            has_left = visit in newcomer.uses and newcomer.uses[visit].seq > use.seq
            if is_recent and not has_left and use.is_there():
                return True
        return False


_loadings: dict[str, Loading] = {}
_tokenizers: dict[Listing, Loading] = {}  # those asked for without their weights
_lock = threading.Lock()
_one_at_a_time = threading.Lock()  # transformers changes global settings while it builds a model


def load(listing: Listing, retry: bool = False, visit: Visit | None = None) -> Loading:
    """Start loading a model, unless that has been done. `retry` starts again after a failure.

    With the `visit` whose page is being drawn, the model stays loaded while that page needs it.
    """
    with _lock:
        old = _loadings.get(listing.name)
        if old is None or (retry and old.error and not isinstance(old.error, NoRoomError)):
            loading = _loadings[listing.name] = Loading(listing)
            loading.asked_for_by(visit)
            _start(loading, old is not None and isinstance(old.error, DamagedError), _fetch_model)
            return loading
        old.asked_for_by(visit)
        if isinstance(old.error, NoRoomError) and _to_unload(old) is not None:
            old.error = None
            old.ended.clear()
            _start(old, False, _fetch_model)
        return old


def load_tokenizer(listing: Listing, retry: bool = False) -> Loading:
    """The same for a model's tokenizer alone. No weights are fetched or loaded."""
    with _lock:
        loading = _tokenizers.get(listing)
        whole = _loadings.get(listing.name)
        if whole and whole.vocabulary:
            return whole
        if loading is None or (retry and loading.error):
            damaged = loading is not None and isinstance(loading.error, DamagedError)
            loading = _tokenizers[listing] = Loading(listing)
            _start(loading, damaged, _fetch_tokenizer)
        return loading


def on_its_way(listing: Listing) -> bool:
    """Whether the model needs no new download: it is on disk, or has been asked for."""
    return listing.name in _loadings or hub.is_downloaded(listing.source)


def asked_for() -> frozenset[str]:
    """The names of the models that are in memory, or on their way."""
    with _lock:
        return frozenset(_loadings)


def preload() -> None:
    """Start loading the default model, so that the first visitor waits less."""
    load(GPT2)


def _start(loading: Loading, afresh: bool, fetch: Callable[[Loading, bool], None]) -> None:
    """Run `fetch` in the background, and keep any failure for the page to show."""

    def work() -> None:
        failure = None
        try:
            fetch(loading, afresh)
        except InputError as error:
            failure = error.with_traceback(None)  # its frames may hold a model
        except Exception:
            logging.getLogger(__name__).exception("Loading %s failed", loading.listing.source)
            failure = ModelError(
                f"{loading.listing.title} could not be loaded. The server's log says why."
            )
        with _lock:
            loading.error = failure
            loading.ended.set()

    threading.Thread(target=work, daemon=True).start()


def _fetch_tokenizer(loading: Loading, afresh: bool) -> None:
    hub.fetch_config(loading.listing.source, afresh)
    with _one_at_a_time:
        loading.vocabulary = load_vocabulary(loading.listing.source, MAX_SERVED_TOKENS)


def _fetch_model(loading: Loading, afresh: bool) -> None:
    source = loading.listing.source
    if loading.vocabulary is None:
        _fetch_tokenizer(loading, afresh)
    with _one_at_a_time:
        loading.nbytes = estimate_bytes(source)
    if loading.nbytes > OPTIONS.memory_bytes:
        raise _too_large(loading.listing.title, loading.nbytes)
    hub.fetch_weights(source, lambda *now: setattr(loading, "downloaded", now), afresh)
    loading.downloaded = None
    with _one_at_a_time:
        _make_room(loading)
        if OPTIONS.device in (None, "cpu"):
            model = load_model(source, OPTIONS.device, loading.vocabulary)
        else:  # Apple's GPU must be used by one thread only
            model = load_model(source, OPTIONS.device, loading.vocabulary, WORKER.call)
        gc.collect()  # the weights as they were before packing
        memory.release()
        loading.model = model


def _too_large(title: str, nbytes: int) -> ModelError:
    """The need is rounded up and the allowance down, so the two never read as equal."""
    unit, scale = ("GB", 10**9) if OPTIONS.memory_bytes >= 10**8 else ("MB", 10**6)
    needed = math.ceil(10 * nbytes / scale) / 10
    allowed = math.floor(10 * OPTIONS.memory_bytes / scale) / 10
    return ModelError(
        f"{title} needs {needed:,.1f} {unit} of memory, and this server allows {allowed:,.1f} "
        f"{unit}. Start it with --memory {math.ceil(nbytes / 10**8) / 10:g} or more."
    )


def _make_room(loading: Loading) -> None:
    """Unload idle models until this one fits in the budget, or else decline it."""
    with _lock:
        unwanted = _to_unload(loading)
        if unwanted is None:
            raise _no_room(loading)
        for other in unwanted:
            del _loadings[other.listing.name]
            assert other.model
            MEMO.forget(other.model)
    if unwanted:
        del unwanted, other
        gc.collect()
        memory.release()


def _to_unload(loading: Loading) -> list[Loading] | None:
    """The least recently used of the idle models, enough to make room. None if they are too few."""
    loaded = sorted((other for other in _loadings.values() if other.model), key=lambda x: x.used)
    idle = [other for other in loaded if loading.may_unload and not other.is_in_use(loading)]
    over = sum(other.nbytes for other in loaded) + loading.nbytes - OPTIONS.memory_bytes
    unwanted = []
    while over > 0 and idle:
        unwanted.append(idle.pop(0))
        over -= unwanted[-1].nbytes
    return None if over > 0 else unwanted


def _no_room(loading: Loading) -> NoRoomError:
    loaded = [other for other in _loadings.values() if other.model]
    in_use = [other.listing.title for other in loaded if other.is_in_use(loading)]
    titles = ", ".join(in_use or (other.listing.title for other in loaded))
    return NoRoomError(
        f"{loading.listing.title} does not fit in this server's memory beside the models that are "
        f"in use: {titles}. Choose one of those, or try again when one is free. The server's "
        "--memory option makes more room."
    )
