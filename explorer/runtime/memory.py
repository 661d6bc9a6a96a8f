"""Handing freed memory back to the system."""

import ctypes
import sys
from contextlib import suppress


def release() -> None:
    """glibc would keep what a thread has freed, for that thread alone."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)
