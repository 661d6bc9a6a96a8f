"""Grids of who reads whom."""

from collections.abc import Sequence
from html import unescape
from math import ceil
from typing import Any

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import (
    Figure,
    axis,
    digits,
    figure,
    legend_bar,
    ramp,
    room_for,
    share_bar,
    token_ticks,
    var,
)
from explorer.ui.words import signed

MAX_CELLS = 80  # a side; a longer text is drawn in tiles
_LABELLED = 32
_CROSSED = 20
_NUMBERED = 16
_BLOCKED_TEXT = {"masked": "−∞", "weights": "0"}


def grid(
    title: str,
    labels: Sequence[str],
    stage: str,
    values: Array,
    allowed: Array,
    mark_future: bool = False,
    most_labels: int = _LABELLED,
) -> Figure:
    """A (query, key) grid at one stage: "rule", "scores", "masked" or "weights".

    Cells that are not `allowed` are drawn as blocked. Any scores that they hold still count for
    the colour scale, so that the other cells keep their colours when the mask falls.
    `mark_future` draws the edge of the later tokens, for a grid in which they are not blocked.
    A text of more than `most_labels` tokens has numbers along its sides.
    """
    size = len(labels)
    tile = ceil(size / MAX_CELLS)
    cells = _largest_in_tiles(np.where(allowed, values, -np.inf), tile)
    blocked = np.isneginf(cells)
    low, high = (0.0, 1.0) if stage in ("rule", "weights") else _range(values[np.isfinite(values)])
    gap = 3 if size <= 12 else 1 if size <= _LABELLED else 0
    place = {"x0": (tile - 1) / 2, "y0": (tile - 1) / 2, "dx": tile, "dy": tile}
    common = {"type": "heatmap", "xgap": gap, "ygap": gap, **place}
    legend = "weight" if stage == "weights" else "score"
    if tile > 1:
        legend = f"largest {legend} in a tile of {tile}"
    readable = common | {
        "name": "grid",
        "z": [[None if v == -np.inf else v for v in digits(row)] for row in cells.tolist()],
        "zmin": low,
        "zmax": high,
        "colorscale": _flat("past-1") if stage == "rule" else _scale(stage),
        "showscale": stage != "rule",
        "colorbar": share_bar(legend)
        if stage == "weights"
        else legend_bar(legend, tickformat="~r"),
    }
    if size <= _CROSSED:
        shut = common | {"z": [[1 if cell else None for cell in row] for row in blocked]}
        traces = [shut | {"colorscale": _flat("future-wash"), "showscale": False}, readable]
        traces += _writing(stage, cells, blocked, (cells - low) / (high - low))
    else:
        traces = [_hatching(size), readable] if blocked.any() else [readable]
    if mark_future:
        traces.append(_edge_of_future(size))

    named = size <= most_labels
    font = 15 if size <= 12 else 13 if size <= 20 else 10
    room = round(room_for(labels) * font / 15) if named else 40
    ticks = token_ticks(labels, font) if named else {"tickformat": "d"}
    slant = -45 if named and room * size > 380 and max(map(len, labels)) > 1 else 0
    top = 36 + round(room * 0.72) if slant else 48
    names = (
        labels if tile == 1 else [f"{a}–{min(a + tile, size) - 1}" for a in range(0, size, tile)]
    )
    reading, read = (
        ("this token", "these tokens") if named else ("this position", "these positions")
    )
    return figure(
        title,
        traces,
        (room + 32, 68, top, 4),
        {"head": ["reader", *names], "rows": list(names), "grid": True, "empty": "blocked"},
        xaxis=axis(f"…{read}", side="top", range=[-0.5, size - 0.5], tickangle=slant, **ticks),
        yaxis=axis(f"{reading} reads…", range=[size - 0.5, -0.5], **ticks),
    )


def _range(values: Array) -> tuple[float, float]:
    low, high = digits([values.min(), values.max()])
    return low, max(high, low + 1)


def _flat(name: str) -> list[list[Any]]:
    return [[0, var(name)], [1, var(name)]]


def _scale(stage: str) -> list[list[Any]]:
    if stage == "weights":
        return ramp("past")
    return [[at, var(f"past-{n}")] for n, at in enumerate((0, 0.55, 0.92, 1))]


def _largest_in_tiles(values: Array, tile: int) -> Array:
    starts = np.arange(0, len(values), tile)
    return np.asarray(np.maximum.reduceat(np.maximum.reduceat(values, starts, 1), starts, 0))


def _hatching(size: int) -> dict[str, Any]:
    """Crosses behind the whole grid. They show wherever a cell is blocked."""
    low, high = -0.5, size - 0.5
    return {
        "type": "scatter",
        "mode": "none",
        "x": [low, high, high, low],
        "y": [low, low, high, high],
        "fill": "toself",
        "fillpattern": {
            "shape": "x",
            "size": 10,
            "solidity": 0.1,
            "bgcolor": var("future-wash"),
            "fgcolor": var("future-line"),
        },
        "zorder": -1,
    }


def _edge_of_future(size: int) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [at + 0.5 for at in range(size)],
        "y": [at - 0.5 for at in range(size)],
        "line": {"shape": "vh", "color": var("future"), "width": 3},
    }


def _writing(stage: str, cells: Array, blocked: Array, strength: Array) -> list[dict[str, Any]]:
    """A cross in each blocked cell and, where there is room, each cell's number."""
    size = len(cells)
    font = 17 if size <= 8 else 13 if size <= 12 else 11
    red = var("future")

    def written(
        where: Array, texts: Any, colour: Any, font: int, shift: float = 0, **widths: int
    ) -> dict[str, Any]:
        rows, columns = np.nonzero(where)
        return {
            "type": "scatter",
            "mode": "text",
            "x": (columns + shift).tolist(),
            "y": (rows - shift / 2).tolist(),
            "text": texts,
            "textfont": {"size": font, "color": colour},
            "meta": widths,  # those of the figure at which this writing is shown
        }

    if stage == "rule":
        return [written(blocked, "×", red, font + 2), written(~blocked, "✓", var("past-3"), font)]
    if size > _NUMBERED:
        return [written(blocked, "×", red, font + 2)]
    rows = [row[~shut].tolist() for row, shut in zip(cells, blocked, strict=True)]
    numbers = [_number(stage, value, len(row)) for row in rows for value in row]
    dark = strength[~blocked] > (0.41 if stage == "weights" else 0.88)
    colours = [var("on-strong" if strong else "ink") for strong in dark]
    longest = max(len(unescape(number)) for number in numbers)
    roomy, tight = (160 + round(size * longest * points * 0.58) for points in (font, 11))
    traces = [
        written(~blocked, numbers, colours, font, needs=roomy),
        written(~blocked, numbers, colours, 11, needs=tight, below=roomy),
    ]
    if stage not in _BLOCKED_TEXT:
        return [*traces, written(blocked, "×", red, font + 2)]
    wide = 160 + round(size * font * 2.8)  # with room for a value, the cross moves to the corner
    return [
        *traces,
        written(blocked, "×", red, font + 2, below=wide),
        written(blocked, "×", red, font - 2, shift=0.36, needs=wide),
        written(blocked, _BLOCKED_TEXT[stage], red, font, needs=wide),
    ]


def _number(stage: str, value: float, among: int) -> str:
    """A weight `among` several is never rounded to 0% or 100%, as those two are exact."""
    if stage != "weights":
        return signed(value, 1 if abs(value) < 100 else 0)
    if value >= 0.995 and among > 1:
        return "&gt;99%"
    return "&lt;1%" if value <= 0.005 else f"{value:.0%}"
