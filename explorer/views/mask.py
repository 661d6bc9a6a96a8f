"""The mask auditor's picture: one model's grid, its questioned row, and its heads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from markupsafe import Markup

from core import hub
from core.attention import Attention, attend, mask_rule
from core.catalog import Listing
from core.heads import ALL, Array, Rows
from core.tokens import Tokens
from explorer import controls, jobs, models, state
from explorer.figures import attention as figures
from explorer.figures.chart import Figure, Pick, chart
from explorer.markup import NOTHING, columns, h, heading, join, meter, token
from explorer.memo import remembered
from explorer.words import caption, count, first_token_hint, hint, percent, say, signed, verdict

STAGES = {"rule": "The rule", "scores": "1 Scores", "masked": "2 Masked", "weights": "3 Softmax"}
_LISTED = 6
_THUMBNAIL = 12
_ROWS_AHEAD = 16


@dataclass(frozen=True)
class Audit:
    listing: Listing
    tokens: Tokens
    attention: Attention | None  # None until the weights arrive; the bare rule needs none
    stage: str
    prefix: str  # of its settings' names
    row: int
    layer: int = 0
    head: int | None = 0

    @property
    def where(self) -> str:
        head = "mean of its heads" if self.head is None else f"head {self.head}"
        return f"layer {self.layer}, {head}"

    def cells(self, rows: Rows = ALL) -> tuple[Array, Array]:
        """The values at this stage, and which of them the mask allows."""
        if self.attention is None or self.stage == "rule":
            rule = mask_rule(len(self.tokens), self.listing.causal, rows)
            return rule, rule
        values = getattr(self.attention, self.stage)(self.layer, self.head, rows)
        return values, self.attention.allowed(self.layer, rows)


def audit(listing: Listing, text: str, stage: str, prefix: str = "") -> Audit:
    tokens = models.vocabulary(listing).tokenize(text)
    last = len(tokens) - 1
    row = state.number(f"{prefix}row", last // 2, 0, last)
    if stage == "rule" and not hub.is_downloaded(listing.source):
        return Audit(listing, tokens, None, stage, prefix, row)
    attention = jobs.compute(attend, models.model(listing), text)
    return Audit(listing, tokens, attention, stage, prefix, row, *read_head(attention, prefix))


def read_head(attention: Attention, prefix: str = "") -> tuple[int, int | None]:
    layer = state.number(f"{prefix}layer", 0, 0, len(attention) - 1)
    if state.text(f"{prefix}head") == "mean":
        return layer, None
    return layer, state.number(f"{prefix}head", 0, 0, len(attention.layers[0]) - 1)


def alone(seen: Audit) -> Markup:
    return join(columns(_grid(seen), _row(seen), _heads(seen), style="mask"), _verdict(seen))


def side_by_side(*both: Audit) -> Markup:
    halves = [[_grid(seen), _verdict(seen)] for seen in both]
    return join(
        columns(*halves, style="halves"),
        columns(*(columns(_row(seen), _heads(seen), style="slow") for seen in both)),
    )


def frames(seen: Audit) -> Iterator[tuple[dict[str, Any], Markup]]:
    """The nearby rows, and the heads that are one arrow key away."""
    first = max(0, min(seen.row - _ROWS_AHEAD // 2, len(seen.tokens) - _ROWS_AHEAD))
    for row in range(len(seen.tokens))[first : first + _ROWS_AHEAD]:
        there = replace(seen, row=row)
        yield {f"{seen.prefix}row": row}, _row(there) + _verdict(there)
    short = len(seen.tokens) <= _ROWS_AHEAD
    if seen.attention is None or seen.head is None or seen.stage == "rule" or not short:
        return
    for down, right in (1, 0), (-1, 0), (0, 1), (0, -1):
        layer, head = seen.layer + down, seen.head + right
        if 0 <= layer < len(seen.attention) and 0 <= head < len(seen.attention.layers[0]):
            there = replace(seen, layer=layer, head=head)
            sets = {f"{seen.prefix}layer": layer, f"{seen.prefix}head": head}
            yield sets, _grid(there) + _row(there) + _verdict(there)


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
    return figures.grid(
        title,
        seen.tokens.labels,
        seen.stage,
        values,
        allowed | (seen.stage == "scores"),
        mark_future=seen.stage == "scores" and seen.listing.causal,
    )


def _heads(seen: Audit) -> Markup:
    if seen.attention is None:
        return caption("The real heads appear here once the weights have arrived.")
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
            "Pick a real head",
            h("small", " (sampled rows)") if len(seen.tokens) > _THUMBNAIL else None,
        ),
        picture,
    )


@remembered
def _overview(attention: Attention, title: str) -> Figure:
    return figures.overview(f"Every head of {title}", attention.thumbnails(_THUMBNAIL))


def _row(seen: Audit) -> Markup:
    tokens, row = seen.tokens, seen.row
    values, allowed = (grid[0] for grid in seen.cells([row]))
    readable, blocked = np.flatnonzero(allowed).tolist(), np.flatnonzero(~allowed).tolist()
    if seen.stage == "rule":
        reads = _some(tokens, readable, "past", "May read")
    else:
        reads = _strongest(tokens, readable, values, weighed=seen.stage == "weights")
    answer = NOTHING
    if seen.listing.causal:
        last = row == len(tokens) - 1
        answer = join(
            h("h3", "Must predict, so must not see"),
            h("p", "The next token, which is not written yet.")
            if last
            else token(tokens, row + 1, "future answer"),
        )
    return h(
        "div.readout",
        heading(f"Row {row}: ", token(tokens, row, "selected")),
        h("h3", f"May read {len(readable):,}"),
        reads,
        h("h3", f"{'To be blocked:' if seen.stage == 'scores' else 'Blocked'} {len(blocked):,}"),
        _some(tokens, blocked, "future", "Blocked") if blocked else None,
        answer,
        id=f"{seen.prefix}row-readout",
    )


def _strongest(tokens: Tokens, readable: list[int], values: Array, weighed: bool) -> Markup:
    """The largest weights as bars, or the largest scores, in the order of the text."""
    top = sorted(np.take(readable, np.argsort(-values[readable])[:_LISTED]).tolist())
    listed = [(token(tokens, at, "past"), float(values[at])) for at in top]
    others = len(readable) - len(top)
    if not weighed:
        scores = (meter(label, 0, signed(score), "bare") for label, score in listed)
        return join(
            scores, h("span.more", f"{others:,} more, with lower scores") if others else None
        )
    listed += [(join(f"{others:,} more"), float(np.delete(values, top).sum()))] * bool(others)
    return join(meter(label, weight, percent(weight)) for label, weight in listed)


def _some(tokens: Tokens, positions: list[int], style: str, label: str) -> Markup:
    more = len(positions) - _LISTED
    shown = positions[-_LISTED:] if style == "past" else positions[:_LISTED]
    chips = [token(tokens, at, style) for at in shown]
    rest = [h("span.more", f"{more:,} more")] * (more > 0)
    return h(
        "div.chips",
        rest + chips if style == "past" else chips + rest,
        role="group",
        aria_label=label,
    )


def _verdict(seen: Audit) -> Markup:
    values, allowed = (grid[0] for grid in seen.cells([seen.row]))
    size, readable = len(seen.tokens), int(allowed.sum())
    best = int(np.where(allowed | (seen.stage == "scores"), values, -np.inf).argmax())
    shut = size - readable
    templates = {
        "rule": (
            "{reader} may read {some}.",
            " The other {shut:,} come{s} later, and {are} blocked.",
        ),
        "scores": (
            "{reader} scores {all}, and {best} highest, at {score}.",
            " Nothing is blocked yet.",
        ),
        "masked": (
            "{reader} keeps its scores for {some}.",
            " The mask turns the other {shut:,} into −∞.",
        ),
        "weights": (
            "{reader} reads {some}, and {best} most ({weight}). The row sums to {total:.2f}.",
            " The other {shut:,} get{s} exactly 0.",
        ),
    }
    always, if_blocked = templates[seen.stage]
    everything = f"all {size:,} tokens" if size > 1 else "the only token"
    sentence = say(
        always + (if_blocked if shut else " Nothing is blocked." * (seen.stage != "weights")),
        reader=token(seen.tokens, seen.row, "selected"),
        best=token(seen.tokens, best),
        some=f"{readable:,} of the {count(size, 'token')}" if shut else everything,
        all=everything,
        shut=shut,
        s="s" * (shut == 1),
        are="is" if shut == 1 else "are",
        score=signed(float(values[best])),
        weight=percent(float(values[best])),
        total=float(values[allowed].sum()),
    )
    return verdict(sentence, id=f"{seen.prefix}row-verdict")


def hints(seen: Audit) -> Markup:
    if seen.attention is None or seen.stage == "rule":
        return NOTHING
    found, size = NOTHING, len(seen.tokens)
    if seen.head is None and seen.stage != "weights":
        found += hint(
            "These are mean scores. Each head takes its own [[softmax]] before averaging."
        )
    if not seen.listing.causal and not seen.attention.allowed(seen.layer, [0]).all():
        found += hint(
            "**This layer is local.** To save work, it blocks distant tokens on both sides."
        )
    if (
        seen.stage == "weights"
        and size > 3
        and seen.cells([size - 2, size - 1])[0][:, 0].min() > 0.5
    ):
        found += first_token_hint()
    return found


def controls_bar() -> tuple[str, str, Markup]:
    modes = {"gpt": "GPT: causal", "bert": "BERT: bidirectional", "both": "Side by side"}
    mode, mode_buttons = controls.choose("mode", "Model", modes)
    stage, stage_buttons = controls.choose("stage", "Stage", STAGES)
    return (
        mode,
        stage,
        controls.toolbar(
            mode_buttons, stage_buttons, h("span.aside", "Click a row, or use the arrow keys")
        ),
    )
