"""Prompting a model that the visitor has trained, with the same dice as the real models."""

from collections.abc import Sequence

from markupsafe import Markup

from core.sampling import Sampler
from core.tiny.questions import Reply
from core.training import Run
from explorer.runtime.trainer import Progress
from explorer.ui.controls import select
from explorer.ui.markup import NOTHING, columns, h, join, picture
from explorer.ui.words import chance, count, hint, named, say, verdict
from explorer.views.decoding.dice import dice
from explorer.views.train.settings import HEAD, LAYER
from explorer.views.train.training import notes
from explorer.views.train.twins import weights

WRITTEN_CHARS = 120
_DROPPED_SHOWN = 24


def reply(
    run: Run,
    prompt: str,
    found: Reply,
    sampler: Sampler,
    settings: Sequence[str],
    layer: int,
    head: int,
) -> Markup:
    """`settings` are those of the sampler that are in use, in words."""

    def label(token: int) -> str:
        return run.corpus.spell([token]).labels[0]

    lost = max(0, len(prompt) - run.recipe.context)
    text = h(
        "p.sample.reply",
        h("span.dropped", prompt[:lost][-_DROPPED_SHOWN:].replace("\n", "↵ ")),
        prompt[lost:].replace("\n", "↵ "),
        h("b", run.corpus.text(found.written).replace("\n", "↵ ")),
        dir="auto",
    )
    choosers = (
        select(setting, {n: str(n) for n in range(size)}, at)
        for setting, size, at in ((LAYER, run.recipe.layers, layer), (HEAD, run.recipe.heads, head))
    )
    looks = [
        h("div.toolbar.inline", h("b", "Where it looks"), choosers),
        weights(found.attention, layer, head, f"Layer {layer}, head {head}"),
    ]
    draw = found.next.draw(sampler, 0)
    rolled = dice(found.next, draw, label, settings)
    finding = say(
        "After {steps} of training, it writes {first} next. It gave that character {share}."
        if run.steps
        else "This model is untrained, so its guesses mean nothing yet. Press Start training.",
        steps=count(run.steps, "step"),
        first=named(label(draw.token_id), "chosen"),
        share=chance(float(found.next.probs[draw.token_id])),
    )
    cropped = hint(
        "Its [[context]] is {size} characters, so it cannot read the first {lost} of your prompt.",
        size=run.recipe.context,
        lost=count(lost, "character"),
    )
    return join(
        picture(text, columns(rolled, looks, style="aside")),
        verdict(finding),
        cropped if lost else NOTHING,
    )


def not_ready(progress: Progress) -> Markup:
    """Stands in for the reply while the model trains, or if it cannot."""
    run = progress.run
    bar = h("progress", value=progress.taken, max=max(progress.wanted, 1), aria_label="Steps taken")
    finding = (
        run.trouble or "The model is training. It will answer when it ends, or when you pause it."
    )
    return join(picture(h("div.ended", bar)), verdict(finding), notes(progress))
