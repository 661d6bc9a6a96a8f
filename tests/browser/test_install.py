"""The installed command, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.harness import Server
from core.loading import hub
from tests.shared import PYTHIA, ROOT

PACKAGES = "core", "explorer", "pages"


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def files_in(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in paths if path.is_file()}


@pytest.mark.slow
def test_it_runs_in_any_folder_with_its_theme_and_components(new_tab, no_models, tmp_path):
    """pip builds a wheel from a git URL, so this tries both ways to install."""
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    litter = shutil.ignore_patterns("__pycache__", ".DS_Store")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=litter)
    for name in "pyproject.toml", "requirements.txt", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, source)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    run("git", *author, "commit", "-m", "All", cwd=source)
    install = "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile"
    run(sys.executable, "-m", *install, "--target", site, f"git+{source.as_uri()}", cwd=tmp_path)
    assert files_in(site) == files_in(source)

    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(hub.fetch_weights(PYTHIA), elsewhere / "my-model")
    command = [shutil.which("gpt-explorer", path=f"{site / 'bin'}{os.pathsep}{site / 'Scripts'}")]
    env = no_models | {"PYTHONPATH": str(site)}
    with Server("--model", "my-model", command=command, cwd=elsewhere, env=env) as server:
        tab = new_tab(server, color_scheme="dark").open("parallel", model="my-model")
        assert "3.78" in tab.page.inner_text("main")  # Pythia's loss on the first example
        assert (
            str(tmp_path) not in tab.open("parallel", model="my-model", panel="code").page.content()
        )
        background = "getComputedStyle(document.querySelector('.stApp')).backgroundColor"
        assert tab.page.evaluate(background) == "rgb(17, 20, 27)"
