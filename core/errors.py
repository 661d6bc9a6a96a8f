"""The errors whose text is written for the person at the screen."""

from collections.abc import Iterator


class InputError(ValueError):
    """Something the user gave cannot be used. The text says why, and is fit to show a student."""


class ModelError(InputError):
    """A model cannot be fetched, read or shown truthfully. The text gives the way out."""


class DamagedError(ModelError):
    """A model's file is there, and cannot be read."""


class BusyError(InputError):
    """There is no room for more work now. Asking again later will do."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """`error`, then the error that it was raised from, and so on down to the first."""
    while error is not None:
        yield error
        error = error.__cause__


def describe(error: BaseException) -> str:
    """`error` and its causes on one line, for the server's log. It may hold paths."""
    lines = (f"{type(cause).__name__}: {cause}" for cause in causes(error))
    return " ".join(", caused by ".join(lines).split())
