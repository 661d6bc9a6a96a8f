"""Vectors as strips of colour."""

from collections.abc import Mapping

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import Figure, axis, digits, figure, plain, var
from explorer.ui.words import signed

_WRITTEN = 3  # of each vector's numbers


def vectors(title: str, named: Mapping[str, Array]) -> Figure:
    """Vectors of one length, one cell a number. Above each are its name and its first numbers."""
    values = np.stack(list(named.values()))
    reach = digits([np.quantile(np.abs(values), 0.98)])[0] or 1.0  # a few numbers are far larger
    rows, length = values.shape
    # Every second row is left empty, for the writing.
    columns = [digits(vector) for vector in values.tolist()]
    z = [row for vector in columns for row in ([None] * length, vector)]
    strips = {
        "type": "heatmap",
        "z": z,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, var("negative")], [0.5, var("wash")], [1, var("positive")]],
        "showscale": False,
    }
    starts = [",  ".join(map(signed, vector[:_WRITTEN])) + " …" for vector in values.tolist()]
    writing = {
        "type": "scatter",
        "mode": "text",
        "x": [-0.5] * rows + [length - 0.5] * rows,
        "y": [2 * row + 0.12 for row in range(rows)] * 2,
        "text": [plain(text, 44) for text in (*named, *starts)],
        "textposition": ["middle right"] * rows + ["middle left"] * rows,
        "textfont": {"size": 14, "color": [var("ink")] * rows + [var("muted")] * rows},
    }
    return figure(
        title,
        [strips, writing],
        (0, 0, 0, 0),
        {"head": ["place", *named], "rows": list(zip(range(length), *columns, strict=True))},
        xaxis=axis(range=[-0.5, length - 0.5], visible=False),
        yaxis=axis(range=[2 * rows - 0.5, -0.5], visible=False),
    )
