"""One word in two or three sentences, followed through the layers."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from core.meanings import Followed
from core.network.model import Model
from explorer.figures.chart import chart
from explorer.figures.lines import Line, lines
from explorer.ui.markup import chip, join, picture
from explorer.ui.words import caption, hint, say, signed, verdict

_BEFORE_LAYERS = "token", "input"  # the embedding, and what the first layer is given
_MOST_TICKS = 12


def meanings(model: Model, followed: Sequence[Followed]) -> Markup:
    """`followed` holds the word in sentences A and B, and perhaps in C."""
    a, b, *rest = followed
    layers = range(model.anatomy.layers)
    every = math.ceil(len(layers) / _MOST_TICKS)
    before = [-4 * every, -2 * every]  # far enough apart for their names, even on a phone
    places, ticks = [*before, *layers], layers[::every]
    drawn = [Line("A and B", places, a.likeness(b).tolist(), "series-2", dots=True)]
    drawn += [
        Line("A and C", places, a.likeness(c).tolist(), "series-3", "dash", True) for c in rest
    ]
    lowest = min(y for line in drawn for y in line.y)
    figure = lines(
        "How alike the word's vectors are, layer by layer",
        drawn,
        "before the layers, then after each layer",
        "cosine (1 is alike)",
        x={"tickvals": [*before, *ticks], "ticktext": [*_BEFORE_LAYERS, *ticks], "tickangle": 0},
        y={"range": [round(min(0.8, lowest - 0.05), 2), 1.01]},
    )
    return join(
        picture(_start(model, a, b), chart(figure), style="meanings"),
        verdict(_finding(model, a, b, drawn[0].y), rest and _against(drawn[0].y, drawn[1].y)),
        _hints(model, followed, drawn[0].y),
    )


def _start(model: Model, a: Followed, b: Followed) -> Markup:
    """What is the same before the first layer, and what is not."""
    template = "In A and B, {a} is one [[token]] with one [[embedding]]."
    if a.token_id != b.token_id:
        template = "The word ends in {a} in A, but in {b} in B: two different [[tokens]]."
    elif not model.anatomy.learned_positions:
        template += (
            " This model adds nothing for position, so the first [[layer]] gets the same input."
        )
    elif a.at == b.at:
        template += " It is at position {at} in both, so the first [[layer]] gets the same input."
    else:
        template += (
            " But it is at positions {at} and {other}, and this model adds a [[vector]] for the "
            "position. So the first [[layer]] already gets different inputs."
        )
    labels = {name: chip(one.tokens.labels[one.at]) for name, one in (("a", a), ("b", b))}
    return caption(template, at=a.at, other=b.at, **labels)


def _finding(model: Model, a: Followed, b: Followed, cosines: Sequence[float]) -> Markup:
    if _reads_the_same(model, a, b):
        if a.tokens.ids == b.tokens.ids:
            return say("**A and B are the same tokens**, so the word's [[vectors]] never part.")
        return say(
            "**In A and B, the [[vectors]] never part.** The sentences differ only after the word, "
            "and a [[GPT]] cannot read ahead. Try BERT, which can."
        )
    layers = list(cosines[len(_BEFORE_LAYERS) :])
    lowest = min(layers)
    template = "In A and B, the word starts at a [[cosine]] of {start}, and "
    if round(lowest, 2) < round(cosines[0], 2):
        template += "**moves apart, to {lowest} after layer {layer}**."
    else:
        template += "**no layer takes it lower**."
    return say(
        template, start=signed(cosines[0]), lowest=signed(lowest), layer=layers.index(lowest)
    )


def _against(other: Sequence[float], same: Sequence[float]) -> Markup | None:
    """Any change of sentence moves a vector. C shows whether it is the meaning that counts."""
    pairs = list(zip(other, same, strict=True))[len(_BEFORE_LAYERS) :]
    if all(b == c for b, c in pairs):
        return None
    return say(
        "A is closer to C than to B after **{closer} of the {layers} layers**.",
        closer=sum(c > b for b, c in pairs),
        layers=len(pairs),
    )


def _reads_the_same(model: Model, a: Followed, b: Followed) -> bool:
    if model.causal:
        return a.tokens.ids[: a.at + 1] == b.tokens.ids[: b.at + 1]
    return a.tokens.ids == b.tokens.ids


def _hints(model: Model, followed: Sequence[Followed], cosines: Sequence[float]) -> Markup | None:
    if any(one.tokens.kinds[one.at] == "unknown" for one in followed):
        return hint("**{title} cannot spell this word**, and reads “unknown”.", title=model.title)
    if any(len(one.word) > 1 for one in followed):
        return hint("**The word takes several tokens.** The curves follow the last of them.")
    if cosines[-1] > min(cosines[len(_BEFORE_LAYERS) :]) + 0.05:
        return hint(
            "**Why does the curve rise again?** Late in many models, the vectors of all words "
            "share a few very large numbers, which makes any two of them look alike."
        )
    return None
