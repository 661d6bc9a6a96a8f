"""The server's options. The command sets them before the first visitor comes."""

from dataclasses import dataclass, field

from core.catalog import CATALOG, Listing


@dataclass
class Options:
    """How this server was started."""

    class_addresses: list[str] = field(default_factory=list)  # none if it listens on loopback
    own_address: str = ""
    browser: bool = False
    device: str | None = None
    memory_bytes: int = 3 * 10**9
    models: dict[str, Listing] = field(default_factory=lambda: dict(CATALOG))


OPTIONS = Options()
