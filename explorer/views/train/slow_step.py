"""One training step on one word, taken slowly."""

import numpy as np
from markupsafe import Markup

from core.network.heads import mask_rule
from core.training import SlowStep, slow_step
from explorer.figures.chart import chart
from explorer.figures.grids import grid
from explorer.figures.heatmaps import token_heatmap
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import controls
from explorer.ui.markup import columns, heading, join, meter, pairs, token
from explorer.ui.words import chance, count, say, shape, signed, verdict

PHASES = {
    "batch": "1 Batch",
    "targets": "2 Targets",
    "logits": "3 Logits",
    "loss": "4 Cross-entropy",
    "update": "5 Update",
}
_MOST_UPDATES = 50


def picture(word: str) -> Markup:
    phase, buttons = controls.choose("phase", "Phase", PHASES)
    updates = state.number("updates", 1, 1, _MOST_UPDATES)
    step = jobs.compute(slow_step, word, updates)
    ids = step.corpus.ids.tolist()
    tokens, size = step.corpus.spell(ids), len(ids) - 1
    order = list(PHASES)
    if phase != "update":
        onward = controls.button("Next", "primary", phase=order[order.index(phase) + 1])
    else:
        onward = controls.button(
            "Update again", "primary", enabled=updates < _MOST_UPDATES, updates=updates + 1
        )
    again = controls.button("Start over", phase=None, updates=None) if updates > 1 else None
    lined_up = pairs(
        [token(tokens, at, under=f"id {ids[at]}") for at in range(size)],
        [
            token(tokens, at + 1, "chosen" * (phase != "batch"), under=f"id {ids[at + 1]}")
            for at in range(size)
        ],
    )
    if phase in ("batch", "targets"):
        rule = mask_rule(size, causal=True)
        right = [
            heading("What each row may read"),
            chart(grid("What each row may read", tokens.labels[:-1], "rule", rule, rule), "lower"),
        ]
    else:
        right = [
            heading(
                "Logits, coloured by probability"
                if phase == "logits"
                else "Probabilities" + " after the update" * (phase == "update")
            ),
            _scores(step, phase),
        ]
    left = [
        heading("Input and target"),
        lined_up,
        _losses(step, phase) if phase in ("loss", "update") else None,
    ]
    return join(
        controls.toolbar(buttons, onward, again),
        columns(left, right, style="slow"),
        _verdict(step, phase, updates),
    )


def _scores(step: SlowStep, phase: str) -> Markup:
    ids = step.corpus.ids.tolist()
    probs = step.after if phase == "update" else step.before
    if phase == "logits":
        cells = [[signed(logit) for logit in row] for row in step.logits.tolist()]
    else:
        cells = [[chance(prob, len(row)) for prob in row] for row in probs.tolist()]
    figure = token_heatmap(
        "The tiny model's guesses",
        step.corpus.spell(ids[:-1]).labels,
        step.corpus.spell(list(range(len(step.corpus.alphabet)))).labels,
        cells,
        probs,
        ("after this character…", "…this one (the target is outlined)"),
        list(enumerate(ids[1:])),
    )
    return chart(figure, "lower")


def _losses(step: SlowStep, phase: str) -> Markup:
    tokens = step.corpus.spell(step.corpus.ids.tolist())
    losses = step.losses(step.after if phase == "update" else step.before).tolist()
    bars = (
        meter(
            join(token(tokens, at), " → ", token(tokens, at + 1, "chosen")),
            min(loss / 4, 1),
            f"−ln {np.exp(-loss):#.3g} = {loss:.2f}",
            "gpt wide",
        )
        for at, loss in enumerate(losses)
    )
    return join(heading("Loss at each position"), bars)


def _verdict(step: SlowStep, phase: str, updates: int) -> Markup:
    size, vocabulary = step.logits.shape
    before, after = step.losses(step.before).mean(), step.losses(step.after).mean()
    sentences = {
        "batch": (
            "Each character is a [[token]]. The input is the word without its last one: a batch "
            "of shape (B, T) = {ids}."
        ),
        "targets": (
            "The target is the same word, shifted by one. That makes {examples} in one pass, and "
            "the mask hides each answer."
        ),
        "logits": (
            "At every position the model scores all {characters}: [[logits]] of shape (B, T, V) "
            "= {logits}."
        ),
        "loss": (
            "[[Cross-entropy]] is −ln of the target's probability. Its mean over the positions "
            "is the [[loss]]: **{before:.2f}**."
        ),
        "update": (
            "Update {updates} nudges the {parameters:,} [[parameters]], and the [[loss]] goes from "
            "{before:.2f} to **{after:.2f}**."
        ),
    }
    return verdict(
        say(
            sentences[phase],
            ids=shape(1, size),
            examples=count(size, "example"),
            characters=count(vocabulary, "character"),
            logits=shape(1, size, vocabulary),
            before=before,
            after=after,
            updates=updates,
            parameters=step.parameters,
        )
    )
