"""`run.py` and the requirements: what is installed where, and what is said about it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from tests.shared import ROOT

LINES = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
REQUIRED = [Requirement(line) for line in LINES if not line.startswith("#")]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
FOR_DEVELOPERS = [Requirement(x) for xs in PROJECT["optional-dependencies"].values() for x in xs]


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("folders", "requirements"),
    [
        (["core", "explorer", "pages"], REQUIRED),
        (["benchmarks", "tests"], REQUIRED + FOR_DEVELOPERS),
    ],
    ids=["the app", "its tests"],
)
def test_all_that_is_imported_is_declared(folders, requirements):
    declared = {canonicalize_name(requirement.name) for requirement in requirements}
    known = {"benchmarks", "core", "explorer", "pages", "run", "tests", *sys.stdlib_module_names}
    known |= declared  # an optional package need not be installed
    for module, distributions in packages_distributions().items():
        if declared.intersection(map(canonicalize_name, distributions)):
            known.add(module)
    assert {module for folder in folders for module in imported_by(folder)} - known == set()


@pytest.mark.parametrize(
    ("system", "python", "wheels", "taken"),
    [
        ("linux", "3.11", ["2.11.0", "2.13.0", "2.15.0"], "2.13.0"),
        ("win32", "3.14", ["2.11.0", "2.13.0", "2.15.0"], "2.13.0"),
        ("darwin", "3.13", ["2.11.0", "2.13.0", "2.15.0"], "2.13.0"),
        ("darwin", "3.13", ["2.10.0", "2.11.0"], "2.11.0"),  # macOS 13
        ("darwin", "3.15", ["2.15.0", "2.16.0"], "2.15.0"),
        ("linux", "3.15", ["2.15.0", "2.16.0"], "2.15.0"),
    ],
)
def test_each_platform_takes_the_nearest_torch(system, python, wheels, taken):
    there = {"sys_platform": system, "python_version": python}
    (torch,) = (r for r in REQUIRED if r.name == "torch" and r.marker.evaluate(there))
    assert max(torch.specifier.filter(wheels)) == taken


def pretend(monkeypatch, python, build, machine, release):
    monkeypatch.setattr(run.platform, "python_version", lambda: python)
    monkeypatch.setattr(run.sysconfig, "get_platform", lambda: build)
    monkeypatch.setattr(run.platform, "machine", lambda: machine)
    monkeypatch.setattr(run.platform, "mac_ver", lambda: (release, (), machine))
    monkeypatch.setattr(run.platform, "libc_ver", lambda: ("glibc" if release else "", release))


@pytest.mark.parametrize(
    "machine",
    [
        ("3.11.0", "linux-x86_64", "x86_64", "2.28"),
        ("3.15.1", "linux-aarch64", "aarch64", "2.41"),
        ("3.14.2", "macosx-10.15-universal2", "arm64", "13.7.1"),
        ("3.15.0", "macosx-11.0-arm64", "arm64", "26.0"),
        ("3.13.5", "win-amd64", "ARM64", ""),
    ],
)
def test_where_torch_exists_nothing_stands_in_the_way(monkeypatch, machine):
    pretend(monkeypatch, *machine)
    assert run.obstacle() == ""


@pytest.mark.parametrize(
    ("machine", "reason"),
    [
        (("3.9.6", "macosx-10.9-universal2", "arm64", "15.1"), "Python 3.11 to 3.15"),
        (("3.16.0a1", "linux-x86_64", "x86_64", "2.36"), "this is 3.16"),
        (("3.12.4", "macosx-10.9-universal2", "x86_64", "14.5"), "Intel Macs"),
        (("3.15.0", "macosx-11.0-arm64", "arm64", "13.7"), "Python 3.11 to 3.14"),
        (("3.13.5", "win-arm64", "ARM64", ""), r"\(x64\) Python"),
        (("3.13.5", "win32", "AMD64", ""), "64-bit"),
        (("3.11.9", "linux-x86_64", "x86_64", "2.17"), "glibc 2.28"),
        (("3.12.9", "linux-x86_64", "x86_64", ""), "glibc 2.28"),
        (("3.11.2", "linux-armv7l", "armv7l", "2.36"), "linux-armv7l"),
    ],
)
def test_where_no_torch_will_do_it_says_so_first(monkeypatch, tmp_path, machine, reason):
    pretend(monkeypatch, *machine)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    with pytest.raises(SystemExit, match=reason):
        run.set_up(".")
    assert not run.VENV.exists()


PIP_LOG = """Collecting torch==2.13.0
  Downloading torch-2.13.0-cp311-cp311-manylinux_2_28_x86_64.whl.metadata (38 kB)
Downloading segno-1.6.6-py3-none-any.whl (76 kB)
Downloading torch-2.13.0-cp311-cp311-manylinux_2_28_x86_64.whl (526.6 MB)
Installing collected packages: segno, torch
"""


@pytest.fixture
def fake_pip(monkeypatch, tmp_path):
    """`python -m pip` finds this file first, as it is in the working folder."""
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    return tmp_path / "pip.py"


def test_progress_takes_a_few_lines(fake_pip, capsys):
    fake_pip.write_text(f"print({PIP_LOG!r})")
    run.install(".")
    assert [line.strip() for line in capsys.readouterr().out.splitlines()] == [
        "1/2 Finding and downloading the packages",
        "torch (526.6 MB)",
        "2/2 Unpacking them",
    ]


def test_a_failure_shows_pip_s_whole_log(fake_pip):
    fake_pip.write_text(f"print({PIP_LOG!r}); raise SystemExit('No space left on device')")
    with pytest.raises(SystemExit, match=r"(?s)Collecting torch.*No space left.*failed"):
        run.install(".")
