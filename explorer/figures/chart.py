"""The one look of all figures, and the frame that lets a figure be picked from and saved."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from explorer.session.action import Action
from explorer.session.settings import Setting
from explorer.ui.markup import h
from explorer.ui.words import say

SANS = '"Source Sans", sans-serif'
CHAR_WIDTH = 8.2  # of a wide letter, at 15 px
_LONGEST_LABEL = 14


def var(name: str) -> str:
    """A colour of `assets/base.css`, which the browser resolves for light or dark."""
    return f"var(--{name})"


RULED: dict[str, Any] = {"showgrid": True, "gridcolor": var("line")}  # for an axis


def ramp(name: str) -> list[list[Any]]:
    """A colour scale that rises early, because most probabilities are small."""
    return [[at, var(f"{name}-{step}")] for step, at in enumerate((0, 0.12, 0.45, 1))]


def plain(label: str, longest: int = _LONGEST_LABEL) -> str:
    """A token as Plotly text, which is HTML."""
    return html.escape(label if len(label) <= longest else label[: longest - 1] + "…", quote=False)


def room_for(labels: Iterable[str]) -> int:
    """The pixels that the longest label takes. East Asian characters and emoji are wide."""
    widths = (
        sum(1.7 if ord(c) > 0x2E80 else 1 for c in label[:_LONGEST_LABEL]) for label in labels
    )
    return round(CHAR_WIDTH * max(widths, default=0)) + 10


def digits(values: Iterable[float]) -> list[float]:
    """Four significant digits, so that a tiny weight is never 0; two decimals for a large score."""
    return [
        round(float(value), 2) if abs(value) >= 100 else float(f"{value:.4g}") for value in values
    ]


def known(values: Iterable[float]) -> list[float | None]:
    """The same for a partial result: a NaN, which is still to come, is left blank."""
    return [None if math.isnan(value) else value for value in digits(values)]


def still_to_come(start: float, end: float) -> dict[str, Any]:
    """A shape that shades the stretch of the x axis that has no results yet."""
    return {
        "type": "rect",
        "layer": "below",
        "x0": start,
        "x1": end,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": var("wash"),
        "line": {"width": 0},
        "label": {"text": "still to come", "textposition": "top center"},
    }


def axis(title: str | None = None, **options: Any) -> dict[str, Any]:
    titled = {"title": {"text": title, "font": {"size": 13}, "standoff": 8}} if title else {}
    return {
        "fixedrange": True,
        "ticks": "",
        "ticklabelstandoff": 4,
        "showgrid": False,
        "zeroline": False,
        **titled,
        **options,
    }


def token_ticks(labels: Sequence[str], size: int = 15) -> dict[str, Any]:
    """Ticks at whole numbers. As categories, Plotly would merge repeats and read dates."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [plain(label) for label in labels],
        "tickfont": {"family": SANS, "size": size, "color": var("ink")},
    }


def legend_bar(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "side": "right", "font": {"size": 12}},
        "thickness": 8,
        "outlinewidth": 0,
        "len": 0.8,
        "x": 1,
        "xpad": 8,
        "tickfont": {"size": 12},
        **options,
    }


def share_bar(title: str) -> dict[str, Any]:
    """A legend from 0 to 100%. With its ticks given, the page can draw it without measuring."""
    ticks = [0, 0.25, 0.5, 0.75, 1]
    return legend_bar(title, tickvals=ticks, ticktext=[f"{tick:.0%}" for tick in ticks])


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure ready for the page, with its margins: left, right, top and bottom."""

    title: str
    element: Markup
    margins: tuple[int, int, int, int]
    traces: Sequence[Mapping[str, Any]] = ()  # what `element` holds, as Plotly takes it
    layout: Mapping[str, Any] = field(default_factory=dict)


def figure(
    title: str,
    traces: list[dict[str, Any]],
    margins: tuple[int, int, int, int],
    table: Mapping[str, Any],
    **layout: Any,
) -> Figure:
    """`table` gives the same numbers as text: its `head`, and its `rows`."""
    look = {
        "font": {"family": SANS, "size": 13, "color": var("muted")},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": dict(zip("lrtb", margins, strict=True), autoexpand=False),
        "showlegend": False,
        "hovermode": False,
        "dragmode": False,
        "hoverlabel": {"bgcolor": var("ink"), "font": {"color": var("paper"), "family": SANS}},
    }
    layout = look | layout
    described = {"data": traces, "layout": layout, "table": table}
    element = h("x-plot", figure=described, role="img", aria_label=title)
    return Figure(title, element, margins, traces, layout)


@dataclass(frozen=True)
class Pick:
    """A setting that a click or an arrow key chooses along one side of a chart."""

    setting: Setting[Any]
    count: int
    at: int
    last: str | None = None  # the setting's value at the last place, if that is not a number
    framed: bool = True  # False if the frames that are sent ahead leave this setting out


def chart(
    drawn: Figure,
    style: str = "",
    *,
    row: Pick | None = None,
    column: Pick | None = None,
    also: Action | None = None,
    above: Markup | None = None,
    buttons: Iterable[Markup] = (),
) -> Markup:
    """A figure on the page. Inside a `picture`, it takes the height that is left.

    A pick sends `also` with it. `buttons` share the plot's height, one for each row.
    """
    picks = {side: pick for side, pick in (("row", row), ("column", column)) if pick}
    variables = [f"--{side}:{px}" for side, px in zip("lrtb", drawn.margins, strict=True)]
    variables += [f"--{side}:{pick.at};--{side}s:{pick.count}" for side, pick in picks.items()]
    picking: dict[str, Any] = {}
    if main := row or column:
        picking = {
            "data_pick": {
                side: {"name": p.setting.name, "count": p.count, "at": p.at, "last": p.last}
                | {"framed": p.framed, "label": say(p.setting.label).striptags()}
                for side, p in picks.items()
            },
            "data_also": also and also.as_json(),
            "tabindex": 0,
            "role": "slider",
            "aria_label": f"{drawn.title}. Choose with the arrow keys",
            "aria_valuemin": 0,
            "aria_valuemax": main.count - 1,
            "aria_valuenow": main.at,
            "aria_valuetext": ", ".join(f"{p.setting.name} {p.at}" for p in picks.values()),
        }
    overlay = h("div.overlay", h("div.mark") if picks else buttons)
    return h(
        f"figure.chart.{style}",
        above and h("figcaption", above, style=";".join(variables[:2])),
        h("div.stage", drawn.element, overlay, style=";".join(variables), **picking),
        data_name=drawn.title,
    )
