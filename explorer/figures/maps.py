"""Points on a plane, each with its name."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from core.network.heads import Array
from explorer.figures.chart import Figure, axis, digits, figure, plain, room_for, var

_PIXELS = 300  # across the points, in a small plot: labels that are apart there stay apart
_LINE = 18  # a label's height in pixels
Box = tuple[float, float, float]  # the middle of a label, and half of its width


def labelled_points(
    title: str, labels: Sequence[str], points: Array, joined: Sequence[int]
) -> Figure:
    """`points` is (point, 2), drawn to one scale. A line joins each to the one in `joined`."""
    x, y = digits(points[:, 0]), digits(points[:, 1])
    links = {
        "type": "scatter",
        "mode": "lines",
        "x": [value for at, to in enumerate(joined) for value in (x[at], x[to], None)],
        "y": [value for at, to in enumerate(joined) for value in (y[at], y[to], None)],
        "line": {"color": var("series-3"), "width": 1.5},
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"size": 9, "color": var("series-3")},
        "cliponaxis": False,
    }
    names: list[dict[str, Any]] = [
        {
            "text": plain(label),
            "x": x[at],
            "y": y[at],
            "ax": across,
            "ay": -up,
            "arrowhead": 0,
            "arrowwidth": 1,
            "arrowcolor": var("neutral"),
            "standoff": 5,
            "borderpad": 0,
            "font": {"size": 15, "color": var("ink")},
        }
        for at, (label, (across, up)) in enumerate(
            zip(labels, _offsets(labels, points), strict=True)
        )
    ]
    return figure(
        title,
        [links, dots],
        (8, 8, 8, 8),
        {"head": ["word", "across", "up"], "rows": list(zip(labels, x, y, strict=True))},
        xaxis=axis(visible=False),
        yaxis=axis(visible=False, scaleanchor="x"),
        annotations=names,
    )


def _offsets(labels: Sequence[str], points: Array) -> list[tuple[int, int]]:
    """For each label, the shortest step in pixels from its point to a place that is free."""
    pixels = points * _PIXELS / max(float(np.ptp(points, axis=0).max()), 1e-9)
    taken: list[Box] = [(x, y, 3) for x, y in pixels.tolist()]
    offsets = []
    for label, (x, y) in zip(labels, pixels.tolist(), strict=True):
        half = room_for([label]) / 2 - 3
        places = product((half + 10, -half - 10, 0), range(-8 * _LINE, 8 * _LINE + 1, _LINE // 2))
        nearest_first = sorted(places, key=lambda step: abs(step[1]))
        free = (step for step in nearest_first if _is_free((x + step[0], y + step[1], half), taken))
        across, up = next(free, nearest_first[0])
        taken.append((x + across, y + up, half))
        offsets.append((round(across), up))
    return offsets


def _is_free(box: Box, taken: Sequence[Box]) -> bool:
    x, y, half = box
    return all(abs(x - a) >= half + width or abs(y - b) >= _LINE - 2 for a, b, width in taken)
