"""A model's surprise at each token of a text, with its mask intact and broken."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.network.heads import Array
from explorer.figures.chart import RULED, Figure, axis, digits, figure, room_for, token_ticks, var

_MOST_BARS = 24  # a longer text is drawn as two curves
_COLOURS = "rest", "series-2"


def surprise_before_and_after(
    title: str,
    labels: Sequence[str],
    surprises: Mapping[str, Array],
    guesses: Mapping[str, Sequence[str]],
) -> Figure:
    """Two named runs, each with a surprise and a top guess for every token of `labels`."""
    size, named = len(labels), len(labels) <= _MOST_BARS
    heights = {name: digits(values.tolist()) for name, values in surprises.items()}
    traces: list[dict[str, Any]] = []
    for (name, values), colour in zip(surprises.items(), _COLOURS, strict=True):
        trace = {"name": f"{name}: loss {values.mean():.2f}", "y": heights[name], "x0": 1}
        bars = {
            "type": "bar",
            "marker": {"color": var(colour), "cornerradius": 4, "line": {"width": 0}},
            "texttemplate": "%{y:.1f}",
            "textposition": "outside",
            "cliponaxis": False,
        }
        curve = {"type": "scatter", "mode": "lines", "line": {"color": var(colour), "width": 1.5}}
        traces.append(trace | (bars if named else curve))
    positions = list(range(1, size + 1))
    ticks = token_ticks(labels) | {"tickvals": positions} if named else {}
    table = {
        "head": [
            "real next token",
            *(f"surprise {name}" for name in heights),
            *(f"top guess {name}" for name in guesses),
        ],
        "rows": list(zip(labels, *heights.values(), *guesses.values(), strict=True)),
    }
    return figure(
        title,
        traces,
        (52, 8, 44, max(round(room_for(labels) * 0.8), 30) if named else 44),
        table,
        xaxis=axis(None if named else "position", range=[0.5, size + 0.5], **ticks),
        yaxis=axis("surprise", rangemode="tozero", **RULED),
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "font": {"size": 15, "color": var("ink")},
        },
        bargap=0.3,
    )
