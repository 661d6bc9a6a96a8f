"""Two models that differ only in the mask, and the stripe where one of them reads the answer."""

from collections.abc import Sequence

from markupsafe import Markup

from core.attention import Attention
from core.tiny.questions import peeking_head
from core.training import Learner, Run
from explorer.figures.chart import chart
from explorer.figures.experiments import loss_lines
from explorer.figures.grids import grid
from explorer.ui.markup import columns, h, heading, join, picture, stat, stats
from explorer.ui.words import percent, say, term, verdict
from explorer.views.train.training import curves, written

WATCHED_CHARS = 14  # of held-out text: few enough for each to be labelled
_STRIPE = 0.4  # of a head's weight


def twins(run: Run, wanted: int, attentions: Sequence[Attention]) -> Markup:
    """`attentions` has each twin's attention over the same text."""
    honest, cheater = run.learners
    layer, head, share = peeking_head(attentions[1])
    drawn = loss_lines(honest, "gpt", "mask") + loss_lines(cheater, "future", "no mask")
    sides = (
        [
            heading(name, style=colour),
            _figures(learner),
            written(learner.reports[-1].sample),
            h("h3", f"Where it looks: layer {layer}, head {head}"),
            weights(attention, layer, head, f"{name}, layer {layer}, head {head}"),
        ]
        for name, colour, learner, attention in (
            ("With the mask", "gpt", honest, attentions[0]),
            ("With no mask", "future", cheater, attentions[1]),
        )
    )
    shown = columns(curves(run, wanted, drawn), *sides, style="twins")
    return join(picture(shown), finding(run, share))


def _figures(learner: Learner) -> Markup:
    last = learner.reports[-1]
    training = "–" if last.training_loss is None else f"{last.training_loss:.2f}"
    return stats(
        stat(training, "training loss"),
        stat(f"{last.held_out_loss:.2f}", [term("held-out"), " loss"]),
    )


def weights(attention: Attention, layer: int, head: int, title: str) -> Markup:
    allowed = attention.allowed(layer)
    unmasked = bool(allowed.all())
    values = attention.weights(layer, head)
    return chart(
        grid(title, attention.tokens.labels, "weights", values, allowed, mark_future=unmasked)
    )


def finding(run: Run, share: float) -> Markup:
    """`share` is the most weight that any head of the cheater puts on the next character."""
    if run.trouble:
        return verdict(run.trouble)
    honest, cheater = (learner.reports[-1] for learner in run.learners)
    if honest.training_loss is None or cheater.training_loss is None:
        return verdict(
            say(
                "These two models start equal and will learn from the same text. The one with no "
                "[[mask]] may read the very character that it has to guess. Press Start training."
            )
        )
    if (
        cheater.training_loss < 0.7 * honest.training_loss
        and cheater.held_out_loss > honest.held_out_loss
    ):
        losses = (
            "**The twin with no mask has the lower training loss, yet is the worse model.** "
            "With no answer to read, its loss is {cheater.held_out_loss:.2f}, against "
            "{honest.held_out_loss:.2f}."
        )
    else:
        losses = (
            "So far, the training [[loss]] is {honest.training_loss:.2f} with the mask, and "
            "{cheater.training_loss:.2f} without it."
        )
    if share > _STRIPE:
        stripe = (
            "**The stripe** past the red line is its cheating: {share} of that [[head]]'s weight "
            "is on the next character."
        )
    else:
        stripe = (
            "No [[head]] puts more than {share} of its weight on the next character, the answer."
        )
    return verdict(say(losses, honest=honest, cheater=cheater), say(stripe, share=percent(share)))
