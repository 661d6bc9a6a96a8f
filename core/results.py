"""What results have in common: they print in a line or two, and work out some parts on demand."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Generic, TypeVar

LONGEST_REPR = 200
_LONGEST_VALUE = 60
T = TypeVar("T")


class computed_once(Generic[T]):
    """A property that keeps its value. Two threads that ask at once may both compute it.

    It replaces `functools.cached_property`, where on Python 3.11 all instances share one lock.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, _: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value


def short_repr(kind: type[T]) -> type[T]:
    """Above `@dataclass`: print each field's name, with its value if short and its size if not."""
    kind.__repr__ = _describe  # type: ignore[method-assign]
    return kind


def _describe(result: Any) -> str:
    parts = [f"{field.name}={_brief(getattr(result, field.name))}" for field in fields(result)]
    while len(text := f"{type(result).__name__}({', '.join(parts)})") > LONGEST_REPR:
        parts[-2:] = ["…"]
    return text


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, str):
        return repr(value if len(value) <= 30 else value[:29] + "…")
    if value is None or isinstance(value, int | range):
        return repr(value)
    if hasattr(value, "shape"):
        return f"<array {tuple(value.shape)}>"
    if hasattr(value, "labels"):
        start = "".join(value.labels[:30])
        return f"<{len(value):,} token{'' if len(value) == 1 else 's'}: {_brief(start)}>"
    if isinstance(value, tuple | list | dict | frozenset):
        whole = repr(value) if len(value) <= 8 else None
        if whole and len(whole) <= _LONGEST_VALUE:
            return whole
        first = [_brief(item) for item in list(value)[:3] if isinstance(item, str | int | float)]
        return (
            f"<{len(value):,} items: {', '.join(first)}, …>" if first else f"<{len(value):,} items>"
        )
    return f"<{type(value).__name__}>"
