"""BERT beside GPT: their designs, row by row."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from core.network.model import Model
from explorer.runtime.memo import remembered
from explorer.ui.markup import h, table
from explorer.ui.words import caption


class Row(NamedTuple):
    name: str
    bert: str
    gpt: str
    why: str  # the two may differ in this

    @property
    def same(self) -> bool:
        return self.bert == self.gpt


def _positions(model: Model) -> str:
    if model.anatomy.learned_positions:
        return "learned table"
    return "rotary" if model.anatomy.rotary else "no table"


def _heads(model: Model) -> str:
    heads, kv_heads = model.anatomy.heads, model.anatomy.kv_heads
    return f"{heads}" if heads == kv_heads else f"{heads}, sharing {kv_heads} sets of keys"


def _feed_forward(model: Model) -> str:
    anatomy = model.anatomy
    width = f"{anatomy.inner_width:,}, gated" if anatomy.gated else f"{anatomy.inner_width:,}"
    return f"{width}, in each of {anatomy.experts} experts" if anatomy.experts else width


def _norm(model: Model) -> str:
    anatomy = model.anatomy
    parts = [f"{anatomy.norm} {'before' if anatomy.norm_first else 'after'} each step"]
    if not anatomy.norm_scale:
        parts.append("no learned scale")
    elif anatomy.norm == "LayerNorm" and not anatomy.norm_shift:
        parts.append("no learned shift")
    if anatomy.qk_norm:
        parts.append("on queries and keys too")
    return ", ".join(parts)


_A_SIZE = "This is a choice of size, which either model could make."
# Each row: how to read it from a model, and why two models may differ in it.
_ROWS: dict[str, tuple[Callable[[Model], object], str]] = {
    "Mask": (
        lambda m: "causal" if m.causal else "bidirectional",
        "A writer must not read what it has yet to write.",
    ),
    "Trained to guess": (
        lambda m: "the next token" if m.causal else "hidden tokens",
        "The task decides which mask is needed.",
    ),
    "Cross-attention": (
        lambda m: "yes" if m.anatomy.cross_attention else "none",
        "It lets a model read a second, separate text.",
    ),
    "Layers": (lambda m: m.anatomy.layers, _A_SIZE),
    "Heads": (_heads, _A_SIZE),
    "Width": (lambda m: f"{m.anatomy.width:,}", _A_SIZE),
    "Feed-forward width": (_feed_forward, "Either model could be given the other's design."),
    "Vocabulary": (
        lambda m: f"{m.anatomy.vocabulary:,} {m.vocabulary.scheme}",
        "Each list of tokens was built from its own text.",
    ),
    "Context": (
        lambda m: f"{m.vocabulary.full_context:,} tokens",
        "Each was built for texts up to this long.",
    ),
    "Positions": (_positions, "There are several ways to tell a model the order of its tokens."),
    "Normalisation": (_norm, "Either way keeps the numbers at a manageable size."),
    "Segment embeddings": (
        lambda m: m.anatomy.segments or "none",
        "They mark sentence A and sentence B of a pair.",
    ),
    "Output matrix": (
        lambda m: "tied" if m.anatomy.tied else "separate",
        "Tying saves parameters. It has nothing to do with the mask.",
    ),
    "Parameters": (
        lambda m: f"{m.anatomy.parameters:,}",
        "The parameter ledger shows where they are.",
    ),
}
_ONE_SEGMENT = "A single one is added to every token alike, so it marks nothing."


def rows(bert: Model, gpt: Model) -> list[Row]:
    """The rows in which the two differ come first."""
    found = []
    for name, (read, why) in _ROWS.items():
        if name == "Segment embeddings" and max(bert.anatomy.segments, gpt.anatomy.segments) == 1:
            why = _ONE_SEGMENT
        found.append(Row(name, str(read(bert)), str(read(gpt)), why))
    return sorted(found, key=lambda row: row.same)


@remembered
def designs(bert: Model, gpt: Model) -> Markup:
    found = rows(bert, gpt)
    body = (
        [row.name, row.bert, row.gpt, h("span.same", "same"), ""]
        if row.same
        else [row.name, row.bert, row.gpt, h("span.differs", "differs"), row.why]
        for row in found
    )
    head = ["Design", h("span.bert", bert.title), h("span.gpt", gpt.title), "Compared", "Why"]
    agreement = caption(
        "Only **the mask and the task** make one a reader and the other a writer. Their designs "
        "agree in {same} of these {rows} rows. Scroll for them all.",
        same=sum(row.same for row in found),
        rows=len(found),
    )
    return h("div.design-table", agreement, table("BERT and GPT compared", head, body, "designs"))
