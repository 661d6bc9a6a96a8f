"""One function for each kind of result, which hands its numbers to a builder in `figures`."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from core.attention import Attention
from core.blanks import Filled
from core.decoding import Step
from core.decoding_checks import Filling, Forgetting, Race
from core.errors import InputError
from core.inside import Lens, Trace
from core.leaks import Leak
from core.network.model import Model
from core.parallel_checks import PrefixCheck
from core.predictions import Predictions
from core.sampling import Distribution, Draw
from core.training import Run
from explorer.figures.bars import Bars, position_bars, probability_bars
from explorer.figures.cache import cache_slots
from explorer.figures.experiments import (
    forgetting_curve,
    lens_grid,
    loss_lines,
    prefix_gaps,
    race_curves,
)
from explorer.figures.grids import grid
from explorer.figures.leaks import distances
from explorer.figures.lines import lines
from explorer.notebook.standalone import as_text, standalone
from explorer.ui.words import as_word, as_words, chance, small

_CANDIDATES = 8
_CACHE_COLUMNS = 24  # the newest tokens


def attention(
    run: Attention, layer: int = 0, head: int | None = 0, stage: str = "weights"
) -> go.Figure:
    stages = {"scores": run.scores, "masked": run.masked, "weights": run.weights}
    if stage not in stages:
        raise InputError(f"The stage must be one of: {', '.join(stages)}.")
    values = stages[stage](layer, head)
    allowed = np.full(values.shape, True) if stage == "scores" else run.allowed(layer)
    name = "masked scores" if stage == "masked" else stage
    heads = "the mean of its heads" if head is None else f"head {head}"
    title = f"Attention {name} in layer {layer}, {heads}"
    drawn = grid(title, _words(run.tokens.labels), stage, values, allowed)
    return standalone(drawn, as_text(run.tokens), 640)


def predictions(scored: Predictions) -> go.Figure:
    targets = _words(scored.tokens.labels[1:])
    colours = ["chosen" if rank == 1 else "gpt-soft" for rank in scored.ranks]
    title = "The probability of each real next token (green if it was the top guess)"
    drawn = position_bars(title, targets, np.exp(scored.log_probs), colours, "probability")
    return standalone(drawn, as_text(scored.tokens))


def step(taken: Step) -> go.Figure:
    prediction, vocabulary = taken.context.next, taken.vocabulary
    kept = np.flatnonzero(taken.probs)
    draw = Draw(taken.token_id, taken.probs, Distribution(taken.probs), len(kept))
    ids = draw.candidates(prediction, _CANDIDATES)
    colours = ["chosen" if id == taken.token_id else "gpt-soft" for id in ids]
    after = [chance(taken.probs[id], len(kept)) if id in kept else "" for id in ids]
    drawn = probability_bars(
        f"{vocabulary.title} wrote “{as_word(vocabulary.label(taken.token_id))}” next",
        as_words([vocabulary.label(id) for id in ids]),
        Bars("the model's probability", prediction.probs[ids].tolist(), ["neutral"] * len(ids)),
        Bars("with your settings", taken.probs[ids].tolist(), colours, after),
    )
    return standalone(drawn, vocabulary.text(taken.context.ids))


def steps(taken: list[Step]) -> go.Figure:
    vocabulary, ids = taken[0].vocabulary, [each.token_id for each in taken]
    drawn = position_bars(
        f"How likely {vocabulary.title} found each token that it wrote",
        _words(vocabulary.spell(ids).labels),
        np.array([each.context.next.probs[each.token_id] for each in taken]),
        ["gpt"] * len(ids),
        "probability",
    )
    return standalone(drawn, vocabulary.text([*taken[0].context.ids, *ids]))


def leak(found: Leak) -> go.Figure:
    labels = list(found.tokens.labels)
    old, labels[found.position] = labels[found.position], found.replacement.labels[0]
    colours = ["ink" if at == found.position else "neutral" for at in range(len(labels))]
    title = (
        f"How far each output moved, with “{as_word(labels[found.position])}” for “{as_word(old)}”"
    )
    drawn = distances(title, _words(labels), found.moved, colours)
    return standalone(drawn, as_text(found.tokens))


def lens(found: Lens, model: Model, traced: Trace) -> go.Figure:
    cells = [[model.vocabulary.label(id) for id in row] for row in found.top_ids.tolist()]
    labels = [traced.tokens.labels[at] for at in traced.positions]
    title = f"The top guess of {model.title} after each layer"
    drawn = lens_grid(title, labels, cells, found.top_probs)
    return standalone(drawn, as_text(traced.tokens), 160 + 30 * len(cells))


def forgetting(found: Forgetting) -> go.Figure:
    return standalone(forgetting_curve(found), as_text(found.tokens))


def filling(found: Filling) -> go.Figure:
    labels = _words(found.tokens.labels[-_CACHE_COLUMNS:])
    written = min(len(found.tokens) - found.prompt_length, len(labels))
    drawn = cache_slots(labels, found.key_lengths[:, -_CACHE_COLUMNS:], len(labels), written)
    return standalone(drawn, as_text(found.tokens), 480)


def race(found: Race) -> go.Figure:
    return standalone(race_curves(found), as_text(found.prompt))


def prefixes(found: PrefixCheck) -> go.Figure:
    title = f"One pass against one for each cut text: the largest gap is {small(found.gaps.max())}"
    return standalone(prefix_gaps(found, title), as_text(found.tokens))


def blank(found: Filled, model: Model) -> go.Figure:
    hidden = found.tokens.ids[found.pieces[0]] if found.guesses else None  # none in a typed blank
    ids = found.top(_CANDIDATES)
    if hidden is not None and hidden not in ids:
        ids.append(hidden)
    blanked = "the blank" if hidden is None else f"“{as_word(model.vocabulary.label(hidden))}”"
    family = "gpt-soft" if model.causal else "bert"
    drawn = probability_bars(
        f"What {model.title} guesses in place of {blanked}",
        as_words([model.vocabulary.label(id) for id in ids]),
        Bars(
            "probability",
            found.first[ids].tolist(),
            ["chosen" if id == hidden else family for id in ids],
        ),
    )
    return standalone(drawn, as_text(found.tokens))


def training(run: Run) -> go.Figure:
    names = ("mask", "no mask") if len(run.learners) > 1 else (None,)
    twins = zip(run.learners, ("gpt", "future"), names, strict=False)
    curves = [line for twin in twins for line in loss_lines(*twin)]
    level = run.blind_loss, "blind guessing"
    drawn = lines("Loss while training", curves, "training steps", "loss", level=level)
    start = run.corpus.text(run.corpus.ids[:80].tolist())
    return standalone(drawn, start + "…")


def _words(labels: Sequence[str]) -> list[str]:
    return [as_word(label) for label in labels]
