"""Where the server listens, and the addresses at which people open it."""

import socket
from ipaddress import ip_address

import psutil

from core.errors import InputError

DEFAULT_PORT = 8501


def free_port(host: str, wanted: int | None) -> int:
    """The wanted port if it is free; with none wanted, the first free one from the default."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in range(DEFAULT_PORT, DEFAULT_PORT + 20) if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port), family=family) as probe:
                return int(probe.getsockname()[1])
        except (OSError, OverflowError) as error:
            reason = str(error.args[-1]).partition(" (")[0]
    raise InputError(
        f"Cannot listen on {host}, port {port}: {reason}. Try another --port or --host."
    )


def of_server(scheme: str, host: str, port: int, prefix: str) -> tuple[str, list[str]]:
    """The address to open on this computer, and those for a class: none on loopback."""
    listening = ip_address(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0])
    named = f"[{host}]" if ":" in host else host
    if listening.is_unspecified:
        own, others = "localhost", _own_ips()
    else:
        own, others = named, [] if listening.is_loopback else [named]
    rest = f"{port}{prefix}/" if prefix else port
    return f"{scheme}://{own}:{rest}", [f"{scheme}://{name}:{rest}" for name in others]


def _own_ips() -> list[str]:
    """This machine's addresses on its networks, with the kind that Wi-Fi usually gives first."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        ip_address(entry.address)
        for name in up
        for entry in psutil.net_if_addrs().get(name, ())
        if entry.family == socket.AF_INET
    ]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    usable.sort(key=lambda ip: (not ip.startswith(("192.168.", "10.")), ip))
    return usable or [socket.gethostname()]
