"""The main picture: a model's grid under the arcs of its chosen row, and its heads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from core.attention import Attention
from explorer.figures.chart import Figure, Pick, chart
from explorer.figures.grids import grid
from explorer.figures.heads import overview
from explorer.runtime.memo import remembered
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.markup import columns, h, heading, join, picture
from explorer.ui.words import as_word, caption, say
from explorer.views.mask.audit import Audit, head_name
from explorer.views.mask.row import MOST_WORDS, arcs, whole_row
from explorer.views.mask.sentences import pair_sentence, row_sentence
from explorer.views.mask.settings import STAGE, WHOLE_ROW

_THUMBNAIL = 12  # cells a side
_ROWS_AHEAD = 16


def row_switch(listed: bool) -> Markup:
    label = "Back to the grid" if listed else "Read the whole row"
    return controls.button(label, WHOLE_ROW.to(not listed), "quiet row-switch")


def grids(halves: Sequence[Audit | Markup], listed: bool) -> Markup:
    """One model beside its heads, or two side by side. A message may stand in for one of two.

    If `listed`, the chosen row is written out in place of the grid.
    """
    if len(halves) == 1 and isinstance(audit := halves[0], Audit):
        heads = [heading(h("span", say("Pick a [[head]]")), _heads_remark(audit)), _heads(audit)]
        return picture(columns(_reading(audit, listed), heads, style="with-heads"), style="audit")

    def half(audit: Audit) -> Markup:
        heads = controls.menu("Pick a head", _heads_remark(audit), _heads(audit), style="of-heads")
        return _reading(audit, listed) + heads

    drawn = (half(found) if isinstance(found, Audit) else found for found in halves)
    return picture(columns(*drawn), style="audit two")


def frames(audits: Sequence[Audit]) -> Iterator[tuple[Action, Markup]]:
    for audit in audits:
        yield from _frames(audit, brief=len(audits) > 1)


def _frames(audit: Audit, brief: bool) -> Iterator[tuple[Action, Markup]]:
    """The nearby rows and, for a short text, the heads that are one arrow key away."""
    size, side = len(audit.tokens), audit.side
    first = max(0, min(audit.row - _ROWS_AHEAD // 2, size - _ROWS_AHEAD))
    for row in range(size)[first : first + _ROWS_AHEAD]:
        there = replace(audit, row=row)
        yield side.row.to(row), arcs(there) + row_sentence(there, brief)
    if audit.attention is None or audit.head is None or audit.stage == "rule" or size > _ROWS_AHEAD:
        return
    for down, right in (1, 0), (-1, 0), (0, 1), (0, -1):
        layer, head = audit.layer + down, audit.head + right
        if 0 <= layer < len(audit.attention) and 0 <= head < len(audit.attention.layers[0]):
            there = replace(audit, layer=layer, head=head)
            html = _reading(there, listed=False) + row_sentence(there, brief)
            yield side.layer.to(layer) | side.head.to(head), html


def _reading(audit: Audit, listed: bool) -> Markup:
    size, side = len(audit.tokens), audit.side
    if audit.stage != "rule":
        what = head_name(audit.layer, audit.head)
    else:
        what = "the causal rule" if audit.listing.causal else "the bidirectional rule"
    title = f"{audit.listing.title}: {what}"
    if listed:
        body = join(arcs(audit), whole_row(audit))
    else:
        column = audit.row if audit.column is None else audit.column
        drawn = chart(
            _figure(replace(audit, row=0, column=None), title),
            audit.stage if audit.column is None else f"{audit.stage}.cell-chosen",
            row=Pick(side.row, size, audit.row),
            column=Pick(side.column, size, column, framed=False),
            above=arcs(audit),
        )
        body = join(drawn, pair_sentence(audit))
    return h(
        f"div.reading.{side.name}",
        heading(title, style=side.name),
        body,
        id=f"{side.name}-reading",
        style=f"--later:polygon({_outline_of_later_tokens(size)})",
    )


def _outline_of_later_tokens(size: int) -> str:
    """The corners of the part of a grid on which a causal mask falls."""
    if size > MOST_WORDS:
        return "0 0,100% 100%,100% 0"
    edges = [f"{at / size:.1%}" for at in range(size + 1)]
    steps = (f"{edges[at]} {edges[at - 1]},{edges[at]} {edges[at]}" for at in range(1, size + 1))
    return f"{','.join(steps)},100% 0"


@remembered
def _figure(audit: Audit, title: str) -> Figure:
    values, allowed = audit.cells()
    labels = [as_word(label) for label in audit.tokens.labels]
    mark_future = audit.stage == "scores" and audit.listing.causal
    return grid(title, labels, audit.stage, values, allowed, mark_future, MOST_WORDS)


def _heads_remark(audit: Audit) -> Markup:
    sampled = len(audit.tokens) > _THUMBNAIL
    return h(
        "small", "with a sample of each head's rows" if sampled else "each head has its own grid"
    )


def _heads(audit: Audit) -> Markup:
    if audit.attention is None:
        return caption("The heads will appear here once the model has downloaded.")
    heads, side = len(audit.attention.layers[0]), audit.side
    return chart(
        _overview(audit.attention, audit.listing.title),
        "heads.unpicked" if audit.stage == "rule" else "heads",
        row=Pick(side.layer, len(audit.attention), audit.layer),
        column=Pick(side.head, heads + 1, heads if audit.head is None else audit.head, last="mean"),
        also=STAGE.to("weights") if audit.stage == "rule" else None,
    )


@remembered
def _overview(attention: Attention, title: str) -> Figure:
    return overview(f"Every head of {title}", attention.thumbnails(_THUMBNAIL))
