"""The bars of a next-token choice, before and after the sampling settings. For any model."""

from collections.abc import Callable

import numpy as np

from core.sampling import Distribution, Draw, Sampler
from explorer.figures.chart import Figure
from explorer.figures.charts import Bars, probability_bars
from explorer.ui.words import chance

SHOWN = 8


def candidates(
    opinion: Distribution, sampler: Sampler, draw: Draw, label: Callable[[int], str]
) -> tuple[Figure, list[int | None]]:
    """The figure, and the token of each of its rows; None for the rest of the vocabulary."""
    top = opinion.order[:SHOWN].tolist()
    kept = [rank < draw.survivors for rank in range(len(top))]
    if draw.token_id not in top:  # an unlikely draw takes the last row
        top[-1], kept[-1] = draw.token_id, True
    labels = [label(token) for token in top]
    before, after = opinion.probs[top].tolist(), draw.probs[top].tolist()
    colours = ["chosen" if token == draw.token_id else "gpt" for token in top]
    texts = [
        chance(prob, draw.survivors) + " ✓" * (token == draw.token_id) if survives else "cut"
        for token, prob, survives in zip(top, after, kept, strict=True)
    ]

    rows: list[int | None] = [*top]
    if others := len(draw.probs) - len(top):
        labels.append(f"{others:,} others")
        before.append(float(np.delete(opinion.probs, top).sum()))
        after.append(float(np.delete(draw.probs, top).sum()))
        texts.append(chance(after[-1]) if draw.survivors > sum(kept) else "cut")
        colours.append("rest")
        rows.append(None)

    settings = "after your settings" if sampler.temperature else "after: greedy"
    panels = Bars("from the model", before, colours), Bars(settings, after, colours, texts)
    return probability_bars("Candidates for the next token", labels, *panels), rows
