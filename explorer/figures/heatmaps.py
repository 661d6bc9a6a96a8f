"""Heatmaps of guesses, of vectors, and of the cache."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import (
    MONO,
    Figure,
    axis,
    digits,
    figure,
    legend_bar,
    plain,
    ramp,
    room_for,
    token_ticks,
    var,
)


def token_heatmap(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[str]],
    probs: Array,
    sides: tuple[str, str],
    marked: Sequence[tuple[int, int]] = (),
) -> Figure:
    """A token in each cell, on the colour of its probability. `sides` name the rows and columns."""
    places = [(r, c) for r in range(len(rows)) for c in range(len(columns))]
    colours = [var("on-strong" if probs[place] > 0.36 else "ink") for place in places]

    def writing(longest: int, size: int, width: dict[str, int]) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "text",
            "x": [c for _, c in places],
            "y": [r for r, _ in places],
            "text": [plain(cells[r][c], longest) for r, c in places],
            "textfont": {"family": MONO, "size": size, "color": colours},
            "hoverinfo": "skip",
            "meta": width,
        }

    # The same writing in four sizes: the browser keeps the one that suits the cells' width.
    longest = max(len(cell) for row in cells for cell in row)
    widths = max(min(longest, 11) * 9 + 8, 81), 80, 58
    roomy, wide, narrow = (room_for(rows) + 90 + cell * len(columns) for cell in widths)
    z = [digits(row) for row in probs.tolist()]
    heat = {
        "type": "heatmap",
        "z": z,
        "zmin": 0,
        "zmax": 1,
        "xgap": 3,
        "ygap": 3 if len(rows) <= 16 else 1,
        "colorscale": ramp("gpt"),
        "colorbar": legend_bar("probability"),
        "hovertemplate": "%{z:.2%}<extra></extra>",
    }
    outlines = [
        {"type": "rect", "x0": c - 0.47, "x1": c + 0.47, "y0": r - 0.42, "y1": r + 0.42}
        | {"line": {"color": var("chosen"), "width": 2.5}}
        for r, c in marked
    ]
    head = [sides[0], *(f"{name}{part}" for name in columns for part in ("", ": probability"))]
    body = [
        [label, *(x for pair in zip(cells[r], z[r], strict=True) for x in pair)]
        for r, label in enumerate(rows)
    ]
    return figure(
        title,
        [
            heat,
            writing(11, 14, {"needs": roomy}),
            writing(11, 12, {"needs": wide, "below": roomy}),
            writing(9, 11, {"needs": narrow, "below": wide}),
            writing(6, 10, {"below": narrow}),
        ],
        (room_for(rows) + 32, 58, 46, 4),
        {"head": head, "rows": body},
        xaxis=axis(
            sides[1],
            side="top",
            range=[-0.5, len(columns) - 0.5],
            tickangle=0,
            **token_ticks(columns, 12),
        ),
        yaxis=axis(sides[0], range=[len(rows) - 0.5, -0.5], **token_ticks(rows)),
        shapes=outlines,
        hovermode="closest",
    )


def vectors(title: str, named: Mapping[str, Array]) -> Figure:
    """Vectors of one length as strips of colour, one cell a number."""
    values = np.stack(list(named.values()))
    reach = digits([np.quantile(np.abs(values), 0.98)])[0] or 1.0  # a few numbers are far larger
    trace = {
        "type": "heatmap",
        "name": "grid",
        "z": [digits(row) for row in values.tolist()],
        "zmin": -reach,
        "zmax": reach,
        "ygap": 4,
        "colorscale": [[0, var("negative")], [0.5, var("wash")], [1, var("positive")]],
        "colorbar": legend_bar(
            "",
            len=1,
            tickvals=[-reach, 0, reach],
            ticktext=[f"≤ −{reach:.2g}", "0", f"≥ {reach:.2g}"],
        ),
        "hovertemplate": "%{y}[%{x}] = %{z}<extra></extra>",
    }
    names = list(named)
    return figure(
        title,
        [trace],
        (124, 84, 6, 40),
        {"head": ["vector", *range(values.shape[1])], "rows": names, "grid": True},
        xaxis=axis(f"all {values.shape[1]:,} numbers"),
        yaxis=axis(
            range=[len(names) - 0.5, -0.5],
            tickvals=list(range(len(names))),
            ticktext=[plain(n, 22) for n in names],
        ),
        hovermode="closest",
    )


def cache_slots(labels: Sequence[str], lengths: Array, filled: int, fresh: int) -> Figure:
    """The cache as layers by positions: `filled` columns are held, the last `fresh` are new."""
    title = "What the cache holds"
    relative = lengths / lengths.max(1, keepdims=True)
    empty = [None] * (len(labels) - filled)
    trace = {
        "type": "heatmap",
        "name": "grid",
        "z": [[*digits(row[:filled]), *empty] for row in relative.tolist()],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 1,
        "colorscale": [[0, var("past-0")], [1, var("past-2")]],
        "colorbar": legend_bar("relative key length"),
    }
    now = {"type": "rect", "x0": filled - fresh - 0.5, "x1": filled - 0.5, "y0": 0, "y1": 1}
    return figure(
        title,
        [trace],
        (48, 58, 6, round(room_for(labels) * 0.72) + 16),
        {"head": ["layer", *labels], "rows": list(range(len(lengths))), "grid": True},
        xaxis=axis(range=[-0.5, len(labels) - 0.5], tickangle=-45, **token_ticks(labels)),
        yaxis=axis("layer", range=[len(lengths) - 0.5, -0.5]),
        plot_bgcolor=var("wash"),
        shapes=[now | {"yref": "paper", "line": {"color": var("chosen"), "width": 3}}],
    )
