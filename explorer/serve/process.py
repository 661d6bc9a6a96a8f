"""How the server's process starts and ends, whether by our command or by `streamlit run`."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from explorer.runtime import memory

WANTED_FILES = 10_240  # the most that every macOS grants
ENOUGH_FILES = 1_024
FILES_PER_STUDENT = 4
OWN_FILES = 16


def prepare() -> None:
    """The process's settings. Most must be made before torch is imported."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("USE_HUB_KERNELS", "0")  # transformers would fetch code for some models
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # torch's threads spin while they wait for each other, which starves the web server's.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    gc.set_threshold(20_000)  # at the default, collecting takes a millisecond of each click
    sys.setswitchinterval(0.001)  # a finished picture should not queue behind another script
    if isinstance(sys.stdout, io.TextIOWrapper):  # a lesson may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="backslashreplace")
    memory.use_one_heap()


def allow_open_files() -> None:
    """Raise the limit on open files, or warn if the system keeps it too low for a class."""
    if sys.platform == "win32":  # it sets no such limit on sockets
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return
    wanted = WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, WANTED_FILES)
    with suppress(OSError, ValueError):  # the kernel may have a lower limit of its own
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed < ENOUGH_FILES:
        print(
            f"Warning: this system lets the server open only {allowed} files, enough for about "
            f"{(allowed - OWN_FILES) // FILES_PER_STUDENT} students. For a larger class, have its "
            "administrator raise the hard limit (ulimit -Hn).",
            flush=True,
        )


def leave(status: int) -> NoReturn:
    """Exit at once. torch aborts the process if Python shuts down under a running model."""
    try:
        # The module is absent, or still being imported, if nothing can have been downloaded.
        abandon = getattr(sys.modules.get("core.loading.hub"), "abandon_downloads", None)
        if abandon:
            abandon()
        sys.stdout.flush()
    finally:
        os._exit(status)
