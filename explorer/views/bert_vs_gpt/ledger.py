"""Where each model's parameters are: a formula, beside the count from its tensors."""

from markupsafe import Markup

from core.network.anatomy import SYMBOL_MEANINGS, Anatomy, Entry
from core.network.model import Model
from explorer.runtime.memo import remembered
from explorer.ui.markup import columns, h, heading, join, picture, table
from explorer.ui.words import caption, percent, say, verdict


@remembered
def ledgers(bert: Model, gpt: Model, part: str = "") -> Markup:
    """The row of this `part` is marked or, in a ledger that has none, the largest."""
    entries = [*bert.anatomy.ledger, *gpt.anatomy.ledger]
    longest = max(entry.counted for entry in entries)
    parts = {entry.part for entry in entries if entry.tensors}
    missed = [m.title for m in (bert, gpt) if _predicted(m.anatomy) != m.anatomy.parameters]
    sums = "The formulas add up to the last [[parameter]], and none of them belongs to the mask."
    if missed:
        sums = "The formulas miss the count of {missed}."
    sizes = _marked_size(bert, part), _marked_size(gpt, part)
    halves = (_ledger(model, parts, longest, part) for model in (bert, gpt))
    adding_up = h("span.formulas", say(sums, missed=" and ".join(missed)))
    return join(picture(columns(*halves)), verdict(*sizes, adding_up))


def _predicted(anatomy: Anatomy) -> int:
    return sum(entry.predicted for entry in anatomy.ledger)


def _name(anatomy: Anatomy, part: str) -> str:
    return anatomy.norm if part == "LayerNorm" else part


def _marked(anatomy: Anatomy, part: str) -> Entry:
    return max(anatomy.ledger, key=lambda entry: (entry.part == part, entry.counted))


def _marked_size(model: Model, part: str) -> Markup:
    anatomy = model.anatomy
    entry = _marked(anatomy, part)
    return say(
        "{model} has **{counted:,}** parameters in its {part}."
        if entry.part == part
        else "The largest part of {model} is **{part}**, at {share}.",
        model=model.title,
        counted=entry.counted,
        part=_name(anatomy, entry.part).lower(),
        share=percent(entry.counted / anatomy.parameters),
    )


def _ledger(model: Model, parts: set[str], longest: int, part: str) -> Markup:
    """A row for each of these `parts`. `longest` is the count that fills a bar."""
    anatomy, family = model.anatomy, "gpt" if model.causal else "bert"
    entries = [entry for entry in anatomy.ledger if entry.part in parts]
    marked = _marked(anatomy, part).part
    rows: list[list[object]] = [
        [
            [
                h("b" if e.part == marked else "span", _name(anatomy, e.part)),
                h("span.bar", style=f"--share:{e.counted / longest:.3f}"),
            ],
            h("code", e.formula),
            f"{e.predicted:,}",
            f"{e.counted:,}",
        ]
        for e in entries
    ]
    rows.append(
        ["Total", "", h("b", f"{_predicted(anatomy):,}"), h("b", f"{anatomy.parameters:,}")]
    )
    used = "".join(entry.formula for entry in entries)
    meanings = SYMBOL_MEANINGS | ({"F": "one expert's width"} if anatomy.experts else {})
    sizes = ", ".join(
        f"{symbol}\xa0=\xa0{anatomy.sizes[symbol]:,} ({meaning})"
        for symbol, meaning in meanings.items()
        if symbol in used
    )
    if anatomy.tied:
        tying = "The output matrix is [[tied]] to the token embeddings, which saves **{saved:,}**."
    else:
        tying = "The output matrix is separate. If it were [[tied]], that would save **{saved:,}**."
    note = None if model.causal else h("small", "with the output head that fills in blanks")
    head = ["Part", "Formula", "Gives", "Counted"]
    return join(
        heading(model.title, note, style=family),
        table(f"Parameters of {model.title}", head, rows, f"ledger {family}"),
        h("div.formulas", caption("{sizes}.", sizes=sizes)),
        h(
            "div.tying.marked" if marked == "Output head" else "div.tying",
            caption(tying, saved=anatomy.vocabulary * anatomy.width),
        ),
    )
