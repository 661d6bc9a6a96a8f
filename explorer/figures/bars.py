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
    known,
    plain,
    room_for,
    still_to_come,
    token_ticks,
    var,
)
from explorer.ui.words import chance

# The bars are drawn for several widths in pixels, and the browser keeps the set that suits.
_WIDTHS = (
    (210, {"below": 265}),
    (265, {"needs": 265, "below": 340}),
    (340, {"needs": 340, "below": 560}),
    (560, {"needs": 560}),
)


@dataclass(frozen=True)
class Bars:
    """One panel of probabilities. A NaN is still to come, and gets an empty track."""

    heading: str
    probs: Sequence[float]
    colours: Sequence[str]
    texts: Sequence[str] | None = None
    room: float = 0  # the scale leaves room for a bar this long, which may yet come


def probability_bars(title: str, labels: Sequence[str], *panels: Bars, top: float = 0) -> Figure:
    """Tokens down the side, and beside them a panel or two of bars, all scaled to the longest.

    `top` is the longest value of another figure that shares this scale.
    """
    rows = list(range(len(labels)))
    probs = [float(prob) for panel in panels for prob in panel.probs]
    texts = [text for panel in panels for text in panel.texts or map(chance, panel.probs)]
    colours = [var(colour) for panel in panels for colour in panel.colours]
    starts = [at for at in range(len(panels)) for _ in rows]  # one axis for all draws faster
    largest = np.nanmax([*probs, *(panel.room for panel in panels), top]) or 1
    for at in np.flatnonzero(np.isnan(probs)):
        texts[at], colours[at] = "…", var("wash")
    # Figures that share a scale must also leave the same room for their writing.
    left, text_room = (104, 66) if top else (max(room_for(labels) + 6, 64), room_for(texts))
    traces = []
    for pixels, suits in _WIDTHS:
        panel_pixels = max(pixels - left, 60) / len(panels)
        longest = max(1 - text_room / panel_pixels, 0.2)  # the rest is for its label
        lengths = digits(np.nan_to_num(np.divide(probs, largest), nan=1) * longest)
        bars = {
            "type": "bar",
            "orientation": "h",
            "y": rows * len(panels),
            "x": lengths,
            "base": starts,
            "marker": {"color": colours, "cornerradius": 6, "line": {"width": 0}},
            "width": 0.5,
        }
        numbers = {
            "type": "scatter",
            "mode": "text",
            "y": bars["y"],
            "x": digits(np.add(starts, lengths) + 5 / panel_pixels),
            "text": [plain(text, 40) for text in texts],
            "textposition": "middle right",
            "textfont": {"size": 14 if panel_pixels > 160 else 12, "color": var("muted")},
        }
        traces += [bars | {"meta": suits}, numbers | {"meta": suits}]
    headings = [
        {"text": panel.heading, "x": at, "y": 1, "yref": "paper", "showarrow": False}
        | {"xanchor": "left", "yanchor": "bottom"}
        for at, panel in enumerate(panels)
    ]
    table = {
        "head": ["token", *(panel.heading for panel in panels)],
        "rows": [[label, *known(probs[at :: len(rows)])] for at, label in enumerate(labels)],
    }
    return figure(
        title,
        traces,
        (left, 0, 22, 0),
        table,
        xaxis=axis(range=[0, len(panels)], visible=False),
        yaxis=axis(range=[len(rows) - 0.5, -0.5], **token_ticks(labels, 16)),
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
    heights = known(values.tolist())
    done = int(np.count_nonzero(~np.isnan(values)))
    trace = {
        "type": "bar",
        "y": heights,
        "marker": {
            "color": [var(colour) for colour in colours],
            "cornerradius": 4 if named else 0,
            "line": {"width": 0},
        },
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
        xaxis=axis(None if named else "position", range=[-0.5, len(labels) - 0.5], **ticks),
        yaxis=axis(measure, range=[0, top or max(digits(values)) * 1.05 or 1], **RULED),
        bargap=0.25 if named else 0,
        shapes=[still_to_come(done - 0.5, len(labels) - 0.5)] if done < len(labels) else [],
    )


def _height(value: float | None) -> str:
    if value is None:
        return ""
    return "≈0" if 0 < value < 0.001 else f"{value:.3g}"
