"""Break the mask: lift it from GPT, fill it with 0, or put it on BERT."""

import numpy as np
from markupsafe import Markup

from core.attention import Attention, attend
from core.leaks import leak_from
from core.network.forward import Mask
from core.network.heads import Array
from core.network.model import Model
from core.predictions import predict_from
from explorer.figures.chart import chart
from explorer.figures.grids import grid
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, models
from explorer.ui.markup import NOTHING, chip, columns, heading, join, stat, stats, table, token
from explorer.ui.words import percent, say, verdict
from explorer.views.audit import read_head
from explorer.views.leak import choose_swap, leak_picture

_BREAKS: dict[str, tuple[str, Mask]] = {
    "lift": ("Lift it from GPT", "bidirectional"),
    "zero": ("Fill it with 0, not −∞", "zero"),
    "bert": ("Put it on BERT", "causal"),
}


def experiment(text: str) -> None:
    how, buttons = controls.choose("break", "How", {name: b[0] for name, b in _BREAKS.items()})
    ui.show(controls.toolbar(buttons))
    model, mask = models.bert() if how == "bert" else models.gpt(), _BREAKS[how][1]
    position, word, picker = choose_swap(model, text)
    whole, broken = jobs.compute(attend, model, text), jobs.compute(attend, model, text, mask)
    before, after = (jobs.compute(Attention.future_share, run) for run in (whole, broken))
    layer, head = _head_above(model, broken)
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
        "Across all heads, the weight on later tokens goes from {before} to **{after}**.",
        after=percent(after) if after else "exactly 0",
        before=percent(before) if before else "exactly 0",
    )
    why = how == "zero" and after > 0 and say("A score of 0 is not “nothing”: e⁰ is 1.")
    found = jobs.compute(leak_from, model, broken, position, word)
    ui.show(
        columns(
            [heading(title), chart(weights, "medium"), verdict(future, why)],
            [leak_picture(model, found, "The leak test, now"), picker],
        ),
        _cheating(model, whole, broken) if model.causal and len(whole.tokens) > 1 else NOTHING,
    )


def _head_above(model: Model, run: Attention) -> tuple[int, int | None]:
    """The layer and head that the main picture shows, if it shows this model."""
    mode = state.text("mode")
    if mode == "both":
        return read_head(run, "" if model.causal else "bert_")
    return read_head(run) if model.causal == (mode != "bert") else (0, 0)


def _cheating(model: Model, *runs: Attention) -> Markup:
    honest, broken = (jobs.compute(predict_from, model, run) for run in runs)
    tokens, scored = honest.tokens, len(honest.ranks)

    def top(ids: Array, at: int) -> Markup:
        return chip(
            model.vocabulary.label(ids[at, 0]), "chosen" * int(ids[at, 0] == tokens.ids[at + 1])
        )

    rows = (
        [token(tokens, at), token(tokens, at + 1), top(honest.top_ids, at), top(broken.top_ids, at)]
        for at in range(scored)
    )
    if broken.loss < honest.loss:
        finding = (
            "The [[loss]] falls from {before:.2f} to **{after:.2f}**. That is no better model: "
            "each position can now read the token that it is asked to predict."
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
                stats(
                    stat(f"{honest.hits(1)} of {scored}", "right, mask intact"),
                    stat(f"{broken.hits(1)} of {scored}", "right, mask broken"),
                ),
                verdict(say(finding, before=honest.loss, after=broken.loss)),
            ],
        ),
    )
