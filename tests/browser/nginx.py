"""nginx, with the configurations that the docs give."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from benchmarks.harness import free_port, wait_for_port
from tests.shared import ROOT


@contextmanager
def nginx(folder, port, http):
    """Run nginx in `folder`, with this inside its `http` block."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed.")
    kinds = "client_body", "fastcgi", "uwsgi", "scgi", "proxy"
    (folder / "nginx.conf").write_text(f"""
        daemon off; pid pid; events {{}}
        http {{
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            log_format copy '$http_referer $upstream_addr';
            access_log access.log copy; proxy_buffering off;
            {http}
        }}""")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            wait_for_port(port, proxy)
            yield
        finally:
            proxy.terminate()


@contextmanager
def two_copies(folder, one, two):
    port, shipped = free_port(), (ROOT / "docs" / "nginx.conf").read_text(encoding="utf-8")
    for old, new in ("8501", one.port), ("8502", two.port), ("8080", f"127.0.0.1:{port}"):
        shipped = shipped.replace(f"{old};", f"{new};")
    with nginx(folder, port, shipped):
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port)
