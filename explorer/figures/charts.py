"""Bars, lines and heatmaps that several pages share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.heads import Array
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
from explorer.words import percent

_RULED: dict[str, Any] = {"showgrid": True, "gridcolor": var("line")}


@dataclass(frozen=True)
class Bars:
    """One panel of probabilities."""

    heading: str
    probs: Sequence[float]
    colours: Sequence[str]
    texts: Sequence[str] | None = None


def probability_bars(title: str, labels: Sequence[str], *panels: Bars) -> Figure:
    """Tokens down the side, and beside them one or two panels that each run from 0 to 1."""
    pitch, rows = 1.12, list(range(len(labels)))  # the panels share an axis, which draws faster
    texts = [t for p in panels for t in p.texts or [percent(prob) for prob in p.probs]]
    probs = digits(prob for panel in panels for prob in panel.probs)
    starts = [at * pitch for at in range(len(panels)) for _ in rows]
    inside = [prob > 0.55 for prob in probs]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows * len(panels),
        "x": probs,
        "base": starts,
        "marker": {"color": [var(colour) for panel in panels for colour in panel.colours]},
        "width": 0.68,
    }
    writing = {
        "type": "scatter",
        "mode": "text",
        "y": bars["y"],
        "x": digits(np.add(starts, probs) + np.where(inside, -0.015, 0.015)),
        "text": [plain(text, 40) for text in texts],
        "textposition": ["middle left" if within else "middle right" for within in inside],
        "textfont": {
            "size": 13,
            "color": [var("on-strong" if within else "ink") for within in inside],
        },
    }
    edges = [at * pitch + end for at in range(len(panels)) for end in (0, 1)]
    headings = [
        {"text": panel.heading, "x": at * pitch, "y": 1, "yref": "paper", "showarrow": False}
        | {"xanchor": "left", "yanchor": "bottom"}
        for at, panel in enumerate(panels)
    ]
    table = {
        "head": ["token", *(panel.heading for panel in panels)],
        "rows": [[label, *probs[at :: len(rows)]] for at, label in enumerate(labels)],
    }
    return figure(
        title,
        [bars, writing],
        (max(room_for(labels), 100), 8, 22, 20),
        table,
        xaxis=axis(range=[0, edges[-1] + 0.01], tickvals=edges, ticktext=["0", "1"] * 2, **_RULED),
        yaxis=axis(range=[len(rows) - 0.5, -0.5], **token_ticks(labels)),
        annotations=headings,
        barmode="overlay",
    )


def position_bars(
    title: str, labels: Sequence[str], values: Array, colours: Sequence[str], measure: str
) -> Figure:
    """One bar for each position of a text. An exact zero is written out, since it has no bar."""
    named = len(labels) <= 24
    heights = digits(values.tolist())
    trace = {
        "type": "bar",
        "y": heights,
        "marker": {"color": [var(colour) for colour in colours], "line": {"width": 0}},
        "text": [f"{value:.3g}" for value in heights] if len(labels) <= 16 else None,
        "textposition": "outside",
        "textfont": {"size": 13, "color": var("ink")},
        "cliponaxis": False,
    }
    ticks = token_ticks(labels) | {"tickangle": -45} if named else {}
    return figure(
        title,
        [trace],
        (62, 8, 20, round(room_for(labels) * 0.72) + 16 if named else 44),
        {
            "head": ["position", "token", measure],
            "rows": list(zip(range(len(labels)), labels, heights, strict=True)),
        },
        xaxis=axis(None if named else "position", **ticks),
        yaxis=axis(measure, range=[0, max(heights) * 1.05 or 1], exponentformat="e", **_RULED),
        bargap=0.25 if named else 0,
    )


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    dash: str = "solid"
    dots: bool = False


def lines(
    title: str,
    drawn: Sequence[Line],
    across: str,
    up: str,
    x: Mapping[str, Any] | None = None,
    y: Mapping[str, Any] | None = None,
    mark: tuple[float, float] | None = None,
) -> Figure:
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers" if line.dots else "lines",
            "name": plain(line.name, 44),
            "x": list(line.x),
            "y": digits(line.y),
            "line": {"color": var(line.colour), "dash": line.dash, "width": 2.5},
            "cliponaxis": False,
        }
        for line in drawn
    ]
    if mark:
        dot = {"size": 11, "color": var("ink")}
        traces.append(
            {
                "type": "scatter",
                "x": mark[:1],
                "y": mark[1:],
                "marker": dot,
                "showlegend": False,
                "cliponaxis": False,
            }
        )
    rows = [[line.name, *point] for line in drawn for point in zip(line.x, line.y, strict=True)]
    return figure(
        title,
        traces,
        (72, 18, 12 if len(drawn) == 1 else 34 if len(drawn) == 2 else 54, 46),
        {"head": ["line", across, up], "rows": rows},
        xaxis=axis(across, showline=True, linecolor=var("line"), **(x or {})),
        yaxis=axis(up, rangemode="tozero", **_RULED) | dict(y or {}),
        showlegend=len(drawn) > 1,
        legend={
            "orientation": "h",
            "y": 1.02,
            "yanchor": "bottom",
            "x": 0,
            "font": {"size": 13, "color": var("ink")},
        },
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
    colours = [var("on-strong" if probs[place] > 0.4 else "ink") for place in places]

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

    wide, narrow = (room_for(rows) + 90 + cell * len(columns) for cell in (80, 58))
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
            writing(11, 12, {"needs": wide}),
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
        (124, 72, 6, 40),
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
        shapes=[now | {"yref": "paper", "line": {"color": var("chosen"), "width": 3}}],
    )
