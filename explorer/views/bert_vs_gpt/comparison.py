"""BERT beside GPT: their designs, row by row."""

from collections.abc import Callable

import pandas as pd
from markupsafe import Markup

from core.network.model import Model
from explorer.runtime.memo import remembered
from explorer.ui.markup import h, join, table
from explorer.ui.words import say, verdict


def _positions(model: Model) -> str:
    if model.anatomy.learned_positions:
        return "learned table"
    return "rotary" if model.anatomy.rotary else "no table"


def _heads(model: Model) -> str:
    shared = model.anatomy.kv_heads != model.anatomy.heads
    return f"{model.anatomy.heads}" + f", sharing {model.anatomy.kv_heads} key/value" * shared


_A_SIZE = "A choice of size, which the mask does not affect."
# Each row: how to read it from a model, and why two models may differ in it.
_ROWS: dict[str, tuple[Callable[[Model], object], str]] = {
    "Attention": (
        lambda m: "causal" if m.causal else "bidirectional",
        "A writer must not see what it has yet to write.",
    ),
    "Trained to predict": (
        lambda m: "the next token" if m.causal else "masked tokens (blanks)",
        "The task is what calls for the mask.",
    ),
    "Cross-attention": (
        lambda m: "yes" if m.anatomy.cross_attention else "none",
        "It would read a second, separate text.",
    ),
    "Layers": (lambda m: m.anatomy.layers, _A_SIZE),
    "Heads": (_heads, _A_SIZE),
    "Width": (lambda m: f"{m.anatomy.width:,}", _A_SIZE),
    "Feed-forward width": (
        lambda m: f"{m.anatomy.inner_width:,}",
        "A choice of size; often 4 times the width.",
    ),
    "Vocabulary": (
        lambda m: f"{m.anatomy.vocabulary:,} {m.vocabulary.scheme}",
        "Each tokenizer was built from its own text.",
    ),
    "Context": (lambda m: f"{m.vocabulary.context:,}", "Each was built for texts up to this long."),
    "Positions": (_positions, "Either way tells the model the order of the tokens."),
    "Normalisation": (
        lambda m: f"{m.anatomy.norm} {'before' if m.anatomy.norm_first else 'after'}",
        "Before each sub-layer, it trains more stably than after.",
    ),
    "Segment embeddings": (
        lambda m: m.anatomy.segments or "none",
        "They mark sentence A and sentence B of a pair.",
    ),
    "Output matrix": (
        lambda m: "tied" if m.anatomy.tied else "separate",
        "Tying saves parameters; it is unrelated to the mask.",
    ),
    "Parameters": (lambda m: f"{m.anatomy.parameters:,}", "The parameter ledger shows where."),
}


def _differences(bert: Model, gpt: Model) -> pd.DataFrame:
    facts = {name: [str(read(bert)), str(read(gpt)), why] for name, (read, why) in _ROWS.items()}
    frame = pd.DataFrame.from_dict(facts, orient="index", columns=["bert", "gpt", "why"])
    if bert.anatomy.norm_first == gpt.anatomy.norm_first:
        frame.loc["Normalisation", "why"] = "RMSNorm is a cheaper LayerNorm that skips the mean."
    return frame.assign(same=frame.bert == frame.gpt)


@remembered
def comparison(bert: Model, gpt: Model) -> Markup:
    frame = _differences(bert, gpt)
    rows = (
        [
            name,
            left,
            right,
            h("span.same", "= same") if same else h("span.differs", "≠ differs"),
            "" if same else why,
        ]
        for name, left, right, why, same in frame.itertuples()
    )
    head = ["Design", h("span.bert", bert.title), h("span.gpt", gpt.title), "Verdict", "Why"]
    finding = say(
        "They agree in {same} of the {rows} rows. What makes one a reader and the other a writer "
        "is only the first two: **the mask and the task**.",
        same=int(frame.same.sum()),
        rows=len(frame),
    )
    return join(table("BERT and GPT compared", head, rows, "whole comparison"), verdict(finding))
