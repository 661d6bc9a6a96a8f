"""The parts of the flow that are not lanes: choosing a layer or head, and the list of guesses."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from core.inside import Lens
from explorer.session.action import Action
from explorer.session.settings import Index
from explorer.ui.markup import h
from explorer.ui.words import as_word, as_words, chance
from explorer.views.flow.focus import Focus
from explorer.views.flow.lanes import arrows, curves, ribbon, word

GUESSES = 7


def scrubber(setting: Index, count: int, selected: int, also: Action) -> Markup:
    """A row of numbers to click, or to drag along. Each sends `also` with it."""
    stops = (
        h(
            "button.selected" if at == selected else "button",
            h("span", at),
            action=setting.to(at) | also,
            aria_pressed="true" if at == selected else "false",
            tabindex=-1,
        )
        for at in range(count)
    )
    crowded = "crowded" if count > 16 else ""
    return h(f"div.scrubber.{crowded}", stops, **arrows(setting.label))


def forming(focus: Focus, lens: Lens) -> Markup:
    """The followed token's guess after each layer. Layers that agree share one label."""
    guesses, runs, layer = lens.top_ids[:, 0].tolist(), [], 0
    for id, same in groupby(guesses):
        length = len(list(same))
        style = "final" if id == guesses[-1] else ""
        if layer <= focus.layer < layer + length:
            style += " now"
        guess = word(as_word(focus.guess_label(focus.at, id)))
        runs.append(h(f"span.{style}", guess, style=f"flex:{length}"))
        layer += length
    return h("div.forming", runs)


class Guess(NamedTuple):
    label: str
    prob: float  # the model's own
    drawn: float | None = None  # at the temperature, if that is above 0
    chosen: bool = False


def guesses(focus: Focus, listed: Sequence[Guess]) -> Markup:
    """The followed lane fans out into its likeliest next tokens."""
    shares = [guess.prob if guess.drawn is None else guess.drawn for guess in listed]
    longest = max(*shares, *(guess.prob for guess in listed))
    rows, fan = [], []
    for rank, text in enumerate(as_words([guess.label for guess in listed])):
        guess, share = listed[rank], shares[rank]
        style = "chosen" if guess.chosen else ""
        before = None if guess.drawn is None else h("small", chance(guess.prob), " → ")
        bar = h("span.length", style=f"--v:{share / longest:.3f}")
        rows.append(h(f"div.guess.{style}", word(text), h("span", before, chance(share)), bar))
        fan.append(ribbon(focus.across(focus.at), (rank + 0.5) / len(listed), share, style))
    return h("div.outcomes", h("div.fan", curves(fan)), h("div.guesses", rows), id="outcomes")
