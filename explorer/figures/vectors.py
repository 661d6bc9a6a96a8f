"""Vectors as strips of colour."""

from collections.abc import Mapping

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import (
    Figure,
    axis,
    digits,
    figure,
    legend_bar,
    plain,
    var,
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
