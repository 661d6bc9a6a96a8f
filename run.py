"""Set up GPT Explorer in .venv, then start it; or run its `test` or `bench` command."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLS = {"test": "pytest", "bench": "benchmarks"}


def set_up(target: str) -> None:
    """Install, unless this very set of requirements has been installed here."""
    listed = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = (
        VENV / f"installed-{hashlib.sha256(listed + f'{ROOT}{target}'.encode()).hexdigest()[:16]}"
    )
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        subprocess.run([PYTHON, "-m", "pip", "install", "--editable", target], cwd=ROOT, check=True)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, as shown above. Check the network, then run this again.")
    stamp.touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is run by whatever Python is there)
        sys.exit("GPT Explorer needs Python 3.11 or newer.")
    arguments = sys.argv[1:]
    tool = TOOLS.get(arguments[0]) if arguments else None
    set_up(".[dev]" if tool else ".")
    if tool:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", tool or "explorer", *arguments[bool(tool) :]]
    if os.name == "nt":  # there, exec would hand the terminal back while the server still runs
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
