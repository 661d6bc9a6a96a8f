"""Break the mask: lift it from GPT, fill it with 0, or put it on BERT."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from core.attention import Attention
from core.network.forward import Mask
from core.predictions import Predictions
from explorer.figures.chart import chart
from explorer.figures.grids import grid
from explorer.figures.leaks import surprise_before_and_after
from explorer.ui import controls
from explorer.ui.markup import h, heading, join, picture, stat, stats
from explorer.ui.words import as_word, chance, hint, percent, say, verdict
from explorer.views.mask.audit import head_name
from explorer.views.mask.settings import BERT, BREAK, EFFECT, GPT, Side


class Way(NamedTuple):
    side: Side
    mask: Mask
    state: str  # of the mask, in words
    effects: tuple[str, ...]  # the first makes its point


WAYS = {
    "lift": Way(GPT, "bidirectional", "with the mask lifted", ("cheat", "leak", "grid")),
    "zero": Way(GPT, "zero", "with 0 in place of −∞", ("grid", "leak", "cheat")),
    "bert": Way(BERT, "causal", "with a causal mask", ("leak", "grid")),  # it has no next token
}


def choices(how: str, effect: str) -> Markup:
    effects = {name: label for name, label in EFFECT.options.items() if name in WAYS[how].effects}
    return controls.toolbar(
        controls.control(BREAK, how), controls.segments(EFFECT, effects, effect)
    )


def weights(way: Way, model: str, broken: Attention, head: tuple[int, int | None]) -> Markup:
    """One head's grid."""
    labels = [as_word(label) for label in broken.tokens.labels]
    title = f"{model}, {way.state}"
    readable = np.isfinite(broken.masked(head[0], 0))
    name = f"{title}: {head_name(*head)}"
    drawn = grid(name, labels, "weights", broken.weights(*head), readable, mark_future=True)
    remark = h("small", f"{head_name(*head)}; later tokens are above the red line")
    return picture(
        heading(title, remark, style=way.side.name), chart(drawn), style="broken.of-grid"
    )


def weights_finding(way: Way, shares: list[float]) -> Markup:
    """`shares` of all weight fall on later tokens: before, and after."""
    before, after = (percent(share) if share else "none" for share in shares)
    finding = say(
        "Over all heads, later tokens used to get {before} of the [[attention]]. "
        "Now they get **{after}**.",
        before=before,
        after=after,
    )
    why = None
    if way.mask == "zero" and shares[1] > 0:
        why = say("To [[softmax]], 0 is a score like any other. It takes −∞ to block a token.")
    return verdict(finding, why)


def cheating(
    way: Way,
    model: str,
    intact: Predictions,
    broken: Predictions | None,
    label: Callable[[int], str],
) -> Markup:
    """How well each real next token is guessed. `label` gives a token id's label.

    `broken` is None while that pass is still to come.
    """
    runs = {"with the mask": intact} | ({way.state: broken} if broken else {})
    guesses = {name: [label(top) for top in run.top_ids[:, 0]] for name, run in runs.items()}
    drawn = surprise_before_and_after(
        f"How surprised {model} is by each token, with the mask and {way.state}",
        [as_word(text) for text in intact.tokens.labels[1:]],
        {name: -run.log_probs for name, run in runs.items()},
        {name: [as_word(text) for text in tops[:-1]] for name, tops in guesses.items()},
    )
    remark = h("small", say("its [[surprise]] at each real next token; lower is better"))
    pending = None if broken else h("small", f"{way.state}: still to come")
    lasts = (stat(last_guess(run, label), name) for name, run in runs.items())
    last = stats(h("span", "Its guess after the last token:"), *lasts, style="totals")
    shown = picture(
        heading(model, remark, pending, style=way.side.name), chart(drawn), last, style="broken"
    )
    if broken is None:
        return shown
    if broken.loss < intact.loss:
        finding = (
            "The [[loss]] falls from {before:.2f} to **{after:.2f}**. That does not make it a "
            "better model: each token can now read the very token that it has to guess."
        )
    else:
        finding = (
            "The [[loss]] goes from {before:.2f} to **{after:.2f}**. The answers are in view, but "
            "the model was never trained to read them, and here they do not help it."
        )
    tally = hint(
        "Its top guess was right {was:,} of {scored:,} times, and is now right {now:,} of "
        "{scored:,} times.",
        was=intact.hits(1),
        now=broken.hits(1),
        scored=len(intact.ranks),
    )
    return join(shown, verdict(say(finding, before=intact.loss, after=broken.loss)), tally)


def last_guess(found: Predictions, label: Callable[[int], str]) -> Markup:
    """The top guess after the whole text, with its probability."""
    top, share = as_word(label(int(found.top_ids[-1, 0]))), chance(float(found.top_probs[-1, 0]))
    return say("“{top}” ({share})", top=h("bdi", top), share=share)
