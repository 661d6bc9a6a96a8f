"""The parallel page's picture: every position's guesses from one pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup

from core.network.model import Model
from core.predictions import Predictions, predict_all
from explorer.figures.chart import Figure, Pick, chart
from explorer.figures.heatmaps import token_heatmap
from explorer.runtime import jobs
from explorer.runtime.memo import remembered
from explorer.session import state
from explorer.ui.markup import (
    chip,
    columns,
    h,
    heading,
    join,
    meter,
    more,
    pairs,
    stat,
    stats,
    strip,
    table,
    token,
)
from explorer.ui.words import caption, chance, count, ordinal, say, shape, term, verdict

GUESSES = 5
HEATMAP_TOKENS = 16  # a longer text reads better as prose
_MOST_SURPRISE = 12
_PREFIX = 8
_ALL_PAIRS = 11


@dataclass(frozen=True)
class Scored:
    model: Model
    found: Predictions
    name: str  # of the setting that holds its position
    at: int


def score(model: Model, text: str, name: str = "at") -> Scored:
    found = jobs.compute(predict_all, model, text)
    last = len(found.ranks) - 1
    return Scored(model, found, name, state.number(name, min(2, last), 0, last))


def alone(scored: Scored) -> Markup:
    side = [_stats(scored.found), _position(scored)]
    return join(
        columns([_shifted(scored), _main(scored)], side, style="parallel"),
        _verdict(scored),
    )


def side_by_side(first: Scored, second: Scored) -> Markup:
    easier, harder = sorted((first, second), key=lambda scored: scored.found.loss)
    finding = say(
        "The model finds the **{which}** text easier: a [[loss]] of {low:.2f} against {high:.2f}."
        if easier.found.loss < harder.found.loss
        else "Both texts have the same [[loss]], {low:.2f}.",
        which="first" if easier is first else "second",
        low=easier.found.loss,
        high=harder.found.loss,
    )
    return join(
        columns(*([_stats(s.found), _main(s, "compared")] for s in (first, second))),
        verdict(finding),
        columns(_position(first), _position(second)),
    )


def frames(scored: Scored) -> Iterator[tuple[dict[str, int], Markup]]:
    for at in range(len(scored.found.ranks) if len(scored.found.tokens) <= HEATMAP_TOKENS else 0):
        there = replace(scored, at=at)
        yield {scored.name: at}, _position(there) + _verdict(there) + _shifted(there)


def _shifted(scored: Scored) -> Markup:
    tokens, total = scored.found.tokens, len(scored.found.ranks)
    size = total if total <= _ALL_PAIRS else _PREFIX
    first = max(0, min(scored.at - size // 2, total - size))
    shown = range(first, first + size)
    return pairs(
        [token(tokens, at, "selected" * (at == scored.at)) for at in shown],
        [token(tokens, at + 1, "chosen" * (at == scored.at)) for at in shown],
        id=f"{scored.name}-shifted",
    )


def _main(scored: Scored, size: str = "guesses") -> Markup:
    found = scored.found
    if len(found.tokens) <= HEATMAP_TOKENS:
        return chart(
            _heatmap(scored.model, found), size, row=Pick(scored.name, len(found.ranks), scored.at)
        )
    shades = np.minimum(-found.log_probs / _MOST_SURPRISE, 1).tolist()
    chips = [token(found.tokens, 0)] + [
        token(
            found.tokens,
            at + 1,
            "surprise" + " selected" * (at == scored.at),
            shade=shade,
            sets={scored.name: at},
        )
        for at, shade in enumerate(shades)
    ]
    legend = h(
        "p.caption",
        term("Surprise"),
        " 0 ",
        h("span.scale"),
        f" {_MOST_SURPRISE} or more. Click a token.",
    )
    return join(strip(chips, "The text, coloured by surprise", "running"), legend)


@remembered
def _heatmap(model: Model, found: Predictions) -> Figure:
    total, labels = len(found.ranks), found.tokens.labels
    ranks, tops = found.ranks.tolist(), found.top_ids[:total, :GUESSES].tolist()
    cells = [
        ["✓ " * (rank <= GUESSES) + f"#{rank:,}", *map(model.vocabulary.label, top)]
        for rank, top in zip(ranks, tops, strict=True)
    ]
    probs = np.column_stack([np.exp(found.log_probs), found.top_probs[:total, :GUESSES]])
    marked = [(at, rank if rank <= GUESSES else 0) for at, rank in enumerate(ranks)]
    names = ["real", *map(ordinal, range(1, GUESSES + 1))]
    sides = "after this token…", "…the real token's rank, and the top guesses"
    return token_heatmap(
        "Guesses at every position", labels[:-1], names, cells, probs, sides, marked
    )


def _stats(found: Predictions) -> Markup:
    total = len(found.ranks)
    return stats(
        stat(f"{found.hits(1):,}/{total:,}", "top-1 hits"),
        stat(f"{found.hits(5):,}/{total:,}", "top-5 hits"),
        stat(f"{found.loss:.2f}", term("loss")),
        stat(f"{found.perplexity:,.1f}", term("perplexity")),
        stat(shape(*found.logits_shape), term("logits")),
    )


def _position(scored: Scored) -> Markup:
    found, at = scored.found, scored.at
    first = max(0, at + 1 - _PREFIX)
    prefix = [
        token(found.tokens, i, "selected" if i == at else "past") for i in range(first, at + 1)
    ]
    real = found.tokens.ids[at + 1]
    listed = dict(
        zip(found.top_ids[at, :GUESSES].tolist(), found.top_probs[at].tolist(), strict=False)
    )
    listed[real] = float(np.exp(found.log_probs[at]))
    bars = [
        meter(token(found.tokens, at + 1, "chosen"), prob, f"{chance(prob)} ✓", "chosen")
        if guess == real
        else meter(chip(scored.model.vocabulary.label(guess)), prob, chance(prob), "gpt")
        for guess, prob in listed.items()
    ]
    rest = max(1 - sum(listed.values()), 0)
    return h(
        "div.readout",
        heading(f"Position {at} has read {count(at + 1, 'token')}"),
        h("div.chips", more(first), prefix),
        h("h3", "and expects"),
        bars,
        meter(join("all others"), rest, chance(rest), "rest"),
        id=f"{scored.name}-position",
    )


def _verdict(scored: Scored) -> Markup:
    found, at = scored.found, scored.at
    sentence = say(
        "One pass scored {all}. After {input}, the real next token {target} ranks "
        "**{rank}**, at {share}.",
        all=count(len(found.ranks), "prediction"),
        input=token(found.tokens, at, "selected"),
        target=token(found.tokens, at + 1, "chosen"),
        rank=ordinal(int(found.ranks[at])),
        share=chance(float(np.exp(found.log_probs[at]))),
    )
    return verdict(sentence, id=f"{scored.name}-verdict")


def every_position(found: Predictions) -> Markup:
    frame = found.table()
    rows = (
        [at, chip(read), chip(target), f"{rank:,}", chance(prob), f"{loss:.4f}"]
        for at, read, target, rank, prob, loss in frame.itertuples()
    )
    mean = caption("The mean of the last column is the [[loss]], {loss:.4f}.", loss=found.loss)
    return join(table("Every position", ["Position", *frame.columns], rows), mean)
