"""How one token is chosen: scores, probabilities, the settings, and the roll. For any model."""

from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup

from core.sampling import Distribution, Draw
from explorer.figures.chart import chart
from explorer.figures.dice import choice_bars
from explorer.session.action import Action
from explorer.ui.markup import h, join
from explorer.ui.words import as_words, count, say, term

SHOWN = 7
_SMALLEST_LABELLED = 0.035  # of the line


def dice(
    prediction: Distribution,
    draw: Draw,
    label: Callable[[int], str],
    settings: Sequence[str],
    force: Callable[[int], Action] | None = None,
) -> Markup:
    """`settings` are those in use, in words. A click on a row sends `force` of its token."""
    tokens = draw.candidates(prediction, SHOWN)
    words = as_words([label(token) for token in tokens])
    figure = choice_bars(
        words,
        prediction.logits[tokens].tolist(),
        prediction.probs[tokens].tolist(),
        [float(draw.probs[token]) if token in draw.kept else None for token in tokens],
        chosen=tokens.index(draw.token_id),
        survivors=len(draw.kept),
    )
    greedy = draw.roll is None
    kept = f" ({len(draw.kept):,} kept)" if len(draw.kept) < len(draw.probs) else ""
    rule = "the top one takes all" if greedy else ", ".join(settings) + kept
    headings = (
        _step(1, "The model scores", term("logits")),
        _step(2, "As probabilities", term("softmax")),
        _step(3, "With your settings", rule),
    )
    buttons = [
        h("button", action=force(token), aria_label=f"Force {word}", title="Click to write this")
        for token, word in zip(tokens, words, strict=True)
        if force
    ]
    bars = chart(figure, "candidates", above=join(headings), buttons=buttons)
    return h("div.dice", bars, _roll(draw, dict(zip(tokens, words, strict=True))), id="dice")


def _step(number: int, title: str, detail: object) -> Markup:
    return h("div.step", h("b", h("i", number), title), h("span", detail))


def _roll(draw: Draw, words: dict[int, str]) -> Markup:
    """The survivors end to end, each as long as its probability, and where the roll fell."""
    stretches, start = [], 0
    for at in [*np.flatnonzero(np.isin(draw.kept, list(words))).tolist(), len(draw.kept)]:
        if others := at - start:
            share = draw.probs[draw.kept[start:at]].sum()
            stretches.append(_stretch(count(others, "other"), share, "rest"))
        if at < len(draw.kept):
            token = int(draw.kept[at])
            style = "chosen" if token == draw.token_id else ""
            stretches.append(_stretch(words[token], draw.probs[token], style))
        start = at + 1
    marker = None
    if draw.roll is not None:
        marker = h("span.marker", h("b", f"{draw.roll:.2f}"), style=f"--at:{draw.roll:.4f}")
    detail = say("none: [[greedy]]") if draw.roll is None else "from 0 to 1"
    return h("div.roll", _step(4, "The roll", detail), h("div.line", stretches, marker))


def _stretch(name: str, share: float, style: str) -> Markup:
    label = h("bdi", name) if share >= _SMALLEST_LABELLED else None
    return h(f"span.stretch.{style}", label, style=f"width:{share:.3%}")
