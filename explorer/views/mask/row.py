"""The chosen row, drawn as arcs over the sentence, or written out whole."""

from itertools import pairwise

import numpy as np
from markupsafe import Markup

from core.network.heads import Array
from explorer.ui.markup import h, strip, token
from explorer.ui.words import as_word, chance, signed
from explorer.views.mask.audit import Audit
from explorer.views.mask.settings import WHOLE_ROW

MOST_WORDS = 24  # a longer text is not written along the sides of its grid
_STRONGEST = 3  # of a long row, these and the reader's neighbours are shown
# By the letters in a line of words. `mask.css` sets each kind on end below some width.
_LENGTHS = {"short": 45, "medium": 75, "long": 140}
_LONGEST_WORD = 10


def arcs(audit: Audit) -> Markup:
    """A short text has each word above its column of the grid. A long one shows an excerpt."""
    values, allowed = audit.chosen_row()
    size = len(audit.tokens)
    whole = size <= MOST_WORDS
    slots = [range(at, at + 1) for at in range(size)] if whole else _excerpt(audit, values, allowed)
    across = {slot[0]: (n + 0.5) / len(slots) for n, slot in enumerate(slots) if len(slot) == 1}
    start, strengths = across[audit.row], _strengths(audit.stage, values, allowed)
    farthest = max(abs(x - start) for x in across.values()) or 1
    paths = [
        h(
            "path" if allowed[at] else "path.future",
            d=_loop(start) if at == audit.row else _arc(start, x, farthest),
            style=f"--strength:{strengths[at]:.2f}",
        )
        for at, x in across.items()
    ]

    def word(slot: range) -> Markup:
        if len(slot) > 1:
            return h("button.more", f"{len(slot):,} more", action=WHOLE_ROW.to(True))
        at = slot[0]
        style = "reader" if at == audit.row else "past" if allowed[at] else "future"
        value = None if whole else h("small", _value(audit.stage, values, allowed, at))
        label = h("bdi", as_word(audit.tokens.labels[at]))
        return h(f"span.{style}", label, value, action=audit.side.row.to(at))

    longest = max(len(as_word(audit.tokens.labels[at])) for at in across)
    letters = (min(longest, _LONGEST_WORD) + 1) * len(slots)
    length = next((name for name, most in _LENGTHS.items() if letters <= most), "on-end")
    lines = h(
        "svg",
        paths,
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        aria_hidden="true",
        data_key=audit.row,  # they spread anew from each reader
    )
    return h(
        "div.arcs.over-columns" if whole else "div.arcs",
        lines,
        h(f"div.words.{length}", map(word, slots)),
        id=f"{audit.side.name}-arcs",
        style=f"--slots:{len(slots)};--letters:{letters};--start:{start:.1%}",
    )


def whole_row(audit: Audit) -> Markup:
    """Every token with its number, in a list that scrolls."""
    values, allowed = audit.chosen_row()
    strengths = _strengths(audit.stage, values, allowed)

    def entry(at: int) -> Markup:
        under = _value(audit.stage, values, allowed, at)
        if not allowed[at]:
            return token(audit.tokens, at, "future", under=under, title=None)
        style = "shaded selected" if at == audit.row else "shaded"
        return token(audit.tokens, at, style, under=under, shade=strengths[at], title=None)

    return strip(map(entry, range(len(audit.tokens))), "The whole row", "whole-row.scroll")


def _excerpt(audit: Audit, values: Array, allowed: Array) -> list[range]:
    """The row as runs of positions: single tokens that matter, and the gaps between them."""
    size = len(audit.tokens)
    shown = {0, audit.row - 1, audit.row, audit.row + 1}
    if audit.stage == "rule":
        shown |= {1, audit.row - 2, audit.row + 2, size - 1}
    else:
        readable = np.flatnonzero(allowed)
        shown |= set(readable[np.argsort(-values[readable])[:_STRONGEST]].tolist())
    edges = {edge for at in shown if 0 <= at < size for edge in (at, at + 1)}
    return [range(start, end) for start, end in pairwise(sorted(edges | {size}))]


def _strengths(stage: str, values: Array, allowed: Array) -> Array:
    """How thick each token's line is, from 0 to 1."""
    if stage == "rule":
        return np.where(allowed, 0.15, 0)
    if stage == "weights":
        return values
    spread = float(np.ptp(values)) or 1
    return np.where(allowed, 0.5 * (values - values.min()) / spread, 0)


def _value(stage: str, values: Array, allowed: Array, at: int) -> str:
    if stage == "rule":
        return "✓" if allowed[at] else "blocked"
    if stage == "weights":
        return chance(float(values[at]), int(allowed.sum())) if allowed[at] else "0"
    return signed(float(values[at])) if allowed[at] else "−∞"


def _arc(start: float, end: float, farthest: float) -> str:
    """Half an ellipse between two shares of the width. The farthest token gets the highest."""
    height = 30 + 62 * abs(end - start) / farthest
    left, right = sorted((100 * start, 100 * end))
    return f"M{left:.2f} 100A{(right - left) / 2:.3f} {height:.0f} 0 0 1 {right:.2f} 100"


def _loop(start: float) -> str:
    """The line from the reader to itself."""
    return f"M{100 * start:.2f} 100c-7 -52 7 -52 0 0"
