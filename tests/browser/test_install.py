"""The installed command, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.harness import Server
from core.loading import hub
from tests.shared import PYTHIA, ROOT


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_it_runs_in_any_folder_with_its_theme_and_components(new_tab, no_hub, tmp_path, how):
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".venv", ".git", "build", "*.egg-info", ".*_cache"),
    )
    if how == "wheel":
        run(sys.executable, "-m", "build", "--wheel", cwd=source)
        (package,) = source.glob("dist/*.whl")
    else:
        run("git", "init", cwd=source)
        run("git", "add", ".", cwd=source)
        author = "-c", "user.name=test", "-c", "user.email=test@example.com"
        run("git", *author, "commit", "-m", "All", cwd=source)
        package = f"git+{source.as_uri()}"
    run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package, cwd=tmp_path
    )
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(hub.fetch_weights(PYTHIA), elsewhere / "my-model")

    command = [
        shutil.which(
            "gpt-explorer", path=os.pathsep.join(map(str, (site / "bin", site / "Scripts")))
        )
    ]
    with Server(
        "--model",
        "my-model",
        command=command,
        cwd=elsewhere,
        env=no_hub | {"PYTHONPATH": str(site)},
    ) as server:
        tab = new_tab(server, color_scheme="dark").open("parallel", model="my-model", panel="code")
        assert "3.78" in tab.texts(".stat b") and str(tmp_path) not in tab.page.content()
        assert (
            tab.page.evaluate("getComputedStyle(document.querySelector('.stApp')).backgroundColor")
            == "rgb(17, 20, 27)"
        )
        assert (
            "The top guess is"
            in tab.open(lesson="tokens", answers="tokens.the").texts(".outcome")[0]
        )
        assert "needs 1 GiB" in tab.open("kv-cache").verdict
