"""The parallel page's experiments: one pass against many, and shifting the targets."""

from core.network.model import Model
from core.parallel_checks import MAX_PREFIXES, MAX_SHIFTED, prefix_check, shift_check
from explorer.figures.chart import chart
from explorer.figures.bars import position_bars
from explorer.runtime import jobs
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import columns, heading, pairs, stat, stats, token
from explorer.ui.words import caption, count, say, small, verdict

_PAIRS = 10
_MEANINGS = ["predict itself", "predict the next token", "predict the one after"]


def one_or_many(model: Model, text: str) -> None:
    masks = {"causal": "With the mask", "bidirectional": "With the mask lifted"}
    mask, buttons = controls.choose("mask", "Mask", masks)
    ui.show(
        caption(
            "Cut the text after each token, and run every prefix alone (up to {most}). Does "
            "one pass agree?",
            most=MAX_PREFIXES,
        ),
        controls.toolbar(buttons),
    )
    found = jobs.compute(
        prefix_check, model, text, None if mask == "causal" else "bidirectional", slow=True
    )
    size, gap = len(found.tokens), float(found.gaps.max())
    if not found.only_rounding:
        finding = (
            "**They disagree**, by up to {gap}: in one pass, positions read tokens that their "
            "prefix lacks."
        )
    elif gap:
        finding = (
            "**The same predictions.** The largest difference in any probability is {gap}, which "
            "is [[rounding]]."
        )
    else:
        finding = "**The same predictions**, to the last digit."
    bars = position_bars(
        "One pass against one pass for each prefix",
        found.tokens.labels,
        found.gaps,
        ["gpt"] * size,
        "largest difference",
        top=1,  # on a scale of its own, rounding would look like disagreement
    )
    figures = stats(
        stat(f"{found.one_pass_seconds * 1e3:,.0f} ms", "1 pass"),
        stat(f"{found.many_passes_seconds * 1e3:,.0f} ms", count(size, "pass")),
        stat(f"{found.same_guesses}/{size}", "same top guess"),
    )
    ui.show(columns(chart(bars, "short"), [figures, verdict(say(finding, gap=small(gap)))]))


def shift(model: Model, text: str) -> None:
    found = jobs.compute(shift_check, model, text)
    tokens = found.tokens
    rows = []
    for by, loss in found.losses.items():
        shown = range(min(len(tokens) - by, _PAIRS))
        matches = by in found.matching
        lined_up = pairs(
            [token(tokens, at) for at in shown],
            [token(tokens, at + by, "chosen" * matches) for at in shown],
        )
        result = stats(stat(f"{loss:.4f}" + " ✓" * matches, "loss"))
        rows.append(
            [
                heading(f"Shift by {by}: {_MEANINGS[by]}"),
                columns(lined_up, result, style="strip-and-box"),
            ]
        )
    finding = "transformers reports a [[loss]] of {loss:.4f}, "
    finding += (
        "which is that of **a shift by {which}**."
        if found.matching
        else "which **no shift matches**."
    )
    ui.show(
        caption(
            "Score the same [[logits]] against three sets of targets (up to {most} tokens). "
            "Which does training use?",
            most=MAX_SHIFTED,
        ),
        rows,
        verdict(
            say(finding, loss=found.library_loss, which=" and ".join(map(str, found.matching)))
        ),
    )
