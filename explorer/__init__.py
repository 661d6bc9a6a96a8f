"""The app around the pages, and `plot`, which draws `core`'s results in a notebook.

`plot` is imported on first use, so that the app can paint before torch has loaded.
"""

from importlib import import_module
from typing import Any

__all__ = ["plot"]


def __getattr__(name: str) -> Any:
    if name != "plot":
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return import_module("explorer.notebook.plotting").plot
