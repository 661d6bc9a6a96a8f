"""`--dev`, on a copy of the source that the test can edit."""

import shutil
import socket
import time

import pytest
from playwright.sync_api import expect

from benchmarks.harness import Server
from tests.shared import ROOT

PATIENCE = {"timeout": 120_000}


@pytest.mark.slow
def test_the_tab_follows_the_source_and_shows_a_traceback(new_tab, no_models, tmp_path):
    for package in "core", "explorer", "pages":
        shutil.copytree(ROOT / package, tmp_path / package)

    def append(path, text):
        with (tmp_path / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    with Server("--dev", cwd=tmp_path, env=no_models | {"PYTHONPATH": str(tmp_path)}) as server:
        tab = new_tab(server).open("kv-cache").type(131072, "tokens")
        verdict = tab.verdict

        append("explorer/assets/view.js", "document.body.dataset.edited = 'yes';")
        expect(tab.page.locator("body")).to_have_attribute("data-edited", "yes", **PATIENCE)
        assert tab.settled().verdict == verdict and "Restarting" not in server.output

        append("core/errors.py", "def unfinished(")
        deadline = time.monotonic() + 120
        while "SyntaxError" not in server.output:
            assert time.monotonic() < deadline, server.output
            time.sleep(0.1)

        append("explorer/serve/script.py", "raise RuntimeError('A slip of the pen')")
        shutil.copy(ROOT / "core" / "errors.py", tmp_path / "core")
        traceback = tab.page.get_by_test_id("stException")
        expect(traceback).to_contain_text("A slip of the pen", **PATIENCE)
        expect(traceback).to_contain_text("script.py", **PATIENCE)

    assert server.process.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", server.port))
