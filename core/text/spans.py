"""Finding the same word again: after an edit of its text, or among another tokenizer's tokens."""

from collections.abc import Sequence
from os.path import commonprefix

Span = tuple[int, int]  # characters, from the first to just past the last


def after_edit(span: Span, old: str, new: str) -> Span | None:
    """Where the characters at `span` of the `old` text are in the `new` one; None if they went."""
    start, end = span
    same_start = len(commonprefix([old, new]))  # noqa: RUF071 (these are not paths)
    if end <= same_start:
        return span
    same_end = len(commonprefix([old[::-1], new[::-1]]))  # noqa: RUF071
    if old[start : len(old) - same_end].strip():  # a token's own space may have been edited
        return None
    shift = len(new) - len(old)
    return max(start, len(old) - same_end) + shift, end + shift


def nearest(span: Span, spans: Sequence[Span]) -> int:
    """The index of the last of `spans` that overlaps `span`, or else of the closest one.

    Empty spans, which are tokens that a tokenizer added, are passed over.
    """
    start, end = span
    typed = [at for at, (a, b) in enumerate(spans) if b > a]
    overlapping = [at for at in typed if spans[at][0] < end and start < spans[at][1]]
    if overlapping:
        return overlapping[-1]
    return min(typed, key=lambda at: abs(spans[at][0] - start), default=0)
