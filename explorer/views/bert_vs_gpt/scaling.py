"""How GPT grew: one model measured, and two as published."""

import pandas as pd
from markupsafe import Markup

from core.network.model import Model
from explorer.runtime.memo import remembered
from explorer.ui.markup import h, join, table
from explorer.ui.words import caption, say, verdict

# Radford et al. 2019 (GPT-2) and Brown et al. 2020 (GPT-3).
_PUBLISHED = {
    "GPT-2 XL (2019)": {
        "Layers": 48,
        "Heads": 25,
        "Width": 1_600,
        "Context": 1_024,
        "Vocabulary": 50_257,
        "Parameters": 1.5e9,
    },
    "GPT-3 (2020)": {
        "Layers": 96,
        "Heads": 96,
        "Width": 12_288,
        "Context": 2_048,
        "Vocabulary": 50_257,
        "Parameters": 175e9,
    },
}


@remembered
def scaling(small: Model) -> Markup:
    anatomy = small.anatomy
    measured = [
        anatomy.layers,
        anatomy.heads,
        anatomy.width,
        small.vocabulary.context,
        anatomy.vocabulary,
        anatomy.parameters,
    ]
    frame = pd.DataFrame(_PUBLISHED)
    frame.insert(0, small.title, measured)
    growth = frame.iloc[:, -1] / frame.iloc[:, 0]
    rows: list[list[object]] = [
        [
            name,
            *(f"{n / 1e9:g} billion" if n >= 1e9 else f"{n:,.0f}" for n in figures),
            h("span.same", "= stayed") if times == 1 else h("span.differs", f"× {times:,.0f}"),
        ]
        for (name, *figures), times in zip(frame.itertuples(), growth, strict=True)
    ]
    stayed = {"Attention": "causal", "Trained to predict": "the next token"}
    rows += [[name, *[what] * 3, h("span.same", "= stayed")] for name, what in stayed.items()]
    head = [
        "Design",
        f"{small.title}, measured",
        *(f"{name}, published" for name in _PUBLISHED),
        "Growth",
    ]
    finding = say(
        "GPT-3 has about **{times:,.0f} times** the parameters of {title}, with the same task and "
        "the same causal rule.",
        times=round(growth["Parameters"], -2),
        title=small.title,
    )
    return join(
        table("From GPT-2 small to GPT-3", head, rows, "whole scaling"),
        caption(
            "In every second layer, GPT-3 also skips some earlier tokens (sparse attention). "
            "GPT-4's architecture is undisclosed, so it has no column."
        ),
        verdict(finding),
    )
