"""Imports torch and transformers in the background, so that the first paint does not wait."""

import gc
import threading
from functools import cache
from importlib import import_module

ready = threading.Event()
_wanted = threading.Event()


@cache
def begin(after_seconds: float = 0) -> None:
    """Start importing once a page asks, or after a while if none does."""
    threading.Thread(target=_import, args=[after_seconds], daemon=True).start()


def want() -> None:
    _wanted.set()
    begin()


def _import(after_seconds: float) -> None:
    _wanted.wait(after_seconds)
    try:
        gc.disable()  # the imports make millions of objects, and no garbage
        library = import_module("explorer.library")
    finally:
        gc.freeze()
        gc.enable()
        ready.set()
    library.preload()
