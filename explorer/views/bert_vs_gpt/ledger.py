"""Where each model's parameters are: a formula, beside the count from its tensors."""

from markupsafe import Markup

from core.network.anatomy import SYMBOL_MEANINGS
from core.network.model import Model
from explorer.runtime.memo import remembered
from explorer.ui.markup import columns, h, heading, join, table
from explorer.ui.words import caption, say, verdict


@remembered
def ledgers(bert: Model, gpt: Model) -> Markup:
    return columns(_ledger(bert), _ledger(gpt))


def _ledger(model: Model) -> Markup:
    anatomy = model.anatomy
    entries = [entry for entry in anatomy.ledger if entry.tensors or entry.part == "Output head"]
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
        "The output matrix is [[tied]], which saves V·D = **{saved:,}** more."
        if anatomy.tied
        else "The output matrix is separate. [[Tied]], it would save V·D = **{saved:,}**."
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
            "{sizes}." + " Counted with the output head that fills in blanks." * (not model.causal),
            sizes=sizes,
        ),
        verdict(sums, say(tying, saved=anatomy.vocabulary * anatomy.width)),
    )
