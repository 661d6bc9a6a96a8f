"""A live training run: its settings, its curves and its samples."""

from markupsafe import Markup

from core.corpus import Corpus, read_corpus, read_text, ready_corpus
from core.errors import InputError
from core.limits import MAX_SEED, MAX_TRAINING_BYTES
from core.training import MAX_SECONDS, MAX_STEPS, RANGES, Learner, Recipe, Run
from explorer.figures.chart import chart
from explorer.figures.lines import Line, lines
from explorer.runtime import jobs, trainer
from explorer.runtime.trainer import Training
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import columns, h, heading, join, stat, stats
from explorer.ui.uploads import paste_or_upload
from explorer.ui.words import caption, say, term, verdict

TEXTS = {
    "stories": "Little stories",
    "manual": "Python's manual",
    "sums": "Sums",
    "own": "Your own text",
}
NAMES = "With the mask", "No mask: the cheater"
_COLOURS = "gpt", "future"


def choose(twins: bool) -> Training:
    """Show the settings, and act on the button that was pressed."""
    source, default = state.choice("source", TEXTS), Recipe()
    sizes, boxes = controls.whole_numbers(
        *(
            (name, name.capitalize(), getattr(default, name), int(low), int(high))
            for name, (low, high) in RANGES.items()
            if name != "rate"
        ),
    )
    rate = state.number("rate", default.rate, *RANGES["rate"])
    rates = {
        f"{r:g}": f"{r:g}" for r in sorted({0.0001, 0.001, default.rate, 0.02, 0.1, 1.0, rate})
    }
    seed, seed_box = controls.whole_number("run_seed", term("Seed"), 0, 0, MAX_SEED)
    ui.show(
        h(
            "div.fields",
            controls.select("source", "Text", TEXTS, source),
            boxes,
            controls.select("rate", "Learning rate", rates, f"{rate:g}"),
            seed_box,
        )
    )

    layers, heads, width, context = sizes
    return _obey(_corpus(source), Recipe(layers, heads, width, context, rate, seed), twins)


def _obey(corpus: Corpus, recipe: Recipe, twins: bool) -> Training:
    """The address holds the steps taken, so that a reload or a link trains the same model again."""
    name = "twins_trained" if twins else "trained"
    order, earlier = state.take("do"), trainer.current(twins)
    training = trainer.training(corpus, recipe, twins, afresh=order == "reset")
    owed = state.number(name, 0, 0, MAX_STEPS) if earlier in (None, training) else 0
    try:
        if order == "pause":
            training.pause()
        elif order in ("start", "step"):
            training.start(1 if order == "step" else trainer.STRETCH)
        elif owed and not (training.run.steps or training.running or order):
            training.start(owed)
    except InputError as error:
        state.note(str(error))
    else:
        state.put(**{name: max(training.goal, training.run.steps) or None})
    return training


def _corpus(source: str) -> Corpus:
    if source != "own":
        return ready_corpus(source)
    text = paste_or_upload("corpus", "a plain text", _read_upload, MAX_TRAINING_BYTES)
    return jobs.compute(read_corpus, text)


def _read_upload(data: bytes) -> str:
    text, guessed = read_text(data)
    if guessed:
        state.note(
            "This file does not say how it is encoded, so it was read as Western European "
            "(Windows-1252). If its accents look wrong, save it as UTF-8 and upload it again."
        )
    return text


def picture(training: Training) -> Markup:
    run, running = training.run, training.running
    can_go = not run.finished and not running
    start = "Train more" if run.steps else "Start"
    buttons = controls.toolbar(
        controls.button("Pause", "primary", "Space", do="pause")
        if running
        else controls.button(start, "primary", "Space", enabled=can_go, do="start"),
        controls.button("One step", enabled=can_go, do="step"),
        controls.button("Reset", enabled=run.steps > 0, do="reset"),
        h("span.aside", f"Step {run.steps:,}"),
        h("x-tick", ms=350) if running else None,
    )
    side = [_learner(learner, at, len(run.learners) > 1) for at, learner in enumerate(run.learners)]
    return join(columns([buttons, _curves(run)], side, style="training"), _verdict(run))


def _curves(run: Run) -> Markup:
    drawn = []
    for learner, name, colour in zip(run.learners, ("masked", "cheater"), _COLOURS, strict=False):
        reports, prefix = list(learner.reports), f"{name}, " * (len(run.learners) > 1)
        steps = [report.step for report in reports] or [0]
        for kind, dash, losses in (
            ("training", "solid", [report.training_loss for report in reports]),
            ("held-out", "dot", [report.held_out_loss for report in reports]),
        ):
            drawn.append(
                Line(
                    prefix + kind, steps[: len(losses)], losses, colour, dash, dots=len(losses) == 1
                )
            )
    top = max([run.blind_loss, *(loss for line in drawn for loss in line.y)]) * 1.08
    figure = lines(
        "Loss while training",
        drawn,
        "step",
        "loss",
        x={"range": [0, max(trainer.STRETCH, run.steps)]},
        y={"range": [0, top]},
    )
    return chart(figure, "curves")


def _learner(learner: Learner, at: int, twins: bool) -> Markup:
    reports = list(learner.reports)
    title = heading(NAMES[at] if twins else "What it writes", style=_COLOURS[at])
    if not reports:
        return title + h("p.prose.sample", "Its writing will appear here.")
    last = reports[-1]
    figures = stats(
        stat(f"{last.training_loss:.2f}", "training loss"),
        stat(f"{last.held_out_loss:.2f}", [term("held-out"), " loss, on prefixes alone"]),
    )
    shown = [last] if twins else dict.fromkeys([reports[0], reports[len(reports) // 4], last])
    return join(
        title,
        figures,
        (
            [
                None if twins else caption("After step {n:,}", n=report.step),
                h("p.prose.sample", report.sample.replace("\n", "↵ ")),
            ]
            for report in shown
        ),
    )


def _verdict(run: Run) -> Markup:
    if run.trouble:
        return ui.message(InputError(run.trouble))
    if not all(learner.reports for learner in run.learners):
        twins = "Two equal models, the same batches, and only one has the mask."
        start = "Press Start. Blind guessing would score a [[loss]] of {blind:.2f}."
        return verdict(len(run.learners) > 1 and twins, say(start, blind=run.blind_loss))
    honest, cheater = run.learners[0].reports[-1], run.learners[-1].reports[-1]
    if len(run.learners) == 1:
        template = (
            "The [[held-out]] loss is **{h.held_out_loss:.2f}**, where blind guessing scores "
            "{blind:.2f}."
        )
        if honest.held_out_loss > 1.5 * honest.training_loss + 0.3:
            template += " That is well above the training loss: it is learning its text by heart."
    elif (
        cheater.training_loss < 0.7 * honest.training_loss
        and cheater.held_out_loss > honest.held_out_loss
    ):
        template = (
            "**The cheater has the lower training loss, and is the worse model**: with no "
            "answer to read, it scores {c.held_out_loss:.2f}, against {h.held_out_loss:.2f}."
        )
    else:
        template = (
            "No verdict yet: the training losses are {h.training_loss:.2f} with the mask and "
            "{c.training_loss:.2f} without."
        )
    limit = run.finished and f"A run ends at {MAX_STEPS:,} steps or {MAX_SECONDS} seconds."
    return verdict(say(template, h=honest, c=cheater, blind=run.blind_loss), limit)
