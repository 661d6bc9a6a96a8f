"""The parallel page's experiments: one pass against many, and shifting the targets."""

import numpy as np
from markupsafe import Markup

from core.parallel_checks import MAX_PREFIXES, MAX_SHIFTED, PrefixCheck, ShiftCheck
from core.text.tokens import Vocabulary
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import Figure, chart
from explorer.figures.experiments import prefix_gaps
from explorer.ui.markup import h, heading, join, pairs, picture, stat, stats, token
from explorer.ui.words import as_word, caption, chance, count, say, small, verdict
from explorer.views.parallel.picture import MOST_ROWS

_MOST_PAIRS = 24
_MEANINGS = "the token that it has just read", "the next token", "the token after the next"


def one_or_many(vocabulary: Vocabulary, found: PrefixCheck, whole: bool = True) -> Markup:
    size, done = len(found.tokens), int(np.isfinite(found.gaps).sum())
    running = "" if whole else ", so far"
    figures = stats(
        stat(f"{found.same_guesses} of {done}", f"top guesses the same{running}"),
        stat(f"{found.one_pass_seconds * 1e3:,.0f} ms", "for 1 pass"),
        stat(f"{found.many_passes_seconds * 1e3:,.0f} ms", f"for {count(done, 'pass')}{running}"),
        style="totals",
    )
    intro = caption(
        "We cut the text after each {which}, and run every cut text by itself, so that it has "
        "no future to read. Does one pass over the whole text guess the same?",
        which="token" if size < MAX_PREFIXES else f"of its first {MAX_PREFIXES} tokens",
    )
    figure = (
        _both_ways(vocabulary, found)
        if size <= MOST_ROWS
        else prefix_gaps(found, "One pass against one pass for each cut text")
    )
    drawn = picture(intro, h("div.passes", chart(figure), style=f"--count:{size}"), figures)
    return join(drawn, _agreement(found)) if whole else drawn


def _agreement(found: PrefixCheck) -> Markup:
    gap = float(found.gaps.max())
    if not found.only_rounding:
        finding = (
            "**They disagree**: a probability differs by up to {gap}. In the one pass, positions "
            "read later tokens, which the cut texts do not have."
        )
    elif gap:
        finding = (
            "**The guesses are the same**, so one pass does the work of {size}. No probability "
            "differs by more than {gap}, which is [[rounding]]."
        )
    else:
        finding = (
            "**The guesses are the same**, to the last digit. One pass does the work of {size}."
        )
    return verdict(say(finding, gap=small(gap), size=len(found.tokens)))


def _both_ways(vocabulary: Vocabulary, found: PrefixCheck) -> Figure:
    names = "Top guess in one pass", "With the text cut there"
    panels: list[Bars] = []
    for name, ids, probs in zip(names, found.top_ids, found.top_probs.tolist(), strict=True):
        words = [as_word(vocabulary.label(guess)) if guess >= 0 else "" for guess in ids.tolist()]
        texts = [f"{word}  {chance(prob)}" for word, prob in zip(words, probs, strict=True)]
        panels.append(Bars(name, probs, ["neutral" if panels else "gpt-soft"] * len(ids), texts))
    labels = [as_word(label) for label in found.tokens.labels]
    return probability_bars("One pass against one pass for each cut text", labels, *panels)


def shift(found: ShiftCheck) -> Markup:
    tokens, rows = found.tokens, []
    for by, loss in found.losses.items():
        shown = range(min(len(tokens) - by, _MOST_PAIRS))
        matches = by in found.matching
        lined_up = pairs(
            [token(tokens, at) for at in shown],
            [token(tokens, at + by, "chosen" if matches else "") for at in shown],
        )
        title = heading(f"Shift by {by}", h("small", f"Each position must guess {_MEANINGS[by]}."))
        result = stats(stat(f"{loss:.4f}", "loss, as in training ✓" if matches else "loss"))
        rows.append(h("div.shift", title, lined_up, result))
    finding = "The transformers library, which is used to train such models, reports a [[loss]] "
    if found.matching:
        finding += "of {loss:.4f}. That is **a shift by {which}**: the text is its own answer key."
    else:
        finding += "of {loss:.4f}. **No shift matches** that."
    intro = caption(
        "A target is the answer that a position is marked against. Here {which} marked against "
        "three sets of targets. Which set does training use?",
        which="one pass is" if len(tokens) < MAX_SHIFTED else f"the first {MAX_SHIFTED} tokens are",
    )
    which = " and ".join(map(str, found.matching))
    return join(picture(intro, rows), verdict(say(finding, loss=found.library_loss, which=which)))
