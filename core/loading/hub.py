"""A model's files: found in a folder or the Hugging Face cache, or else downloaded.

A `source` is a folder's path or a hub id, such as "openai-community/gpt2".
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub import (
    HfApi,
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import WeakFileLock  # type: ignore[attr-defined]

from core.errors import DamagedError, ModelError
from core.loading.remote import ask, reporting_bar

Progress = Callable[[int, int], None]
"""Told the bytes done and the bytes in all, of the weights being downloaded."""

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"  # names the files of weights that come in shards
_TOKENIZER_CONFIG = "tokenizer_config.json"
_CHAT_TEMPLATE = "chat_template.jinja"  # older models keep it in the tokenizer's config
_OPTIONAL = (
    _TOKENIZER_CONFIG,
    _CHAT_TEMPLATE,
    "special_tokens_map.json",
    "added_tokens.json",
    "generation_config.json",
)
_TOKENIZER_FORMS = (("tokenizer.json",), ("vocab.json", "merges.txt"), ("vocab.txt",))
_SILENT = reporting_bar(lambda _: None)


def fetch_config(source: str, afresh: bool = False) -> Path:
    """Return the folder that holds the model's config and tokenizer, downloading them if needed.

    `afresh` downloads them over a damaged copy. A model that lacks a needed file is refused.
    """
    config = _local(source, CONFIG)
    has_tokenizer = any(all(_local(source, name) for name in form) for form in _TOKENIZER_FORMS)
    if config and has_tokenizer and not afresh and not Path(source).is_dir():
        return config.parent

    files, title = _files_of(source), Path(source).name
    if CONFIG not in files:
        raise ModelError(f"{title} has no {CONFIG}, which is needed to run it.")
    if WEIGHTS not in files and INDEX not in files:
        raise _no_safetensors(source)
    tokenizer = next((form for form in _TOKENIZER_FORMS if files.issuperset(form)), None)
    if tokenizer is None:
        raise ModelError(
            f"{title} has no tokenizer. It needs tokenizer.json, or vocab.json with merges.txt, "
            "or vocab.txt."
        )
    # The needed files come last, so that having them means that this step is complete.
    for name in (*filter(files.__contains__, _OPTIONAL), CONFIG, *tokenizer):
        path = _fetch(source, name, afresh)
    return path.parent


def fetch_weights(source: str, progress: Progress | None = None, afresh: bool = False) -> Path:
    """Return the folder that holds the whole model, downloading what is missing.

    `progress` follows the download; without it, the hub draws its own bar in the terminal.
    `afresh` downloads the weights over a damaged copy.
    """
    folder = fetch_config(source)
    _remove_leftovers(source)
    names = [name for name in _weight_files(source, afresh) if afresh or not _local(source, name)]
    if Path(source).is_dir():
        if missing := [name for name in names if not _local(source, name)]:
            raise ModelError(f"{folder.name} lacks {missing[0]}, which holds some of its weights.")
        return folder
    sizes = [_size(source, name) for name in names]

    def report(index: int, done: int) -> None:
        if progress and sum(sizes):
            progress(sum(sizes[:index]) + min(done, sizes[index]), sum(sizes))

    for index, name in enumerate(names):
        _fetch(source, name, afresh, reporting_bar(partial(report, index)) if progress else None)
    return folder


def is_downloaded(source: str) -> bool:
    """Whether all of the model's weights are on this machine. It makes no request."""
    if _local(source, WEIGHTS):
        return True
    index = _local(source, INDEX)
    try:
        return index is not None and all(_local(source, name) for name in _shards(source, index))
    except ModelError:
        return False


def has_chat_template(source: str) -> bool:
    """Whether the model's files on this machine hold a chat template. It makes no request."""
    config = _local(source, _TOKENIZER_CONFIG)
    with suppress(ValueError, AttributeError):  # loading the model will say that it is damaged
        if config and json.loads(config.read_bytes()).get("chat_template"):
            return True
    return _local(source, _CHAT_TEMPLATE) is not None


def download_bytes(source: str) -> int:
    """The size of a hub model's weights, whole or in shards. Without safetensors it is refused."""
    return sum(_size(source, name) for name in _weight_files(source))


def abandon_downloads() -> None:
    """Remove the unfinished files that this process is writing. Call it just before exiting."""
    for file in psutil.Process().open_files():
        if file.path.endswith(".incomplete"):
            with suppress(OSError):  # Windows keeps an open file: the next start removes it
                Path(file.path).unlink()


def _remove_leftovers(source: str) -> None:
    """Remove a killed process's unfinished files of this model. The hub never resumes them."""
    if Path(source).is_dir():
        return
    root, name = Path(constants.HF_HUB_CACHE), repo_folder_name(repo_id=source, repo_type="model")
    for file in (root / name / "blobs").glob("*.incomplete"):
        # A download that is still running holds this lock, and the attempt then times out.
        lock = root / ".locks" / name / f"{file.name.partition('.')[0]}.lock"
        with suppress(OSError), WeakFileLock(lock, timeout=0.1):
            file.unlink()


def _weight_files(source: str, afresh: bool = False) -> list[str]:
    if _local(source, WEIGHTS):
        return [WEIGHTS]
    if not _local(source, INDEX):
        if WEIGHTS in _files_of(source):
            return [WEIGHTS]
        if INDEX not in _files_of(source):
            raise _no_safetensors(source)
    return _shards(source, _fetch(source, INDEX, afresh))


def _shards(source: str, index: Path) -> list[str]:
    try:
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedError(
            f"{Path(source).name}'s index of weights is damaged. Download the model again."
        ) from error
    if not names or not all(str(name).endswith(".safetensors") for name in names):
        raise _no_safetensors(source)
    return names


def _no_safetensors(source: str) -> ModelError:
    return ModelError(
        f"{Path(source).name} has no weights in the safetensors format. Other formats "
        "can run code when they are read, so they are not loaded."
    )


def _local(source: str, name: str) -> Path | None:
    if Path(source).is_dir():
        path = Path(source, name)
        return path if path.is_file() else None
    try:
        cached = try_to_load_from_cache(source, name)
    except ValueError:
        raise ModelError(f"{Path(source).name} is neither a folder nor a hub id.") from None
    return Path(cached) if isinstance(cached, str) else None


def _fetch(source: str, name: str, afresh: bool, bar: Any = _SILENT) -> Path:
    """One file that the model is known to have. A cached file costs no request."""
    local = _local(source, name)
    if local and (Path(source).is_dir() or not afresh):
        return local
    options = {"revision": _revision(source), "force_download": afresh, "tqdm_class": bar}
    return Path(ask(source, lambda: hf_hub_download(source, name, **options)))


def _size(source: str, name: str) -> int:
    _files_of(source)  # fails at once if there is no network
    url = hf_hub_url(source, name, revision=_revision(source))
    return ask(source, lambda: get_hf_file_metadata(url)).size or 0


def _revision(source: str) -> str | None:
    """All files come from the commit that gave the config, even if the hub has moved on since."""
    config = _local(source, CONFIG)
    return config.parent.name if config else None


def _files_of(source: str) -> frozenset[str]:
    if Path(source).is_dir():
        return frozenset(path.name for path in Path(source).iterdir() if path.is_file())
    return _files_on_hub(source)


@cache
def _files_on_hub(source: str) -> frozenset[str]:
    """Asking first fails at once with no network, and suits mirrors, whose 404s give no cause."""
    info = ask(source, lambda: HfApi().model_info(source, timeout=20))
    return frozenset(file.rfilename for file in info.siblings or ())
