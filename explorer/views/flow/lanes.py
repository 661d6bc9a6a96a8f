"""The stretches that the lanes run through. `assets/flow.css` turns them downward on a phone."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from markupsafe import Markup

from core.network.heads import Array
from explorer.session.settings import Index
from explorer.ui.markup import h
from explorer.ui.words import as_word, chance
from explorer.views.flow.focus import Focus

NUMBERS_SHOWN = 12  # of a vector
UNITS_SHOWN = 24  # of a feed-forward network
_FAINTEST_RIBBON = 0.01


def flow(focus: Focus, style: str, *stages: Any, **attributes: Any) -> Markup:
    """The stages one after another."""
    count = len(focus.lanes)
    return h(
        f"div.flow.{style}", stages, style=f"--lanes:{count}", data_few=count <= 6, **attributes
    )


def stretch(
    focus: Focus,
    style: str,
    draw: Callable[[int], Any],
    *over: Any,
    earlier: Callable[[range], Any] = lambda _: None,
    **attributes: Any,
) -> Markup:
    """Each traced token's lane holds what `draw` makes of its position, and `over` lies on all.

    The lanes that sum up the start of a long text hold what `earlier` makes of their positions.
    """
    lanes = []
    for lane in focus.lanes:
        if lane.start not in focus.traced.positions:
            lanes.append(h("div.lane.earlier", earlier(lane)))
        else:
            followed = "followed" if lane.start == focus.at else ""
            lanes.append(h(f"div.lane.{followed}", draw(lane.start)))
    return h(f"div.lanes.{style}", lanes, over, **attributes)


def word(text: str) -> Markup:
    """A token as text. A lone comma would be easy to miss, so signs are set on a key."""
    return h("bdi" if any(map(str.isalnum, text)) else "bdi.sign", text)


def words(focus: Focus, setting: Index) -> Markup:
    """The tokens. A click follows one."""

    def button(at: int) -> Markup:
        return h(
            "button.selected" if at == focus.at else "button",
            word(as_word(focus.traced.tokens.labels[at])),
            action=setting.to(at),
            aria_pressed="true" if at == focus.at else "false",
            tabindex=-1,
        )

    def summary(lane: range) -> Markup:
        return h("span", f"{len(lane):,} more" if lane.start else "first token")

    return stretch(focus, "words", button, earlier=summary, **arrows(setting.label))


def arrows(label: str) -> dict[str, Any]:
    """The attributes of a group whose selection the arrow keys, or a drag, can move."""
    return {"role": "group", "aria_label": label, "tabindex": 0, "data_arrows": True}


def vectors(focus: Focus, name: str) -> Markup:
    """The first numbers of each token's vector, as colours."""

    def strip(at: int) -> Markup:
        numbers = focus.traced.vector(name, at)[:NUMBERS_SHOWN]
        if name == "logits":  # only the gaps between them matter
            numbers = numbers - numbers.mean()
        reach = np.sort(np.abs(numbers))[-2:][0] or 1  # one number may dwarf the others
        return h("span.numbers", _cells(np.clip(numbers / reach, -1, 1)))

    return stretch(focus, "vectors", strip)


def _cells(values: Array) -> Markup:
    """A mark for each number from −1 to 1. There are hundreds, so they are written directly."""
    marks = (
        f"<i{' class=minus' if value < 0 else ''} style=opacity:{0.06 + 0.86 * abs(value):.2f}></i>"
        for value in values.tolist()
    )
    return Markup("".join(marks))


def _weights(focus: Focus) -> Array:
    """(traced position, lane): the chosen head's weights."""
    return focus.traced.weights_on(focus.lanes, focus.layer, focus.head)


def ribbons(focus: Focus) -> Markup:
    """What each token reads, flowing from earlier lanes into its own, where it is added."""
    weights, sources = _weights(focus), [lane.start for lane in focus.lanes]
    others: list[Markup] = []
    followed: list[Markup] = []
    for reader, row in zip(focus.traced.positions, weights.tolist(), strict=True):
        for source, weight in zip(sources, row, strict=True):
            if weight >= _FAINTEST_RIBBON:
                style = "" if source else "parked"
                band = ribbon(focus.across(source), focus.across(reader), weight, style)
                (followed if reader == focus.at else others).append(band)

    own = weights[focus.at - focus.traced.positions.start]
    largest = {sources[lane]: float(own[lane]) for lane in np.argsort(-own)[:3] if own[lane] >= 0.1}

    def label(source: int) -> Markup | None:
        if source not in largest:
            return None
        weight = largest[source]
        text = f"{weight:.0%}" if weight < 0.995 else chance(weight, focus.at + 1)
        return h("b.weight" if source else "b.weight.parked", text)

    return stretch(
        focus,
        "ribbons",
        lambda at: (label(at), _plus()),
        curves(h("g.others", others), h("g.followed", followed)),
        earlier=lambda lane: label(lane.start),
    )


def ribbon(start: float, end: float, share: float, style: str) -> Markup:
    """A band between two places across the lanes, each from 0 to 1, as thick as its `share`."""
    a, b = f"{100 * start:.1f}", f"{100 * end:.1f}"
    return h(f"path.{style}", d=f"M0 {a}C55 {a} 45 {b} 100 {b}", style=f"--v:{share:.3f}")


def curves(*paths: Iterable[Markup] | Markup) -> Markup:
    box: dict[str, Any] = {"viewBox": "0 0 100 100", "preserveAspectRatio": "none"}
    return h("svg.curves", h("g.turned", paths), aria_hidden="true", **box)


def _plus() -> Markup:
    return h("span.plus", "+", aria_hidden="true")


def triangle(focus: Focus) -> Markup:
    """The same weights as dots, one row a lane, with a cross wherever the mask blocks."""
    shown, weights = focus.traced.positions, _weights(focus)
    allowed = focus.traced.heads[focus.layer].allowed(list(shown))

    def dots(at: int) -> Markup:
        row, marks = at - shown.start, []
        for lane, weight in zip(focus.lanes, weights[row].tolist(), strict=True):
            if allowed[row, lane.start : lane.stop].any():
                style = "" if lane.start else " class=parked"
                marks.append(f"<i{style} style=opacity:{0.09 + 0.91 * weight**0.5:.2f}></i>")
            else:
                marks.append("<i class=masked>×</i>")
        return h("span.dots", Markup("".join(marks)))

    return stretch(focus, "triangle", dots, aria_hidden="true")


def feed_forward(focus: Focus, count: int = UNITS_SHOWN) -> Markup:
    """Each lane widens into units of its own, and their result is added to it."""
    units, start = focus.traced.busiest_units(focus.layer, count), focus.traced.positions.start

    def bulge(at: int) -> tuple[Markup, Markup]:
        return h("span.units", None if units is None else _cells(units[at - start])), _plus()

    return stretch(focus, "feed-forward", bulge)


def own_guesses(focus: Focus) -> Markup:
    """The top guess at the end of every lane."""
    return stretch(focus, "own-guesses", lambda at: word(as_word(focus.guesses(at, 1)[0][1])))
