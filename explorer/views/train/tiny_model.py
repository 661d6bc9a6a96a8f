"""Questioning a model that the visitor has trained, with the real models' sampling and charts."""

from dataclasses import dataclass

from markupsafe import Markup

from core.attention import Attention
from core.errors import InputError
from core.sampling import Distribution, Sampler
from core.tiny.questions import attend_tiny, next_character, peeking_head, write
from core.training import Run
from explorer.figures.chart import chart
from explorer.figures.grids import grid
from explorer.runtime import jobs
from explorer.runtime.trainer import Training
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import columns, h, heading, join, strip, token
from explorer.ui.words import caption, count, percent, say, verdict
from explorer.views.candidates import candidates
from explorer.views.training import NAMES

_WRITTEN = 120


@dataclass(frozen=True)
class _Answer:
    opinion: Distribution
    written: list[int]
    attention: Attention


def _ask(run: Run, which: int, ids: tuple[int, ...], sampler: Sampler) -> _Answer:
    model = run.learners[which].model
    return _Answer(
        next_character(model, list(ids)),
        write(model, list(ids), sampler, _WRITTEN),
        attend_tiny(model, run.corpus, list(ids)),
    )


def _watch(run: Run) -> list[Attention]:
    return [attend_tiny(learner.model, run.corpus, run.example()) for learner in run.learners]


def _weights(attention: Attention, layer: int, head: int, title: str, style: str = "") -> Markup:
    allowed = attention.allowed(layer)
    figure = grid(
        title,
        attention.tokens.labels,
        "weights",
        attention.weights(layer, head),
        allowed,
        bool(allowed.all()),
    )
    return join(heading(title, style=style), chart(figure, "square"))


def stripe(training: Training) -> Markup:
    """Where the cheater reads the answer, beside the same head of its twin."""
    both = jobs.once(_watch, training.run)
    layer, head, share = peeking_head(both[1])
    grids = (
        _weights(attention, layer, head, f"{name}, layer {layer}, head {head}", style)
        for attention, name, style in zip(both, NAMES, ("gpt", "future"), strict=True)
    )
    finding = (
        "**There is the stripe**, just right of the diagonal: this head of the cheater puts "
        "{share} of its weight on the next character, the answer."
        if share > 0.4
        else (
            "No clear stripe yet: no head of the cheater puts more than {share} of its weight on "
            "the next character."
        )
    )
    return join(columns(*grids), verdict(say(finding, share=percent(share))))


def prompt(training: Training | None) -> None:
    if training is None or not training.run.steps or training.running or training.run.trouble:
        raise InputError("Train a model above, and let it finish or pause it. Then prompt it here.")
    run = training.run
    start = run.corpus.text(run.example()[:12])
    text, box = controls.sentence({"From its text": start}, "prompt")
    names = {str(at): name for at, name in enumerate(NAMES[: len(run.learners)])}
    which, buttons = controls.choose("twin", "Which twin", names)
    layer, layer_box = controls.whole_number("layer", "Layer", 0, 0, run.recipe.layers - 1)
    head, head_box = controls.whole_number("head", "Head", 0, 0, run.recipe.heads - 1)
    sampler, sampling = controls.sampler(temperature=0.8)
    ui.show(
        box, controls.toolbar(buttons if len(names) > 1 else None, sampling, layer_box, head_box)
    )
    ids = run.corpus.encode(text)
    answer = jobs.once(_ask, run, int(which), tuple(ids[-run.recipe.context :]), sampler)
    bars, _ = candidates(
        answer.opinion,
        sampler,
        answer.opinion.draw(sampler, 0),
        lambda at: run.corpus.spell([at]).labels[0],
    )
    continuation = h(
        "p.prose",
        text[-200:],
        h("b", run.corpus.text(answer.written)),
        tabindex=0,
    )
    ui.show(
        _cropping(run, ids) if len(ids) > run.recipe.context else None,
        columns(
            [heading("It writes"), continuation, chart(bars, "medium")],
            _weights(answer.attention, layer, head, f"Layer {layer}, head {head}"),
        ),
    )


def _cropping(run: Run, ids: list[int]) -> Markup:
    context = run.recipe.context
    tail = run.corpus.spell(ids[-context - 24 :])
    chips = (token(tail, at, "dropped" * (at < len(tail) - context)) for at in range(len(tail)))
    return caption(
        "Its [[context]] is {n} characters, so it cannot read the first {lost}.",
        n=context,
        lost=count(len(ids) - context, "character"),
    ) + strip(chips, "The prompt")
