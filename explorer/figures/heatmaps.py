"""Heatmaps: a token in each cell on the colour of its probability, and a small mask."""

from collections.abc import Sequence
from typing import Any

from core.network.heads import Array
from explorer.figures.chart import (
    SANS,
    Figure,
    axis,
    digits,
    figure,
    plain,
    room_for,
    share_bar,
    token_ticks,
    var,
)

# The scale jumps over the middle purples, on which neither dark nor light writing can be read.
_STRONG = 0.3
SCALE = [[at, var(f"gpt-{step}")] for step, at in enumerate((0, _STRONG, _STRONG, 1))]


def ink_on(prob: float) -> str:
    """The colour for writing in a cell of this probability."""
    return var("on-strong" if prob >= _STRONG else "ink")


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
    z = [digits(row) for row in probs.tolist()]
    colours = [ink_on(z[r][c]) for r, c in places]

    def writing(longest: int, size: int, width: dict[str, int]) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "text",
            "x": [c for _, c in places],
            "y": [r for r, _ in places],
            "text": [plain(cells[r][c], longest) for r, c in places],
            "textfont": {"family": SANS, "size": size, "color": colours},
            "hoverinfo": "skip",
            "meta": width,
        }

    # The same writing in four sizes: the browser keeps the one that suits the cells' width.
    longest = max(len(cell) for row in cells for cell in row)
    widths = max(min(longest, 11) * 9 + 8, 81), 80, 58
    roomy, wide, narrow = (room_for(rows) + 90 + cell * len(columns) for cell in widths)
    heatmap = {
        "type": "heatmap",
        "z": z,
        "zmin": 0,
        "zmax": 1,
        "xgap": 3,
        "ygap": 3 if len(rows) <= 16 else 1,
        "colorscale": SCALE,
        "colorbar": share_bar("probability"),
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
            heatmap,
            writing(12, 15, {"needs": roomy}),
            writing(11, 14, {"needs": wide, "below": roomy}),
            writing(9, 12, {"needs": narrow, "below": wide}),
            writing(6, 11, {"below": narrow}),
        ],
        (room_for(rows) + 32, 68, 46, 4),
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


def mask_grid(title: str, labels: Sequence[str], allowed: Array, guesser: int) -> Figure:
    """A mask, (query, key), with the row of the `guesser` in strong colour."""
    z = allowed.astype(int)  # 0 is blocked, 1 is allowed, and 2 is allowed to the guesser
    z[guesser] *= 2
    rows, columns = (~allowed).nonzero()
    cells = {
        "type": "heatmap",
        "z": z.tolist(),
        "zmin": 0,
        "zmax": 2,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, var("future-wash")], [0.5, var("past-1")], [1, var("past-2")]],
        "showscale": False,
    }
    crosses = {
        "type": "scatter",
        "mode": "text",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "text": "×",
        "textfont": {"size": 12, "color": var("future")},
    }
    ticks = token_ticks([label if len(label) <= 9 else label[:8] + "…" for label in labels], 12)
    bold = [f"<b>{t}</b>" if at == guesser else t for at, t in enumerate(ticks["ticktext"])]
    row_ticks: dict[str, Any] = ticks | {"ticktext": bold}
    body = [
        [label, *("reads" if may else "blocked" for may in row)]
        for label, row in zip(labels, allowed, strict=True)
    ]
    return figure(
        title,
        [cells, crosses],
        (62, 14, 48, 0),
        {"head": ["this token", *labels], "rows": body},
        xaxis=axis(side="top", range=[-0.5, len(labels) - 0.5], tickangle=-45, **ticks),
        yaxis=axis(range=[len(labels) - 0.5, -0.5], **row_ticks),
    )
