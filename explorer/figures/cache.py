"""What a KV cache holds."""

from collections.abc import Sequence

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
