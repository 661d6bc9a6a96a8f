"""The `gpt-explorer` command."""

import argparse
import os
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NoReturn

import click
import psutil

from core.catalog import Listing, full_name
from core.errors import InputError
from explorer.options import OPTIONS

DEFAULT_PORT = 8501


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="gpt-explorer", description="Learn how GPT works by testing real models."
    )
    add = parser.add_argument
    add("command", nargs="?", choices=["check"], help="download and try all that the lesson needs")
    add("--port", type=int, help=f"default: {DEFAULT_PORT}, or the next free one")
    add("--host", default="127.0.0.1", help="0.0.0.0 serves a class; default: this computer only")
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--device", help="cpu, cuda or mps; default: a GPU if there is one")
    add(
        "--model", nargs="+", action="extend", default=[], metavar="ID_OR_FOLDER", help="offer more"
    )
    add("--memory", type=float, default=3, metavar="GB", help="for loaded models; default: 3")
    arguments = parser.parse_args()

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("USE_HUB_KERNELS", "0")  # transformers would fetch code for some models
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # torch's threads spin while they wait for each other, which starves the web server's.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    try:
        _configure(arguments)
        if arguments.command == "check":
            from explorer.serve.check import check

            _leave(0 if check() else 1)
        _serve(arguments.host, arguments.port)
        _leave(0)
    except InputError as error:
        sys.exit(f"gpt-explorer: {error}")
    except KeyboardInterrupt:
        _leave(130)


def _leave(status: int) -> NoReturn:
    """Exit at once. torch aborts the process if Python shuts down under a running model."""
    sys.stdout.flush()
    os._exit(status)


def _configure(arguments: argparse.Namespace) -> None:
    if not 0 < arguments.memory < 10**6:
        raise InputError("--memory must be a number of gigabytes above 0.")
    OPTIONS.browser, OPTIONS.device = not arguments.no_browser, arguments.device
    OPTIONS.memory_bytes = int(arguments.memory * 10**9)
    if arguments.device not in (None, "cpu"):
        from core.loading.loader import choose_device

        choose_device(arguments.device)
    for source in arguments.model:
        from core.loading import hub
        from core.loading.loader import load_config

        folder = Path(source).resolve() if Path(source).is_dir() else None
        name = folder.name if folder else full_name(source)  # visitors never see a server path
        if folder and name in OPTIONS.models:
            raise InputError(f"Two models are named {name}. Rename one of the folders.")
        _, causal = load_config(source)
        size = None if folder or hub.is_downloaded(name) else hub.download_bytes(name)
        listing = Listing(name, name.split("/")[-1], causal, size, str(folder) if folder else None)
        OPTIONS.models.setdefault(name, listing)


def _serve(host: str, wanted_port: int | None) -> None:
    port = _free_port(host, wanted_port)
    listening = ip_address(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0])
    named = f"[{host}]" if ":" in host else host
    OPTIONS.own_address = f"http://{'localhost' if listening.is_unspecified else named}:{port}"
    if not listening.is_loopback:
        names = _own_ips() if listening.is_unspecified else [named]
        OPTIONS.class_addresses = [f"http://{name}:{port}" for name in names]

    from streamlit.web.cli import main as streamlit

    sys.setswitchinterval(0.001)  # a finished picture should not queue behind another script
    server = str(Path(__file__).parent.parent / "app.py")
    flags = [f"--server.address={host}", f"--server.port={port}"]
    with suppress(click.Abort):  # Ctrl-C
        streamlit(["run", server, *flags], standalone_mode=False)


def _free_port(host: str, wanted: int | None) -> int:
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
