"""What gets through a mask: how far a replaced token moves the others, and what that is worth."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.network.heads import Array
from explorer.figures.bars import position_bars
from explorer.figures.chart import RULED, Figure, axis, digits, figure, room_for, token_ticks, var
from explorer.ui.words import small

_MOST_BARS = 20  # a longer text has numbers for labels, in place of its tokens
_COLOURS = ("neutral", "rest"), ("surprise", "series-2")  # of each run's bars, and of its curve


def distances(title: str, labels: Sequence[str], moved: Array, colours: Sequence[str]) -> Figure:
    """How far each token's output moved. An exact zero is written out, since it has no bar."""
    size, measure = len(labels), "distance moved"
    if size > _MOST_BARS:
        return position_bars(title, labels, moved, colours, measure)
    lengths, rows, font = digits(moved.tolist()), list(range(size)), 16 if size <= 14 else 12
    longest = max(lengths) or 1
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": rows,
        "marker": {"color": list(map(var, colours)), "cornerradius": 6, "line": {"width": 0}},
        "width": min(size / 14, 0.6),
    }
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": digits(length + longest / 50 for length in lengths),
        "y": rows,
        "text": list(map(small, moved.tolist())),
        "textposition": "middle right",
        "textfont": {"size": font - 1, "color": var("muted")},
    }
    return figure(
        title,
        [bars, numbers],
        (max(room_for(labels) + 6, 80), 0, 4, 4),
        {
            "head": ["position", "token", measure],
            "rows": list(zip(rows, labels, lengths, strict=True)),
        },
        xaxis=axis(
            range=[0, longest * 1.25],
            showticklabels=False,
            zeroline=True,
            zerolinecolor=var("line"),
        ),
        yaxis=axis(range=[size - 0.5, -0.5], **token_ticks(labels, font)),
    )


def surprise_before_and_after(
    title: str,
    labels: Sequence[str],
    surprises: Mapping[str, Array],
    guesses: Mapping[str, Sequence[str]],
) -> Figure:
    """One or two named runs, each with a surprise and a top guess for every token of `labels`."""
    size, named = len(labels), len(labels) <= _MOST_BARS
    heights = {name: digits(values.tolist()) for name, values in surprises.items()}
    traces: list[dict[str, Any]] = []
    for (name, values), (fill, stroke) in zip(surprises.items(), _COLOURS, strict=False):
        trace = {"name": f"{name}: loss {values.mean():.2f}", "y": heights[name], "x0": 1}
        bars = {
            "type": "bar",
            "marker": {"color": var(fill), "cornerradius": 4, "line": {"width": 0}},
            "texttemplate": "%{y:.1f}",
            "textposition": "outside",
            "cliponaxis": False,
        }
        curve = {"type": "scatter", "mode": "lines", "line": {"color": var(stroke), "width": 1.5}}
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
        bargroupgap=0.06,
    )
