"""The mask auditor's experiments: the leak test, and breaking the mask."""

import numpy as np
from markupsafe import Markup

from core.attention import Attention, attend
from core.forward import Mask
from core.leaks import Leak, counterpart, leak_test
from core.models import Model
from core.predictions import predict_all
from explorer import controls, jobs, models, state, ui
from explorer.figures.attention import grid
from explorer.figures.chart import chart
from explorer.figures.charts import position_bars
from explorer.markup import NOTHING, chip, columns, h, heading, join, pick_token, stat, table, token
from explorer.views.mask import read_head
from explorer.words import caption, count, percent, say, small, verdict

_BREAKS: dict[str, tuple[str, Mask]] = {
    "lift": ("Lift it from GPT", "bidirectional"),
    "zero": ("Fill it with 0, not −∞", "zero"),
    "bert": ("Put it on BERT", "causal"),
}


def _swap(model: Model, text: str) -> tuple[int, str, Markup]:
    """Which token to replace, and by what."""
    tokens = model.vocabulary.tokenize(text)
    last = max(at for at, (start, end) in enumerate(tokens.spans) if end > start)
    position = state.number("swap", last, 0, len(tokens) - 1)
    word, box = controls.word("with", "Replace it with", "box")
    chips = pick_token(tokens, "swap", position, "The token to replace")
    return position, word, columns(chips, box, style="strip-and-box")


def leak(text: str) -> None:
    gpt = models.gpt()
    position, word, picker = _swap(gpt, text)
    ui.show(caption("Click a token to replace it. Whose output notices?"), picker)
    left = jobs.compute(leak_test, gpt, text, position, word)
    bert = models.bert()
    twin = counterpart(left.tokens, position, bert.vocabulary.tokenize(text))
    right = jobs.compute(leak_test, bert, text, twin, word)
    ui.show(columns(_leak_picture(gpt, left), _leak_picture(bert, right)))


def _leak_picture(model: Model, found: Leak, title: str | None = None) -> Markup:
    family = "gpt" if model.causal else "bert"
    labels = list(found.tokens.labels)
    labels[found.position] = found.replacement.labels[0]
    colours = ["ink" if at == found.position else family for at in range(len(labels))]
    bars = position_bars(
        f"How far each output of {model.title} moved",
        labels,
        found.moved,
        colours,
        "distance moved",
    )
    return join(
        heading(title or model.title, style=family), chart(bars, "short"), _leak_verdict(found)
    )


def _leak_verdict(found: Leak) -> Markup:
    if found.unchanged:
        template = "{new} is the token that was there, so nothing could move. Try another word."
    elif found.position == 0:
        template = "Nothing comes before {old}, so nothing could leak. Pick a later token."
    elif found.earlier_moved:
        template = (
            "**Information flows backward.** {new} moved {moved:,} of {earlier}, by up to {most}."
        )
    else:
        template = "**Nothing leaks.** With {new} for {old}, {earlier} moved by exactly 0."
    several = len(found.replacement) > 1
    return verdict(
        say(
            template + " Your word is {pieces} tokens here, so only its first went in." * several,
            old=token(found.tokens, found.position),
            new=token(found.replacement, 0, "selected"),
            earlier=f"the {count(found.position, 'earlier position')}",
            moved=found.earlier_moved,
            most=small(float(found.moved[: found.position].max(initial=0))),
            pieces=len(found.replacement),
        )
    )


def break_the_mask(text: str) -> None:
    how, buttons = controls.choose("break", "How", {name: b[0] for name, b in _BREAKS.items()})
    ui.show(controls.toolbar(buttons))
    model, mask = models.bert() if how == "bert" else models.gpt(), _BREAKS[how][1]
    position, word, picker = _swap(model, text)
    whole, broken = jobs.compute(attend, model, text), jobs.compute(attend, model, text, mask)
    long = len(whole.tokens) > 64
    before, after = (
        jobs.compute(Attention.future_share, run, slow=long) for run in (whole, broken)
    )
    prefix = "bert_" * (how == "bert" and state.text("mode") == "both")
    shown_above = (state.text("mode") == "bert") == (how == "bert") or state.text("mode") == "both"
    layer, head = read_head(broken, prefix) if shown_above else (0, 0)
    title = f"Layer {layer}, {'mean of its heads' if head is None else f'head {head}'}, now"
    readable = np.isfinite(broken.masked(layer, 0))
    weights = grid(
        title,
        broken.tokens.labels,
        "weights",
        broken.weights(layer, head),
        readable,
        mark_future=True,
    )
    future = say(
        "Across all heads, **{after}** of the attention now falls on later tokens. It was "
        "{before}.",
        after=percent(after) if after else "exactly 0",
        before=percent(before) if before else "exactly 0",
    )
    why = how == "zero" and after > 0 and say("A score of 0 is not “nothing”: e⁰ is 1.")
    found = jobs.compute(leak_test, model, text, position, word, mask)
    ui.show(
        columns(
            [heading(title), chart(weights, "medium"), verdict(future, why)],
            [_leak_picture(model, found, "The leak test, now"), picker],
        ),
        _cheating(model, text, mask) if model.causal and len(whole.tokens) > 1 else NOTHING,
    )


def _cheating(model: Model, text: str, mask: Mask) -> Markup:
    honest, broken = (
        jobs.compute(predict_all, model, text),
        jobs.compute(predict_all, model, text, mask),
    )
    tokens, scored = honest.tokens, len(honest.ranks)

    def top(ids: np.ndarray, at: int) -> Markup:
        return chip(
            model.vocabulary.label(ids[at, 0]), "chosen" * int(ids[at, 0] == tokens.ids[at + 1])
        )

    rows = (
        [token(tokens, at), token(tokens, at + 1), top(honest.top_ids, at), top(broken.top_ids, at)]
        for at in range(scored)
    )
    if broken.loss < honest.loss:
        finding = (
            "The [[loss]] falls from {before:.2f} to **{after:.2f}**. That is no better "
            "model: each "
            "position can now read the token that it is asked to predict."
        )
    else:
        finding = (
            "The [[loss]] goes from {before:.2f} to **{after:.2f}**. The answers are in view, but "
            "this model was never trained to read them, and here they do not help it."
        )
    return join(
        heading("Does it cheat?"),
        columns(
            table(
                "Guesses with and without the mask",
                ["After", "Real next token", "Top guess, mask intact", "Top guess, mask broken"],
                rows,
            ),
            [
                h(
                    "div.stats",
                    stat(f"{honest.hits(1)} of {scored}", "right, mask intact"),
                    stat(f"{broken.hits(1)} of {scored}", "right, mask broken"),
                ),
                verdict(say(finding, before=honest.loss, after=broken.loss)),
            ],
        ),
    )
