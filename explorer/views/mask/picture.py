"""The mask auditor's picture: one model's grid, its questioned row, and its heads."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from core.attention import Attention
from core.network.heads import mask_rule
from explorer.figures.chart import Figure, Pick, chart
from explorer.figures.grids import grid
from explorer.figures.heads import overview
from explorer.runtime.memo import remembered
from explorer.ui import controls
from explorer.ui.hints import first_token_hint
from explorer.ui.markup import columns, h, heading, join
from explorer.ui.words import caption, hint, say
from explorer.views.audit import Audit
from explorer.views.mask_row import finding, readout

STAGES = {"rule": "The rule", "scores": "1 Scores", "masked": "2 Masked", "weights": "3 Softmax"}
_THUMBNAIL = 12
_ROWS_AHEAD = 16


def alone(seen: Audit) -> Markup:
    return join(columns(_grid(seen), readout(seen), _heads(seen), style="mask"), finding(seen))


def side_by_side(*both: Audit) -> Markup:
    halves = [[_grid(seen), finding(seen)] for seen in both]
    return join(
        columns(*halves, style="halves"),
        columns(*(columns(readout(seen), _heads(seen), style="slow") for seen in both)),
    )


def frames(seen: Audit) -> Iterator[tuple[dict[str, Any], Markup]]:
    """The nearby rows, and the heads that are one arrow key away."""
    first = max(0, min(seen.row - _ROWS_AHEAD // 2, len(seen.tokens) - _ROWS_AHEAD))
    for row in range(len(seen.tokens))[first : first + _ROWS_AHEAD]:
        there = replace(seen, row=row)
        yield {f"{seen.prefix}row": row}, readout(there) + finding(there)
    short = len(seen.tokens) <= _ROWS_AHEAD
    if seen.attention is None or seen.head is None or seen.stage == "rule" or not short:
        return
    for down, right in (1, 0), (-1, 0), (0, 1), (0, -1):
        layer, head = seen.layer + down, seen.head + right
        if 0 <= layer < len(seen.attention) and 0 <= head < len(seen.attention.layers[0]):
            there = replace(seen, layer=layer, head=head)
            sets = {f"{seen.prefix}layer": layer, f"{seen.prefix}head": head}
            yield sets, _grid(there) + readout(there) + finding(there)


def _grid(seen: Audit) -> Markup:
    family = "gpt" if seen.listing.causal else "bert"
    rule = "causal" if seen.listing.causal else "bidirectional"
    what = f"the {rule} rule" if seen.stage == "rule" else seen.where
    title = f"{seen.listing.title}: {what}"
    pick = Pick(f"{seen.prefix}row", len(seen.tokens), seen.row)
    picture = chart(_figure(replace(seen, row=0), title), row=pick)
    return h("div", heading(title, style=family), picture, id=f"{seen.prefix}grid")


@remembered
def _figure(seen: Audit, title: str) -> Figure:
    values, allowed = seen.cells()
    return grid(
        title,
        seen.tokens.labels,
        seen.stage,
        values,
        allowed | (seen.stage == "scores"),
        mark_future=seen.stage == "scores" and seen.listing.causal,
    )


def _heads(seen: Audit) -> Markup:
    if seen.attention is None:
        return caption("The real heads appear here once the model has downloaded.")
    heads = len(seen.attention.layers[0])
    picture = chart(
        _overview(seen.attention, seen.listing.title),
        "heads",
        row=Pick(f"{seen.prefix}layer", len(seen.attention), seen.layer),
        column=Pick(
            f"{seen.prefix}head", heads + 1, heads if seen.head is None else seen.head, last="mean"
        ),
        also={"stage": "weights"} if seen.stage == "rule" else None,
    )
    return h(
        "div.unpicked" if seen.stage == "rule" else "div",
        heading(
            say("Pick a real [[head]]"),
            h("small", " (sampled rows)") if len(seen.tokens) > _THUMBNAIL else None,
        ),
        picture,
    )


@remembered
def _overview(attention: Attention, title: str) -> Figure:
    return overview(f"Every head of {title}", attention.thumbnails(_THUMBNAIL))


def hints(*audits: Audit) -> Markup:
    return join(dict.fromkeys(found for seen in audits for found in _hints(seen)))


def _hints(seen: Audit) -> Iterator[Markup]:
    if seen.attention is None:
        return
    size = len(seen.tokens)
    rule = mask_rule(size, seen.listing.causal, [-1])
    local = [
        at for at in range(len(seen.attention)) if (seen.attention.allowed(at, [-1]) != rule).any()
    ]
    if seen.stage == "rule" and local:
        yield hint(
            "**In {title}, {local} of the {layers} layers are local.** On top of this rule, they "
            "block distant tokens, to save work. Pick a real head to see it.",
            title=seen.listing.title,
            local=len(local),
            layers=len(seen.attention),
        )
    elif seen.layer in local:
        yield hint(
            "**This layer is local** in {title}: to save work, it also blocks distant tokens.",
            title=seen.listing.title,
        )
    if seen.head is None and seen.stage in ("scores", "masked"):
        yield hint("These are mean scores. Each head takes its own [[softmax]] before averaging.")
    if seen.stage == "weights" and size > 3 and seen.cells([-2, -1])[0][:, 0].min() > 0.5:
        yield first_token_hint()


def controls_bar() -> tuple[str, str, Markup]:
    modes = {"gpt": "GPT: causal", "bert": "BERT: bidirectional", "both": "Side by side"}
    mode, mode_buttons = controls.choose("mode", "Model", modes)
    stage, stage_buttons = controls.choose("stage", "Stage", STAGES)
    advice = h("span.aside", "Click a row, or use the arrow keys")
    return mode, stage, controls.toolbar(mode_buttons, stage_buttons, advice)
