"""Bars that several pages share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import (
    RULED,
    Figure,
    axis,
    digits,
    figure,
    plain,
    room_for,
    token_ticks,
    var,
)
from explorer.ui.words import chance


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
    texts = [t for p in panels for t in p.texts or [chance(prob) for prob in p.probs]]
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
        xaxis=axis(range=[0, edges[-1] + 0.01], tickvals=edges, ticktext=["0", "1"] * 2, **RULED),
        yaxis=axis(range=[len(rows) - 0.5, -0.5], **token_ticks(labels)),
        annotations=headings,
        barmode="overlay",
    )


def position_bars(
    title: str,
    labels: Sequence[str],
    values: Array,
    colours: Sequence[str],
    measure: str,
    top: float | None = None,
) -> Figure:
    """One bar for each position of a text. An exact zero is written out, since it has no bar."""
    named = len(labels) <= 24
    heights = digits(values.tolist())
    trace = {
        "type": "bar",
        "y": heights,
        "marker": {"color": [var(colour) for colour in colours], "line": {"width": 0}},
        "text": list(map(_height, heights)) if len(labels) <= 16 else None,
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
        yaxis=axis(measure, range=[0, top or max(heights) * 1.05 or 1], **RULED),
        bargap=0.25 if named else 0,
    )


def _height(value: float) -> str:
    return "≈0" if 0 < value < 0.001 else f"{value:.3g}"
