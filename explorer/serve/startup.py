"""Imports torch and transformers in the background, so that the first paint does not wait."""

import gc
import threading
from importlib import import_module
from time import sleep

from explorer.lessons.catalog import BUILT_IN, LESSONS
from explorer.options import OPTIONS
from explorer.serve import static

ready = threading.Event()
_wanted = threading.Event()
_PAINT_SECONDS = 0.4  # the browser's time to fetch our scripts from a server that is not busy
_once = threading.Lock()


def begin() -> None:
    """Start importing once the first page has had time to paint, or after a while without one."""
    if _once.acquire(blocking=False):
        threading.Thread(target=_import, daemon=True).start()


def wait(seconds: float) -> bool:
    _wanted.set()
    begin()
    return ready.wait(seconds)


def _import() -> None:
    try:
        gc.disable()  # the imports make millions of objects, and no garbage
        import_module("pandas")  # Streamlit needs it for the first component
        _wanted.wait(3)
        sleep(_PAINT_SECONDS)
        library = import_module("explorer.runtime.library")
    finally:
        gc.freeze()
        gc.enable()
        ready.set()
    library.preload()
    static.FIRST_SIGHT[""] = import_module("explorer.serve.first_sight").draw()
    if OPTIONS.class_addresses:
        own_first = sorted(LESSONS.values(), key=lambda lesson: lesson.name in BUILT_IN)
        import_module("explorer.lessons.preparing").begin(own_first)
