"""What an opened stage shows: what it is for, then its real numbers, and the maths on request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from core.network.heads import Array
from explorer.figures.chart import chart
from explorer.figures.vectors import vectors
from explorer.ui.markup import h, join
from explorer.ui.words import say, shape
from explorer.views.flow.focus import Focus


@dataclass(frozen=True)
class Opened:
    title: str
    purpose: Markup
    numbers: Any  # markup
    formula: str
    shapes: Mapping[str, str] = field(default_factory=dict)  # each tensor's symbols: "BTD"


def shown(focus: Focus, opened: Opened, maths: bool) -> Markup:
    return h(
        "div.explained",
        h("h2", opened.title),
        h("p", opened.purpose),
        _maths(focus, opened) if maths else None,
        opened.numbers,
        tabindex=0,
        role="group",
        aria_label=opened.title,
    )


def _maths(focus: Focus, opened: Opened) -> Markup:
    anatomy = focus.model.anatomy
    sizes = {
        "B": (1, "texts"),
        "T": (len(focus.traced.tokens), "tokens"),
        "D": (anatomy.width, "width"),
        "V": (anatomy.vocabulary, "vocabulary"),
        "H": (anatomy.heads, "heads"),
        "G": (anatomy.kv_heads, "key/value heads"),
        "F": (anatomy.inner_width, "feed-forward width"),
        "d": (focus.traced.heads[focus.layer].keys.shape[-1], "head size"),
    }
    shapes = [
        h("p.shapes", f"{name}: {shape(*symbols)} = {shape(*(sizes[s][0] for s in symbols))}")
        for name, symbols in opened.shapes.items()
    ]
    used = dict.fromkeys("".join(opened.shapes.values()))
    legend = h("p.caption", ", ".join(f"{symbol}: {sizes[symbol][1]}" for symbol in used))
    return h("div.maths", h("p", opened.formula), shapes, legend)


def strips(named: Mapping[str, Array]) -> Markup:
    length = len(next(iter(named.values())))
    legend = h(
        "p.caption",
        f"A strip is all {length:,} numbers of a vector: ",
        h("span.negative", "below 0"),
        " or ",
        h("span.positive", "above"),
        ".",
    )
    picture = chart(vectors(", ".join(named), named), "strips")
    return join(h("div.stack", picture, style=f"--strips:{len(named)}"), legend)


def normalised(focus: Focus, title: str, before: Array, after: Array) -> Opened:
    anatomy = focus.model.anatomy
    if anatomy.norm == "RMSNorm":
        formula, does = "x / √(mean(x²) + ε)", "scales the vector to a standard size"
    else:
        formula, does = (
            "(x − mean) / √(variance + ε)",
            "centres the vector on 0, at a standard size",
        )
    learned = ""
    if anatomy.norm_scale:
        formula, learned = formula + " · γ", " It then stretches each number by a learned amount."
    if anatomy.norm_shift:
        formula, learned = (
            formula + " + β",
            " It then stretches and shifts each by a learned amount.",
        )
    purpose = f"Numbers can grow large on their way through the model. A [[norm]] {does}.{learned}"
    return Opened(
        title, say(purpose), strips({"before": before, "after": after}), formula, {"x": "BTD"}
    )
