"""The server's process: its share of memory, its open files, and its end."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.request import urlopen

import psutil
import pytest

from benchmarks.harness import Server
from explorer import options
from explorer.serve import addresses
from tests.shared import ROOT

GIB = 2**30


@pytest.mark.parametrize(
    ("machine", "container", "gigabytes"),
    [(8 * GIB, None, 4), (16 * GIB, "max", 9), (64 * GIB, 6 * GIB, 3), (2 * GIB, 64 * GIB, 2)],
)
def test_models_get_half_of_the_memory(monkeypatch, tmp_path, machine, container, gigabytes):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=machine))
    monkeypatch.setattr(options, "_CONTAINER_LIMIT", tmp_path / "memory.max")
    if container:
        (tmp_path / "memory.max").write_text(f"{container}\n")
    assert options.Options().memory_bytes == gigabytes * 10**9


def test_addresses_keep_the_scheme_and_the_prefix():
    assert addresses.of_server("http", "127.0.0.1", 80, "") == ("http://127.0.0.1:80", [])
    own, for_class = addresses.of_server("https", "0.0.0.0", 8501, "/gpt")
    assert own == "https://localhost:8501/gpt/"
    assert for_class and all(address.endswith(":8501/gpt/") for address in for_class)


def limited_server(ulimit):
    if sys.platform == "win32":
        pytest.skip("Windows has no such limit.")
    return Server(command=["sh", "-c", f'{ulimit}; exec "$0" -m explorer "$@"', sys.executable])


def test_a_class_gets_more_open_files_than_a_mac_starts_with():
    with limited_server("ulimit -Sn 256") as server, ExitStack() as stack:
        urlopen(server.url).close()  # it has finished starting
        for _ in range(400):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        with urlopen(server.url, timeout=120) as page:
            assert page.status == 200
    assert "Warning" not in server.output and "Too many" not in server.output


def test_a_low_hard_limit_gets_a_warning():
    with limited_server("ulimit -n 256") as server:
        urlopen(server.url).close()
    assert "only 256 files, enough for about 60 students" in server.output


def test_leaving_abandons_the_downloads_first():
    script = """
import sys, types
from explorer.serve import process
sys.modules["core.loading.hub"] = types.SimpleNamespace(abandon_downloads=lambda: print("tidied"))
process.leave(130)
"""
    left = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (left.returncode, left.stdout) == (130, "tidied\n")
