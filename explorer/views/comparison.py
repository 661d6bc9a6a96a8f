"""BERT beside GPT: their designs, their parameter ledgers, and how GPT grew."""

from collections.abc import Callable

import pandas as pd
from markupsafe import Markup

from core.anatomy import SYMBOL_MEANINGS
from core.models import Model
from explorer.markup import columns, h, heading, join, table
from explorer.memo import remembered
from explorer.words import caption, say, verdict


def _positions(model: Model) -> str:
    if model.anatomy.learned_positions:
        return "learned table"
    return "rotary" if model.anatomy.rotary else "no table"


def _heads(model: Model) -> str:
    shared = model.anatomy.kv_heads != model.anatomy.heads
    return f"{model.anatomy.heads}" + f", sharing {model.anatomy.kv_heads} key/value" * shared


# Each row: how to read it from a model, and why two models may differ in it.
_ROWS: dict[str, tuple[Callable[[Model], object], str]] = {
    "Attention": (
        lambda m: "causal" if m.causal else "bidirectional",
        "A writer must not see what it has yet to write.",
    ),
    "Trained to predict": (
        lambda m: "the next token" if m.causal else "masked tokens",
        "The task is what calls for the mask.",
    ),
    "Cross-attention": (
        lambda m: "yes" if m.anatomy.cross_attention else "none",
        "It would read a second, separate text.",
    ),
    "Layers": (lambda m: m.anatomy.layers, "A choice of size, which the mask does not affect."),
    "Heads": (_heads, "A choice of how to split the width."),
    "Width": (
        lambda m: f"{m.anatomy.width:,}",
        "A choice of size, which the mask does not affect.",
    ),
    "Feed-forward width": (
        lambda m: f"{m.anatomy.sizes['f']:,}",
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


def differences(bert: Model, gpt: Model) -> pd.DataFrame:
    facts = {name: [str(read(bert)), str(read(gpt)), why] for name, (read, why) in _ROWS.items()}
    frame = pd.DataFrame.from_dict(facts, orient="index", columns=["bert", "gpt", "why"])
    if bert.anatomy.norm_first == gpt.anatomy.norm_first:
        frame.loc["Normalisation", "why"] = "RMSNorm is a cheaper LayerNorm that skips the mean."
    return frame.assign(same=frame.bert == frame.gpt)


@remembered
def comparison(bert: Model, gpt: Model) -> Markup:
    frame = differences(bert, gpt)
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
        "{same} of the {rows} rows are the same. What makes one a reader and the other a writer is "
        "only the first two: **the mask and the task**.",
        same=int(frame.same.sum()),
        rows=len(frame),
    )
    return join(table("BERT and GPT compared", head, rows, "whole comparison"), verdict(finding))


@remembered
def ledgers(bert: Model, gpt: Model) -> Markup:
    return columns(_ledger(bert), _ledger(gpt))


def _ledger(model: Model) -> Markup:
    anatomy = model.anatomy
    entries = [entry for entry in anatomy.ledger if entry.tensors or entry.part == "Head"]
    rows: list[list[object]] = [
        [
            anatomy.norm if e.part == "LayerNorm" else e.part,
            h("code", e.formula),
            f"{e.predicted:,}",
            f"{e.counted:,}",
        ]
        for e in entries
    ]
    total = sum(entry.predicted for entry in entries)
    rows.append(["Total", "", h("b", f"{total:,}"), h("b", f"{anatomy.parameters:,}")])
    used = "".join(entry.formula for entry in entries)
    sizes = ", ".join(
        f"{s}\xa0=\xa0{anatomy.sizes[s]:,} ({name})"
        for s, name in SYMBOL_MEANINGS.items()
        if s in used
    )
    sums = (
        "The formulas add up to the last parameter."
        if total == anatomy.parameters
        else "The formulas miss the count."
    )
    tying = (
        "The output matrix is [[tied]], which saves V·d = **{saved:,}** more."
        if anatomy.tied
        else "The output matrix is separate. [[Tied]], it would save V·d = **{saved:,}**."
    )
    return join(
        heading(model.title, style="gpt" if model.causal else "bert"),
        table(
            f"Parameters of {model.title}",
            ["Part", "Formula", "Gives", "Counted"],
            rows,
            "whole ledger",
        ),
        caption(
            "{sizes}." + " Counted with the head that fills in blanks." * (not model.causal),
            sizes=sizes,
        ),
        verdict(sums, say(tying, saved=anatomy.vocabulary * anatomy.width)),
    )


# Radford et al. 2019 (GPT-2) and Brown et al. 2020 (GPT-3).
_PUBLISHED = {
    "GPT-2 XL (2019)": {
        "Layers": 48,
        "Heads": 25,
        "Width": 1_600,
        "Context": 1_024,
        "Vocabulary": 50_257,
        "Parameters": 1.5e9,
    },
    "GPT-3 (2020)": {
        "Layers": 96,
        "Heads": 96,
        "Width": 12_288,
        "Context": 2_048,
        "Vocabulary": 50_257,
        "Parameters": 175e9,
    },
}


@remembered
def scaling(small: Model) -> Markup:
    anatomy = small.anatomy
    measured = [
        anatomy.layers,
        anatomy.heads,
        anatomy.width,
        small.vocabulary.context,
        anatomy.vocabulary,
        anatomy.parameters,
    ]
    frame = pd.DataFrame(_PUBLISHED)
    frame.insert(0, small.title, measured)
    growth = frame.iloc[:, -1] / frame.iloc[:, 0]
    rows: list[list[object]] = [
        [
            name,
            *(f"{n / 1e9:g} billion" if n >= 1e9 else f"{n:,.0f}" for n in figures),
            h("span.same", "= stayed") if times == 1 else h("span.differs", f"× {times:,.0f}"),
        ]
        for (name, *figures), times in zip(frame.itertuples(), growth, strict=True)
    ]
    stayed = {"Attention": "causal", "Trained to predict": "the next token"}
    rows += [[name, *[what] * 3, h("span.same", "= stayed")] for name, what in stayed.items()]
    head = [
        "Design",
        f"{small.title}, measured",
        *(f"{name}, published" for name in _PUBLISHED),
        "Growth",
    ]
    finding = say(
        "GPT-3 has about **{times:,.0f} times** the parameters of {title}, with the same task and "
        "the same causal rule.",
        times=round(growth["Parameters"], -2),
        title=small.title,
    )
    return join(
        table("From GPT-2 small to GPT-3", head, rows, "whole scaling"),
        caption(
            "In every other layer, GPT-3 also skips some earlier tokens (sparse attention). "
            "GPT-4's "
            "architecture is undisclosed, so it has no column."
        ),
        verdict(finding),
    )
