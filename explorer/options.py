"""The server's options. The command sets them before the first visitor comes."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from core.catalog import CATALOG, Listing

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")  # Linux: a number of bytes, or "max"


def default_memory_bytes() -> int:
    """The budget for loaded models: half of the memory here, in whole gigabytes, and at least 2."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(_CONTAINER_LIMIT.read_text(encoding="ascii")))
    return max(2, round(total / 2e9)) * 10**9


@dataclass
class Options:
    """How this server was started."""

    class_addresses: list[str] = field(default_factory=list)  # none if it listens on loopback
    own_address: str = ""
    browser: bool = False
    dev: bool = False  # show tracebacks in the page, and restart when a source file changes
    device: str | None = None
    memory_bytes: int = field(default_factory=default_memory_bytes)
    models: dict[str, Listing] = field(default_factory=lambda: dict(CATALOG))


OPTIONS = Options()
