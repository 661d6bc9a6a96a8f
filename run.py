"""Set up GPT Explorer in .venv, then start it; or run its `test` or `bench` command."""

import hashlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLS = {"test": "pytest", "bench": "benchmarks"}


def version(text: str) -> "tuple[int, ...]":
    return tuple(int(number) for number in re.findall(r"\d+", text)[:2])


def obstacle() -> str:
    """Why no torch that we can use exists for this Python on this machine, or "" if one does."""
    python, build = version(platform.python_version()), sysconfig.get_platform()
    if not (3, 11) <= python <= (3, 15):
        return f"It needs Python 3.11 to 3.15, and this is {platform.python_version()}."
    if build.startswith("macosx"):
        macos = version(platform.mac_ver()[0])
        if platform.machine() != "arm64":
            return (
                "torch is no longer made for Intel Macs. If this Mac has an Apple chip, use a "
                "Python that is built for it (arm64)."
            )
        if macos < (14,) and python == (3, 15):
            return "Before macOS 14, torch needs Python 3.11 to 3.14."
    elif build.startswith("win"):
        if build != "win-amd64":
            return "On Windows, torch needs the 64-bit (x64) Python, even on an ARM processor."
    elif build in ("linux-x86_64", "linux-aarch64"):
        library, release = platform.libc_ver()
        if library != "glibc" or version(release) < (2, 28):
            return "torch needs a Linux with glibc 2.28 or newer, such as Ubuntu 20.04."
    else:
        return f"torch is not made for this kind of system ({build})."
    return ""


def install(target: str) -> None:
    """Run pip, and show its steps in a few lines. Its whole log shows only if it fails."""
    command = [str(PYTHON), "-u", "-m", "pip", "install", "--prefer-binary", "--editable", target]
    log = []
    print("  1/2 Finding and downloading the packages", flush=True)
    with subprocess.Popen(
        command,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as pip:
        for line in pip.stdout or ():
            log.append(line)
            large = re.search(r"Downloading (?:\S*/)?(\w+)-\S+ \((\d{3,}\S* MB|\S+ GB)\)", line)
            if large:
                print(f"      {large[1]} ({large[2]})", flush=True)
            elif line.startswith("Installing collected packages"):
                print("  2/2 Unpacking them", flush=True)
    if pip.returncode:
        sys.exit("".join(log) + "\nThe installation failed. pip's log, above, says why.")


def set_up(target: str) -> None:
    """Install, unless this very set of requirements has been installed here."""
    listed = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = (
        VENV / f"installed-{hashlib.sha256(listed + f'{ROOT}{target}'.encode()).hexdigest()[:16]}"
    )
    if stamp.exists() and PYTHON.exists():
        return
    reason = obstacle()
    if reason:
        sys.exit(
            f"GPT Explorer cannot be installed here. {reason}\n"
            "You can also start it on another computer, and open it from this one: "
            "see docs/serving.md."
        )
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not create {VENV}: {error}")
    install(target)
    stamp.touch()


def main() -> None:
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
