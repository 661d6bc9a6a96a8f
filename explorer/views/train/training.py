"""A model while it trains: the buttons, the falling loss, and what it writes."""

from markupsafe import Markup

from core.training import MAX_STEPS, Report, Run
from explorer.figures.chart import chart
from explorer.figures.experiments import loss_lines
from explorer.figures.lines import Line, lines
from explorer.runtime.trainer import Progress
from explorer.ui.controls import button
from explorer.ui.markup import NOTHING, columns, h, heading, join, picture
from explorer.ui.words import hint, ordinal, say, term, verdict
from explorer.views.train.settings import ONE_STEP, PAUSE, RESET, START, STRETCH

_KEPT_STEPS = 0, 25, 100  # their samples stay on screen, above the latest
_FEW_STEPS = 10

_REDRAW_MS = 900  # the browser is often on this machine, and its drawing slows the training
_PAGES_A_REDRAW = 40  # more visitors than this redraw less often, to leave time for the training


def transport(progress: Progress, brief: bool = False) -> Markup:
    run, wanted = progress.run, progress.wanted
    can_go = wanted < MAX_STEPS and not run.trouble
    long_way = progress.busy and wanted - progress.taken > _FEW_STEPS
    if long_way:
        main = button("Pause", PAUSE(), "primary", key="Space", id="start")
    else:
        label = "Train more" if wanted else "Start training"
        main = button(label, START(), "primary", key="Space", enabled=can_go, id="start")
    others = (
        button("One step", ONE_STEP(), enabled=can_go and not long_way),
        button("Reset", RESET(), "quiet", enabled=wanted > 0),
    )
    counter = f"Step {progress.taken:,}" + (f" of {wanted:,}" if long_way else "")
    wait = _REDRAW_MS * (1 + progress.audience // _PAGES_A_REDRAW)
    return h(
        "div.transport.training",
        main,
        None if brief else others,
        h("span", counter, id="steps"),
        h("x-tick", ms=wait, data_key=wait) if progress.busy else None,
    )


def learning(run: Run, wanted: int) -> Markup:
    reports = run.learners[0].reports
    shown = dict.fromkeys([*(r for r in reports if r.step in _KEPT_STEPS), reports[-1]])
    stages = [_stage(report, latest=report is reports[-1]) for report in shown]
    stages += [h("div.to-come", h("h3", "Later"), h("p.sample"))] * (
        len(_KEPT_STEPS) + 1 - len(shown)
    )
    writing = [
        heading("What it learns from"),
        written(run.corpus.text(run.corpus.ids[:110].tolist()) + "…", "given"),
        heading("What it writes"),
        h(
            "div.stages.scroll",
            stages,
            tabindex=0,
            role="group",
            aria_label="What it writes",
        ),
    ]
    curve = curves(run, wanted, loss_lines(run.learners[0], "gpt"))
    return join(picture(columns(writing, curve, style="learning")), finding(run))


def _stage(report: Report, latest: bool) -> Markup:
    when = f"After step {report.step:,}" if report.step else "Before training"
    return h(
        "div.latest" if latest else "div",
        h("h3", when),
        written(report.sample),
        data_key=report.step,
    )


def written(text: str, style: str = "") -> Markup:
    """Running text that marks its line breaks, so that its height does not depend on them."""
    marked = h("i", "↵ ").join(text.split("\n"))
    return h(f"p.sample.{style}", marked, dir="auto")


def curves(run: Run, wanted: int, drawn: list[Line]) -> Markup:
    blind = run.blind_loss
    figure = lines(
        "Loss while training",
        drawn,
        "training steps",
        "loss",
        x={"range": [0, max(wanted, _FEW_STEPS) if wanted else STRETCH]},
        y={"range": [0, 1.12 * max(blind, *(loss for line in drawn for loss in line.y))]},
        level=(blind, "blind guessing"),
    )
    return join(
        heading(h("span", "The ", term("loss")), h("small", "lower is better")), chart(figure)
    )


def finding(run: Run) -> Markup:
    if run.trouble:
        return verdict(run.trouble)
    learner = run.learners[0]
    last = learner.reports[-1]
    if last.training_loss is None:
        template = (
            "This tiny GPT reads one character at a time. Its {parameters:,} [[parameters]] are "
            "still random, so it writes nonsense. Press Start training, and watch it learn."
        )
    elif last.held_out_loss > 1.5 * last.training_loss + 0.3:
        template = (
            "Its [[loss]] is {training:.2f} on the text that it trains on, but **{held_out:.2f}** "
            "on [[held-out]] text. It is learning its text by heart."
        )
    elif last.held_out_loss < min(run.blind_loss, learner.reports[0].held_out_loss):
        template = (
            "**It is learning.** On [[held-out]] text, which it never trains on, its [[loss]] is "
            "down to **{held_out:.2f}**. Blind guessing scores {blind:.2f}."
        )
    else:
        template = (
            "On [[held-out]] text its [[loss]] is **{held_out:.2f}**. That is no progress yet: "
            "blind guessing scores {blind:.2f}."
        )
    return verdict(
        say(
            template,
            parameters=learner.parameters,
            training=last.training_loss,
            held_out=last.held_out_loss,
            blind=run.blind_loss,
        )
    )


def notes(progress: Progress) -> Markup:
    if progress.place:
        return hint(
            "**Please wait: your run is {place} in the queue.** The server trains the shortest "
            "runs first, and yours will go on by itself.",
            place=ordinal(progress.place),
        )
    if progress.taken >= MAX_STEPS:
        return hint("A run ends at {steps:,} steps.", steps=MAX_STEPS)
    return NOTHING
