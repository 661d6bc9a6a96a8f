"""The figures of experiments that both a page and `explorer.plot` draw."""

from collections.abc import Sequence

import numpy as np

from core.decoding_checks import Forgetting, Race
from core.network.heads import Array
from core.parallel_checks import PrefixCheck
from core.training import Learner
from explorer.figures.bars import position_bars
from explorer.figures.chart import Figure
from explorer.figures.heatmaps import token_heatmap
from explorer.figures.lines import Line, lines
from explorer.ui.words import as_word


def forgetting_curve(found: Forgetting) -> Figure:
    """The dot marks the window at which the probability has fallen furthest."""
    after, whole = found.steepest + 1, not np.isnan(found.probs).any()
    answer = f"“{as_word(found.answer.labels[0])}”" if found.answer.ids else "the answer"
    return lines(
        f"The probability of {answer} as the window shrinks",
        [Line("probability", found.windows, found.probs.tolist(), "gpt", dots=True)],
        "how many of the newest tokens the model may read",
        "probability",
        x={"autorange": "reversed", "tickformat": "d", "dtick": max(1, len(found.tokens) // 10)},
        y={"tickformat": ".2~%"},
        mark=(found.windows[after], float(found.probs[after])) if whole else None,
    )


def race_curves(found: Race) -> Figure:
    timings = (
        ("no cache", found.uncached_seconds, "series-1", "dot"),
        ("with the cache", found.cached_seconds, "past-2", "solid"),
    )
    few = len(found.lengths) < 4
    curves = [
        Line(name, found.lengths, [each * 1e3 for each in seconds], colour, dash, dots=few)
        for name, seconds, colour, dash in timings
    ]
    return lines("Time for each token", curves, "tokens in the text", "milliseconds for one token")


def prefix_gaps(found: PrefixCheck, title: str) -> Figure:
    return position_bars(
        title,
        [as_word(label) for label in found.tokens.labels],
        found.gaps,
        ["gpt"] * len(found.tokens),
        "largest difference in a probability",
        top=1,  # on a scale of its own, rounding would look like disagreement
    )


def lens_grid(
    title: str,
    labels: Sequence[str],
    guesses: Sequence[Sequence[str]],
    probs: Array,
    marked: Sequence[tuple[int, int]] = (),
) -> Figure:
    """The `guesses` after each layer, as (layer, position), under the `labels` of their tokens."""
    return token_heatmap(
        title,
        [str(layer) for layer in range(len(guesses))],
        [as_word(label) for label in labels],
        [[as_word(guess) for guess in row] for row in guesses],
        probs,
        ("if the model stopped after layer…", "…it would guess this, after each token"),
        marked,
    )


def loss_lines(learner: Learner, colour: str, twin: str | None = None) -> list[Line]:
    reports = learner.reports
    training = {r.step: r.training_loss for r in reports if r.training_loss is not None}
    held_out = {r.step: r.held_out_loss for r in reports}
    kinds = ("training", training, "solid", twin), ("held-out", held_out, "dot", "held-out")
    return [
        Line(
            f"{twin}, {name}" if twin else name,
            list(losses),
            list(losses.values()),
            colour,
            dash,
            dots=len(reports) < 4,
            short_name=short_name,
        )
        for name, losses, dash, short_name in kinds
    ]
