"""Why this token? What deleting each part of the text does, beside the attention that it gets."""

import numpy as np
from markupsafe import Markup

from core.causes import Influence
from core.network.heads import Array
from core.text.tokens import Vocabulary
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import chart
from explorer.ui.markup import columns, h, heading, join, picture
from explorer.ui.words import as_word, caption, chance, named, say, verdict

_LISTED = 10
_QUOTED_CHARS = 28


def causes(vocabulary: Vocabulary, found: Influence, whole: bool = True) -> Markup:
    pieces = vocabulary.prose(found.tokens.ids)
    texts = ["".join(pieces[run.start : run.stop]) for run in found.runs]
    names = [_name(found, at, text) for at, text in enumerate(texts)]
    guess = named(vocabulary.spell([*found.tokens.ids[-3:], found.token_id]).labels[-1], "chosen")
    unit = "token" if len(texts) == len(pieces) else "stretch"
    falling = [chance(float(prob)) for prob in found.without]
    title = "How far the guess falls" if whole else "How far the guess falls, so far"
    left = [
        heading(say("What {guess} needs", guess=guess)),
        caption("We delete each {unit} in turn. A stronger tint is a further fall.", unit=unit),
        _shaded(texts, found.falls, "needed"),
        _bars(title, names, found.falls, "gpt", [f"to {text}" for text in falling]),
    ]
    right = [
        heading("Where the last token looks"),
        caption("Its [[attention]], averaged over all heads. A stronger tint is more of it."),
        _shaded(texts, found.attention / found.attention.max(), "attended"),
        _bars(
            "Mean attention",
            names,
            found.attention,
            "past-2",
            [chance(float(w)) for w in found.attention],
        ),
    ]
    drawn = picture(columns(left, right, style="causes"))
    return join(drawn, _finding(found, names, guess)) if whole else drawn


def _name(found: Influence, at: int, text: str) -> str:
    """A run as a label: a token's own, or the two ends of a longer text."""
    run, words = found.runs[at], " ".join(text.split())
    if len(run) == 1 or not words:
        return found.tokens.labels[run.start]
    if len(words) <= _QUOTED_CHARS:
        return words
    return f"{words[: _QUOTED_CHARS // 2]}…{words[-_QUOTED_CHARS // 2 :]}"


def _shaded(texts: list[str], shades: Array, style: str) -> Markup:
    spans = (
        h("span.pending", text)
        if np.isnan(shade)
        else h("span", text, style=f"--shade:{shade:.2f}")
        for text, shade in zip(texts, shades.tolist(), strict=True)
    )
    return h(f"p.prose.{style}", spans, dir="auto", tabindex=0)


def _bars(title: str, names: list[str], values: Array, colour: str, texts: list[str]) -> Markup:
    """The largest values, in the order of the text. Those still to come fill any spare rows."""
    rows = sorted(np.nan_to_num(values, nan=-1).argsort(kind="stable")[::-1][:_LISTED].tolist())
    listed, room = [texts[at] for at in rows], 1 if np.isnan(values).any() else 0
    bars = Bars(title.lower(), values[rows].tolist(), [colour] * len(rows), listed, room)
    return chart(probability_bars(title, [as_word(names[at]) for at in rows], bars))


def _finding(found: Influence, names: list[str], guess: Markup) -> Markup:
    needed, watched = found.strongest, int(found.attention.argmax())
    if found.falls[needed] < 0.25:
        template = "{guess} has {before}, and no one earlier part takes it below {after}. "
    else:
        template = "Without {needed}, {guess} falls from {before} to {after}. "
    if watched == needed and found.falls[needed] >= 0.25:
        template += "Here that also gets the most attention."
    elif found.falls[watched] < 0.25:
        template += (
            "The most attention goes to {watched}, yet without that it still has {kept}: "
            "**attention is not cause.**"
        )
    else:
        template += "The most attention goes to {watched}. Without that, it has {kept}."
    sentence = say(
        template,
        guess=guess,
        needed=named(names[needed]),
        watched=named(names[watched], "past"),
        before=chance(found.probability),
        after=chance(float(found.without[needed])),
        kept=chance(float(found.without[watched])),
    )
    return verdict(sentence)
