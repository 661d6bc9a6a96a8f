"""Handing freed memory back to the system."""

import ctypes
import sys
from contextlib import suppress

_M_ARENA_MAX = -8  # from glibc's malloc.h


def use_one_heap() -> None:
    """glibc would give threads heaps of their own, and `release` cannot empty those."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release() -> None:
    """glibc would keep what has been freed, in case the process wants it again."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *args: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*args)
