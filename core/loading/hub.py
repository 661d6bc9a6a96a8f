"""A model's files: found in a folder or the Hugging Face cache, or else downloaded."""

import fnmatch
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    model_info,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm

from core.errors import ModelError

Progress = Callable[[int, int], None]
"""Told the bytes done and the bytes in all, of the file being downloaded."""

WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"
_SHARDS = "model-*.safetensors"
OPTIONAL = ("tokenizer_config.json", "special_tokens_map.json", "generation_config.json")
REQUIRED = ("config.json", "tokenizer.json")


def fetch_config(source: str, afresh: bool = False) -> Path:
    """The folder that holds the model's config and tokenizer."""
    if afresh or not all(_local(source, name) for name in REQUIRED):
        # The required files come last, so that having them means that this step is complete.
        for name in (*OPTIONAL, *REQUIRED):
            if not _fetch(source, name, afresh=afresh) and name in REQUIRED:
                raise ModelError(f"{Path(source).name} has no {name}, which is needed to run it.")
    config = _local(source, "config.json")
    assert config is not None
    return config.parent


def fetch_weights(source: str, progress: Progress | None = None, afresh: bool = False) -> Path:
    """The folder that holds the whole model. `afresh` downloads the weights over a damaged copy."""
    folder = fetch_config(source)
    if _local(source, INDEX) or not _fetch(source, WEIGHTS, progress, afresh):
        index = _fetch(source, INDEX)
        if not index or not all(_fetch(source, name, progress, afresh) for name in _shards(index)):
            raise ModelError(
                f"{Path(source).name} has no weights in the safetensors format. Other formats "
                "can run code when they are read, so they are not loaded."
            )
    return folder


def is_downloaded(source: str) -> bool:
    index = _local(source, INDEX)
    return all(_local(source, name) for name in (_shards(index) if index else [WEIGHTS]))


def download_bytes(source: str) -> int:
    """The size of a hub model's weights, whole or in shards."""
    names = (
        [WEIGHTS] if WEIGHTS in _files_of(source) else fnmatch.filter(_files_of(source), _SHARDS)
    )
    with _explained(source):
        return sum(get_hf_file_metadata(hf_hub_url(source, name)).size or 0 for name in names)


def abandon_downloads() -> None:
    """Remove the unfinished files that this process is writing. Call it just before exiting."""
    for file in psutil.Process().open_files():
        if file.path.endswith(".incomplete"):
            with suppress(OSError):  # Windows keeps an open file: the next start removes it
                Path(file.path).unlink()


def _shards(index: Path) -> list[str]:
    return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))


def _local(source: str, name: str) -> Path | None:
    if Path(source).is_dir():
        return path if (path := Path(source, name)).is_file() else None
    try:
        cached = try_to_load_from_cache(source, name)
    except ValueError:
        raise ModelError(f"{Path(source).name} is neither a folder nor a hub id.") from None
    return Path(cached) if isinstance(cached, str) else None


def _fetch(
    source: str, name: str, progress: Progress | None = None, afresh: bool = False
) -> Path | None:
    """One file, or None if the model has no such file. A cached file costs no request."""
    local = _local(source, name)
    if Path(source).is_dir() or (local and not afresh):
        return local
    # All files come from the commit that gave the config, even if the hub has moved on since.
    config = _local(source, "config.json")
    revision = config.parent.name if config else None
    if name not in _files_of(source):
        return None
    # With nobody to tell, the hub's own bar shows the one long download.
    bar = _reporting(progress) if progress or not name.endswith(".safetensors") else None
    with _explained(source):
        return Path(
            hf_hub_download(source, name, revision=revision, force_download=afresh, tqdm_class=bar)
        )


@cache
def _files_of(source: str) -> list[str]:
    """Asking first fails at once with no network, and suits mirrors, whose 404s give no cause."""
    with _explained(source):
        return [file.rfilename for file in model_info(source, timeout=20).siblings or ()]


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub client passes on the errors of whatever transport it uses
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise ModelError(
                f"huggingface.co refused to give {source}. Check its name, that it is public, and "
                "that this network allows it."
            ) from error
        raise ModelError(
            f"Could not download {source} from huggingface.co. Check the internet "
            "connection and the free disk space, then try again."
        ) from error


def _reporting(progress: Progress | None) -> Any:
    """A progress bar class that draws nothing and tells `progress` instead."""

    class Bar(tqdm):  # type: ignore[misc]
        def display(self, *_: Any, **__: Any) -> None:
            if progress and self.total:
                progress(int(self.n), int(self.total))

    return lambda **options: Bar(
        total=options.get("total"), initial=options.get("initial", 0), leave=False
    )
