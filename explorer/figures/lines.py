"""Curves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.figures.chart import (
    RULED,
    Figure,
    axis,
    figure,
    known,
    plain,
    still_to_come,
    var,
)


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    dash: str = "solid"
    dots: bool = False
    short_name: str | None = None  # for a legend with little room


def lines(
    title: str,
    drawn: Sequence[Line],
    across: str,
    up: str,
    x: Mapping[str, Any] | None = None,
    y: Mapping[str, Any] | None = None,
    mark: tuple[float, float] | None = None,
    level: tuple[float, str] | None = None,
) -> Figure:
    """`mark` puts a dot on one point. `level` rules a line at one height, with its name.

    Lines that end in NaNs are still being measured, and their axes leave room for the rest.
    """
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers" if line.dots else "lines",
            "name": plain(line.short_name or line.name, 44),
            "x": list(line.x),
            "y": known(line.y),
            "line": {"color": var(line.colour), "dash": line.dash, "width": 2.5},
            "cliponaxis": False,
        }
        for line in drawn
    ]
    if mark:
        dot = {"size": 11, "color": var("ink")}
        traces.append(
            {
                "type": "scatter",
                "x": mark[:1],
                "y": mark[1:],
                "marker": dot,
                "showlegend": False,
                "cliponaxis": False,
            }
        )
    ruled = [
        {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": height,
            "y1": height,
            "line": {"color": var("rest"), "width": 1.5, "dash": "dash"},
            "label": {"text": name, "textposition": "end", "yanchor": "bottom"},
        }
        for height, name in ([level] if level else [])
    ]
    points = [(line.name, *point) for line in drawn for point in zip(line.x, line.y, strict=True)]
    rows = [[name, at, value] for name, at, value in points if not math.isnan(value)]
    pending, steady = [], {}
    if len(rows) < len(points):
        places, done = drawn[0].x, len(rows) // len(drawn)
        pending = [still_to_come(places[max(done - 1, 0)], places[-1])]
        highest = max((value for _, _, value in points if value > 0), default=0)
        steady = {"range": [0, _round_up(highest or 1)], "showticklabels": bool(highest)}
    return figure(
        title,
        traces,
        (72, 18, 12 if len(drawn) == 1 else 34 if len(drawn) == 2 else 54, 46),
        {"head": ["line", across, up], "rows": rows},
        xaxis=axis(across, showline=True, linecolor=var("line"), **(x or {})),
        yaxis=axis(up, rangemode="tozero", **RULED) | steady | dict(y or {}),
        shapes=ruled + pending,
        showlegend=len(drawn) > 1,
        legend={
            "orientation": "h",
            "y": 1.02,
            "yanchor": "bottom",
            "x": 0,
            "font": {"size": 13, "color": var("ink")},
        },
    )


def _round_up(value: float) -> float:
    """The next 1, 2 or 5 times a power of ten, so that a growing line seldom moves its axis."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= value)
