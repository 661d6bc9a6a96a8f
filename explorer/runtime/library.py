"""The models in memory: fetched and loaded in the background, and kept within a budget."""

import ctypes
import gc
import logging
import math
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from core.catalog import GPT2, Listing
from core.errors import DamagedError, InputError, ModelError
from core.limits import MAX_SERVED_TOKENS
from core.loading import hub
from core.loading.loader import estimate_bytes, load_model, load_vocabulary
from core.network.model import Model
from core.text.tokens import Vocabulary
from explorer.options import OPTIONS
from explorer.runtime.memo import MEMO
from explorer.runtime.worker import WORKER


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


_loadings: dict[str, Loading] = {}
_tokenizers: dict[Listing, Loading] = {}  # those asked for without their weights
_lock = threading.Lock()
_one_at_a_time = threading.Lock()  # transformers changes global settings while it builds a model


def load(listing: Listing, retry: bool = False) -> Loading:
    """Start loading a model, unless that has been done. `retry` starts again after a failure."""
    with _lock:
        loading = _loadings.get(listing.name)
        if loading is None or (retry and loading.error):
            damaged = loading is not None and isinstance(loading.error, DamagedError)
            loading = _loadings[listing.name] = Loading(listing)
            _start(loading, damaged, _fetch_model)
        loading.used = monotonic()
        return loading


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


def preload() -> None:
    """Start loading the default model, so that the first visitor waits less."""
    load(GPT2)


def _start(loading: Loading, afresh: bool, fetch: Callable[[Loading, bool], None]) -> None:
    """Run `fetch` in the background, and keep any failure for the page to show."""

    def work() -> None:
        try:
            fetch(loading, afresh)
        except InputError as error:
            loading.error = error
        except Exception:
            logging.getLogger(__name__).exception("Loading %s failed", loading.listing.source)
            loading.error = ModelError(
                f"{loading.listing.title} could not be loaded. The server's log says why."
            )
        loading.ended.set()

    threading.Thread(target=work, daemon=True).start()


def _fetch_tokenizer(loading: Loading, afresh: bool) -> None:
    hub.fetch_config(loading.listing.source, afresh)
    with _one_at_a_time:
        loading.vocabulary = load_vocabulary(loading.listing.source, MAX_SERVED_TOKENS)


def _fetch_model(loading: Loading, afresh: bool) -> None:
    source = loading.listing.source
    _fetch_tokenizer(loading, afresh)
    with _one_at_a_time:
        nbytes = estimate_bytes(source)
    if nbytes > OPTIONS.memory_bytes:
        raise _too_large(loading.listing.title, nbytes)
    hub.fetch_weights(source, lambda *now: setattr(loading, "downloaded", now), afresh)
    loading.downloaded = None
    with _one_at_a_time:
        _make_room(nbytes)
        if OPTIONS.device in (None, "cpu"):
            model = load_model(source, OPTIONS.device, loading.vocabulary)
        else:  # Apple's GPU must be used by one thread only
            model = load_model(source, OPTIONS.device, loading.vocabulary, WORKER.call)
        loading.nbytes = nbytes
        _release_memory()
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


def _make_room(nbytes: int) -> None:
    """Drop the least recently used models until `nbytes` more fit in the budget."""
    with _lock:
        loaded = [loading for loading in _loadings.values() if loading.nbytes]
        loaded.sort(key=lambda loading: loading.used)
        while sum(loading.nbytes for loading in loaded) + nbytes > OPTIONS.memory_bytes:
            del _loadings[loaded.pop(0).listing.name]
            MEMO.clear()  # its keys would keep the model alive
    gc.collect()


def _release_memory() -> None:
    """Hand the unpacked weights back to the system: glibc would keep them for this thread."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
