"""How GPT grew: one model measured, and two as published."""

import pandas as pd
from markupsafe import Markup

from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import chart
from explorer.ui.markup import h, join, picture, table
from explorer.ui.words import caption, say, verdict

_STAYED = {"Mask": "causal", "Trained to guess": "the next token"}


def scaling(growth: pd.DataFrame) -> Markup:
    """`growth` is the table of `core.growth`."""
    small, *published, _ = growth.columns
    *counts, times = growth.T["Parameters"].tolist()
    rows: list[list[object]] = [
        [name, *map(_in_words, sizes), _grown(factor)]
        for name, *sizes, factor in growth.itertuples()
    ]
    rows += [[name, *[what] * len(counts), _grown(1)] for name, what in _STAYED.items()]
    head = ["Design", f"{small}, measured", *(f"{name}, published" for name in published), "Growth"]
    bars = Bars("Parameters", counts, ["gpt"] * len(counts), [*map(_in_words, counts)])
    names = [name.partition(" (")[0] for name in (small, *published)]
    drawn = picture(
        chart(probability_bars("Parameters from GPT-2 to GPT-3", names, bars), "growth"),
        table("From GPT-2 small to GPT-3", head, rows, "scaling"),
        caption(
            "In every second layer, GPT-3 also skips some earlier tokens, which is called sparse "
            "attention. GPT-4's design has not been disclosed, so it has no column."
        ),
    )
    finding = say(
        "GPT-3 has about **{times:,.0f} times** the [[parameters]] of {small}. It still has the "
        "same task, and still may not read ahead.",
        times=round(times, -2),
        small=small,
    )
    return join(drawn, verdict(finding))


def _in_words(size: float) -> str:
    return f"{size / 1e9:g} billion" if size >= 1e9 else f"{size:,.0f}"


def _grown(factor: float) -> Markup:
    return h("span.same", "same") if factor == 1 else h("b", f"× {factor:,.0f}")
