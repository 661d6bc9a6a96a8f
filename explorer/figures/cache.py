"""What a KV cache holds, and how much of a GPU it takes."""

from collections.abc import Sequence
from typing import Any

from core.kv_memory import Budget
from core.network.heads import Array
from explorer.figures.chart import (
    Figure,
    axis,
    digits,
    figure,
    legend_bar,
    room_for,
    token_ticks,
    var,
)
from explorer.ui.words import memory

_MOST_DRAWN = 160  # conversations; more would be too thin to see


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
        "colorbar": legend_bar("the key's length, against the layer's longest"),
    }
    now = {"type": "rect", "x0": filled - fresh - 0.5, "x1": filled - 0.5, "y0": 0, "y1": 1}
    return figure(
        title,
        [trace],
        (48, 58, 6, round(room_for(labels) * 0.78) + 16),
        {"head": ["layer", *labels], "rows": list(range(len(lengths))), "grid": True},
        xaxis=axis(range=[-0.5, len(labels) - 0.5], tickangle=-50, **token_ticks(labels)),
        yaxis=axis("layer", range=[len(lengths) - 0.5, -0.5]),
        plot_bgcolor=var("wash"),
        shapes=[now | {"yref": "paper", "line": {"color": var("chosen"), "width": 3}}],
    )


def gpu_memory(used: Budget, batch: int, fit: int | None) -> Figure:
    """The GPU as a bar: parameters, the `batch`, and a slot for each of the rest that `fit`."""
    each = (used.cache + used.state) / batch
    spare = max((fit or 0) - batch, 0)
    slots = [each] * spare if (fit or 0) <= _MOST_DRAWN else [each * spare]
    parts: list[tuple[str, list[float], str]] = [
        ("parameters", [used.parameters], "neutral"),
        ("cache", [used.cache], "past-2"),
        ("fixed state", [used.state], "past-3"),
        (f"room for {spare:,} more", slots, "past-1"),
    ]
    traces: list[dict[str, Any]] = []
    rows, start = [], 0.0
    for name, sizes, colour in parts:
        if total := sum(sizes):
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": name if sizes is slots else f"{name}: {memory(total)}",
                    "y": [0] * len(sizes),
                    "x": [size / used.gpu for size in sizes],
                    "base": [(start + at * sizes[0]) / used.gpu for at in range(len(sizes))],
                    "width": 0.9,
                    "marker": {
                        "color": var(colour),
                        # An outline keeps a thin part visible, and neighbouring slots apart.
                        "line": {"color": var("paper" if sizes is slots else colour), "width": 1.5},
                    },
                }
            )
            rows.append([name, round(total)])
            start += total
    edge = var("ink" if used.free >= 0 else "future")
    outline = {"type": "rect", "x0": 0, "x1": 1, "y0": -0.5, "y1": 0.5}
    ticks = [0, 0.25, 0.5, 0.75, 1] if used.free >= 0 else [1]
    end = max(1, start / used.gpu)
    return figure(
        "The GPU's memory",
        traces[::-1],  # so that no slot's outline hides a thin cache
        (4, 26, 56, 28),
        {"head": ["part", "bytes"], "rows": [*rows, ["the whole GPU", used.gpu]]},
        xaxis=axis(
            range=[-0.003 * end, 1.003 * end],
            tickvals=ticks,
            ticktext=[memory(tick * used.gpu) if tick else "0" for tick in ticks],
        ),
        yaxis=axis(range=[-0.52, 0.52], visible=False),
        shapes=[outline | {"line": {"color": edge, "width": 2}}],
        barmode="overlay",
        showlegend=True,
        legend={
            "orientation": "h",
            "traceorder": "reversed",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "font": {"size": 13, "color": var("ink")},
        },
    )
