"""Requests to the Hugging Face hub: their progress, and what to say when they fail."""

import errno
import logging
from collections.abc import Callable
from time import sleep
from typing import Any, Self, TypeVar

from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

from core.errors import ModelError, causes, describe

T = TypeVar("T")
_TRIES = 4
_LONGEST_WAIT_SECONDS = 60
_log = logging.getLogger(__name__)


def ask(source: str, request: Callable[[], T]) -> T:
    """Return `request()`, a call to the hub about the model `source`.

    If the hub asks for a short wait, the call is made again after it. Any other failure is
    logged with its real cause, and raised as a ModelError that gives the way out.
    """
    tries = 0
    while True:
        tries += 1
        try:
            return request()
        except Exception as error:  # the hub's client passes on the errors of its transport
            _log.warning("A request for %s failed: %s", source, describe(error))
            seconds = _seconds_to_wait(error)
            if seconds is None or seconds > _LONGEST_WAIT_SECONDS or tries == _TRIES:
                raise ModelError(_advice(source, error)) from error
            sleep(seconds)


def _answer(error: Exception) -> HfHubHTTPError | None:
    """The hub's own refusal, which its client may have wrapped in another error."""
    return next((cause for cause in causes(error) if isinstance(cause, HfHubHTTPError)), None)


def _seconds_to_wait(error: Exception) -> int | None:
    answer = _answer(error)
    if answer is None or answer.response.status_code != 429:
        return None
    seconds = answer.response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 2


def _advice(source: str, error: Exception) -> str:
    answer = _answer(error)
    status = None if answer is None else answer.response.status_code
    if isinstance(answer, GatedRepoError):
        return (
            f"{source} is a gated model. Accept its licence at huggingface.co/{source}, set "
            "HF_TOKEN to an access token of that account, and start again."
        )
    if status in (401, 403, 404):
        return (
            f"huggingface.co refused to give {source}. Check its name, and that this network "
            "allows it. A private model needs an access token in HF_TOKEN."
        )
    if status == 429:
        return (
            f"huggingface.co has had too many requests from this network to give {source} now. "
            "Try again in a few minutes, or set HF_TOKEN to an access token for a higher limit."
        )
    if status is not None and status >= 500:
        return f"huggingface.co failed to give {source} (error {status}). Try again later."
    if any(isinstance(cause, OSError) and cause.errno == errno.ENOSPC for cause in causes(error)):
        return f"The disk is too full to download {source}. Free some space, then try again."
    return (
        f"Could not download {source} from huggingface.co. Check the internet "
        "connection and the free disk space, then try again."
    )


def reporting_bar(report: Callable[[int], None]) -> Any:
    """A class for the hub's client to use as one file's progress bar, which draws nothing.

    It tells `report` the bytes done, which never go down. Xet, the hub's usual transport, counts
    bytes received apart from bytes written. A class with `update_transfer` gets both in one bar.
    """

    class Bar:
        def __init__(self, initial: int = 0, **_: Any) -> None:
            self.written = self.received = self.done = initial

        def update(self, count: int) -> None:
            self.written += count
            self._report()

        def update_transfer(self, count: int) -> None:
            self.received += count
            self._report()

        def _report(self) -> None:
            self.done = max(self.done, self.written, self.received)
            report(self.done)

        def __enter__(self) -> Self:
            return self

        def _ignore(self, *_: Any, **__: Any) -> None:
            pass

        __exit__ = close = set_postfix_str = set_transfer_postfix_str = _ignore

    return Bar
