"""One training step on one word, taken slowly."""

import numpy as np
from markupsafe import Markup

from core.network.heads import Array, mask_rule
from core.training import SlowStep
from explorer.figures.chart import chart
from explorer.figures.grids import grid
from explorer.figures.heatmaps import token_heatmap
from explorer.ui import controls
from explorer.ui.markup import chip, columns, h, heading, join, meter, picture
from explorer.ui.words import chance, count, say, signed, verdict
from explorer.views.train.settings import PHASE, UPDATES

_SENTENCES = {
    "batch": (
        "This tiny model reads characters, so each one is a [[token]]. Its input is the word "
        "without its last character, which gives it {examples} to continue."
    ),
    "targets": (
        "The target of each row is the character that really comes next. The model guesses all "
        "the rows at once, and the [[mask]] hides each row's answer from it."
    ),
    "logits": (
        "For each row, the model gives a score, called a [[logit]], to each of the {characters} "
        "that it knows. A higher score means a likelier guess."
    ),
    "loss": (
        "The less probability the target got, the greater the model's [[surprise]]. The average "
        "surprise is the [[loss]]: **{before:.2f}**."
    ),
    "update": (
        "Update {updates} nudges the model's {parameters:,} [[parameters]], and the [[loss]] goes "
        "from {before:.2f} to **{after:.2f}**."
    ),
}


def buttons(phase: str, updates: int) -> Markup:
    order = list(PHASE.options)
    if phase != order[-1]:
        label, action = "Next", PHASE.to(order[order.index(phase) + 1])
    else:
        label, action = "Update again", UPDATES.to(updates + 1)
    can_go = phase != order[-1] or updates + 1 in UPDATES.range
    return controls.toolbar(
        controls.control(PHASE, phase),
        controls.button(label, action, "primary", key="ArrowRight", enabled=can_go, id="next"),
        controls.button(
            "Start over", PHASE.reset() | UPDATES.reset(), "quiet", enabled=updates > 1
        ),
        id="phases",
    )


def slow_step(step: SlowStep, phase: str, updates: int) -> Markup:
    size, vocabulary = step.logits.shape
    probs = step.after if phase == "update" else step.before
    if phase in ("batch", "targets"):
        title, rule = "What each row may read", mask_rule(size, causal=True)
        labels = step.corpus.spell(step.corpus.ids[:-1].tolist()).labels
        right = join(heading(title), chart(grid(title, labels, "rule", rule, rule)))
    else:
        right = _guesses(step, phase, probs)
    finding = say(
        _SENTENCES[phase],
        examples=count(size, "beginning"),
        characters=count(vocabulary, "character"),
        before=step.losses(step.before).mean(),
        after=step.losses(step.after).mean(),
        updates=updates,
        parameters=step.parameters,
    )
    return join(
        picture(columns(_examples(step, phase, probs), right, style="slow"), id="slow-step"),
        verdict(finding, id="verdict"),
    )


def _examples(step: SlowStep, phase: str, probs: Array) -> Markup:
    """One row a position: what it reads, then its target, then its surprise."""
    ids = step.corpus.ids.tolist()
    labels, losses = step.corpus.spell(ids).labels, step.losses(probs).tolist()
    scored = phase in ("loss", "update")
    longest = max(*losses, *step.losses(step.before), 1e-9)  # so that an update shortens the bars
    rows = []
    for at, loss in enumerate(losses):
        read = [chip(label, "past") for label in labels[:at]]
        read.append(chip(labels[at], "past", title=f"Its id is {ids[at]}"))
        target = chip("?", "next") if phase == "batch" else chip(labels[at + 1], "chosen")
        share = chance(float(np.exp(-loss)), probs.shape[1])
        surprise = meter(join(share), loss / longest, f"{loss:.2f}") if scored else h("span")
        rows.append(h("div", h("span.read", read), target, surprise))
    head = h(
        "div.names",
        h("span", "it reads"),
        h("span", "target"),
        h("span", [h("span", "probability"), h("span", "surprise")] if scored else None),
    )
    title = heading(f"One word, {count(len(losses), 'example')}")
    return join(title, h("div.rows", head, rows, style=f"--rows:{len(losses)}"))


def _guesses(step: SlowStep, phase: str, probs: Array) -> Markup:
    ids = step.corpus.ids.tolist()
    if phase == "logits":
        title = "Its score for each character"
        cells = [[signed(logit) for logit in row] for row in step.logits.tolist()]
    else:
        title = "As probabilities" if phase == "loss" else "The probabilities after the update"
        cells = [[chance(prob, len(row)) for prob in row] for row in probs.tolist()]
    figure = token_heatmap(
        title,
        step.corpus.spell(ids[:-1]).labels,
        step.corpus.spell(range(len(step.corpus.alphabet))).labels,
        cells,
        probs,
        ("after this character…", "…comes this one (the target is outlined)"),
        list(enumerate(ids[1:])),
    )
    return join(heading(title), chart(figure))
