"""All the heads of a model at once: their grids in small, or one number for each."""

import base64
from collections.abc import Mapping

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import Figure, axis, digits, figure, share_bar, var


def overview(title: str, thumbnails: Array) -> Figure:
    """Every head's grid in small: layers down, heads across, and each layer's mean last."""
    layers, columns, size, _ = thumbnails.shape
    pixels = 1 + np.sqrt(thumbnails.clip(0, 1)) * 254  # 0 is kept for the gaps between them
    pixels = pixels.repeat(zoom := max(1, 12 // size), 2).repeat(zoom, 3)
    pixels = np.pad(pixels.astype(np.uint8), ((0, 0), (0, 0), (1, 1), (1, 1)))
    side = size * zoom + 2
    image = pixels.transpose(0, 2, 1, 3).reshape(layers * side, columns * side)
    trace = {
        "type": "heatmap",
        "z": {
            "dtype": "u1",
            "bdata": base64.b64encode(image.tobytes()).decode(),
            "shape": f"{image.shape[0]},{image.shape[1]}",
        },
        **dict.fromkeys(("x0", "y0"), (1 / side - 1) / 2),
        **dict.fromkeys(("dx", "dy"), 1 / side),
        "zmin": 0,
        "zmax": 255,
        "colorscale": [
            [0, var("paper")],
            *([max(n / 3, 0.003), var(f"past-{n}")] for n in range(4)),
        ],
        "zsmooth": False,
        "showscale": False,
    }
    heads = [*map(str, range(columns - 1)), "mean"]
    first = thumbnails[..., 0].mean(-1)
    labelled = [*range(0, columns - 2, 1 if columns <= 10 else 2), columns - 1]
    small = {"tickfont": {"size": 11}, "tickangle": 0}
    return figure(
        title,
        [trace],
        (38, 6, 38, 4),
        {
            "head": ["layer", *(f"head {head}: mean weight on the first column" for head in heads)],
            "rows": [[layer, *digits(row)] for layer, row in enumerate(first.tolist())],
        },
        xaxis=axis(
            "head", side="top", tickvals=labelled, ticktext=[heads[at] for at in labelled], **small
        ),
        yaxis=axis("layer", range=[layers - 0.5, -0.5], dtick=1 if layers <= 24 else 2, **small),
    )


def head_map(
    title: str, values: Array, marks: Mapping[tuple[int, int], str], legend: str
) -> Figure:
    """A number from 0 to 1 for every head, as (layer, head), with a few `marks` written on some."""
    layers, heads = values.shape
    cells = {
        "type": "heatmap",
        "name": "grid",
        "z": [digits(row) for row in values.tolist()],
        "zmin": 0,
        "zmax": 1,
        "xgap": 3,
        "ygap": 3 if layers <= 16 else 1,
        "colorscale": [[n / 3, var(f"past-{n}")] for n in range(4)],
        "colorbar": share_bar(legend),
    }
    writing = {
        "type": "scatter",
        "mode": "text",
        "x": [head for _, head in marks],
        "y": [layer for layer, _ in marks],
        "text": list(marks.values()),
        "textfont": {
            "size": 15 if layers <= 16 else 11,
            "color": [var("on-strong" if values[at] > 0.55 else "ink") for at in marks],
        },
    }
    return figure(
        title,
        [cells, writing],
        (44, 66, 42, 2),
        {
            "head": ["layer", *(f"head {n}" for n in range(heads))],
            "rows": [*range(layers)],
            "grid": True,
        },
        xaxis=axis("head", side="top", range=[-0.5, heads - 0.5], dtick=1, tickangle=0),
        yaxis=axis("layer", range=[layers - 0.5, -0.5], dtick=1 if layers <= 16 else 2),
    )
