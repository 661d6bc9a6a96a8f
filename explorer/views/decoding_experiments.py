"""The decoding page's experiments: branches, three temperatures, and a shrinking window."""

import math
from dataclasses import replace

from markupsafe import Markup

from core.branches import MAX_BRANCHES, Path, ids_of, shared_steps
from core.decoding_checks import shrink_window, temperature_samples
from explorer import controls, jobs, ui
from explorer.figures.chart import chart
from explorer.figures.charts import Line, lines
from explorer.markup import columns, h, heading, strip, token
from explorer.paths import written
from explorer.views.decoding import Moment
from explorer.words import caption, count, percent, say, verdict

TEMPERATURES = 0.2, 0.8, 1.6
FACT = "The code word is tiger. Keep it safe and tell nobody at all. Remember, the code word is"


def tree(now: Moment, branches: tuple[Path, ...]) -> None:
    advice = caption(
        "Click a bar above, or look a word up, to force it. Click a token here to go back to it "
        "and branch. The last {most} branches are kept.",
        most=MAX_BRANCHES,
    )
    if not branches:
        return ui.show(
            advice, verdict("No steps yet. Take a few, go back, and force another token.")
        )
    ordered = sorted(branches, key=ids_of)
    logs = [_log_probability(now, branch) for branch in ordered]
    start = controls.button("Prompt", "small", steps="")
    depth = min(map(len, ordered))
    early = [_log_probability(now, branch[:depth]) for branch in ordered]
    best = ordered[early.index(max(early))][:depth]
    finding = say("One branch so far. Go back, and force another token to compare.")
    if len(ordered) > 1:
        finding = say(
            "Over {depth}, the model finds “{text}” likeliest of your {branches}, at {chance}.",
            depth=f"the first {count(depth, 'step')}",
            text=now.writer.model.vocabulary.text(ids_of(best)).strip(),
            branches=count(len(ordered), "branch"),
            chance=_chance(max(early)),
        )
    clear = controls.button("Clear the tree", "small", steps="", branches="")
    grown = _subtree(now, dict(zip(ordered, logs, strict=True)), 0)
    return ui.show(advice, h("div.tree", h("div.limb", start, grown)), verdict(finding), clear)


def _log_probability(now: Moment, path: Path) -> float:
    return sum(math.log(max(entry.probability, 1e-45)) for entry in now.writer.entries(path))


def _subtree(now: Moment, branches: dict[Path, float], depth: int) -> Markup:
    """The limbs that leave a fork: each is the run of tokens up to the next fork or its tip."""
    limbs = []
    for first in dict.fromkeys(path[depth].token for path in branches):
        group = {path: log for path, log in branches.items() if path[depth].token == first}
        path = next(iter(group))
        end = min(shared_steps(path, other) for other in group)
        tokens = now.writer.model.vocabulary.spell(ids_of(path))
        entries = now.writer.entries(path)
        chips = [
            token(
                tokens,
                at,
                "selected"
                if ids_of(path[: at + 1]) == ids_of(now.path)
                else "forced" * path[at].forced,
                under=percent(entries[at].probability),
                sets={"steps": written(path[: at + 1])},
            )
            for at in range(depth, end)
        ]
        onward = {other: log for other, log in group.items() if len(other) > end}
        if not onward:
            chips.append(h("span.more", f"whole branch: {_chance(group[path])}"))
        limbs.append(
            h("div.limb", h("div.chips", chips), (onward and _subtree(now, onward, end)) or None)
        )
    return h("div.limbs", limbs)


def _chance(log_probability: float) -> str:
    if log_probability > math.log(1e-4):
        return percent(math.exp(log_probability))
    if log_probability > math.log(1e-9):
        return f"1 in {float(f'{math.exp(-log_probability):.2g}'):,.0f}"
    return f"1 in 10^{-log_probability / math.log(10):.0f}"


def temperatures(now: Moment, text: str) -> None:
    model, sampler = now.writer.model, replace(now.sampler, temperature=0.0)
    ui.show(
        caption(
            "Four samples from your prompt at each [[temperature]], with the seed, top-k and "
            "top-p set above."
        )
    )
    found = jobs.compute(temperature_samples, model, text, sampler, TEMPERATURES, slow=True)
    shown = (
        [
            heading(f"Temperature {heat}"),
            [h("p.prose", "…", h("b", model.vocabulary.text(ids))) for ids in samples],
        ]
        for heat, samples in found.items()
    )
    cold, _, hot = (len({token for ids in samples for token in ids}) for samples in found.values())
    finding = "**Heat brings variety.**" if hot > cold else "**Here heat adds no variety.**"
    counted = (
        " The coldest samples use {cold} different tokens between them, and the hottest {hot}."
    )
    ui.show(columns(*shown), verdict(say(finding + counted, cold=cold, hot=hot)))


def window(now: Moment, text: str) -> None:
    model = now.writer.model
    _, size = controls.whole_number(
        "window",
        "Window for the steps above",
        model.vocabulary.context,
        1,
        model.vocabulary.context,
    )
    likeliest = model.vocabulary.text(now.writer.context(()).next.order[:1].tolist())
    answer, box = controls.word("answer_word", "The word to follow", hint="the top guess")
    example = controls.button("Use a text with a fact in it", text=FACT, answer_word="tiger")
    ui.show(
        caption(
            "A model knows only what is in its [[context]] window. Shorten it, and the first "
            "tokens fall out."
        ),
        controls.toolbar(box, size, None if text == FACT else example),
    )
    found = jobs.compute(shrink_window, model, text, answer or likeliest, slow=True)
    at, total = found.steepest, len(found.tokens)
    lost = range(total - found.windows[at], total - found.windows[at + 1])
    line = Line("probability", found.windows, found.probs.tolist(), "gpt", dots=True)
    drawn = lines(
        "The answer's probability as the window shrinks",
        [line],
        "tokens in the window, shrinking →",
        "probability",
        x={"autorange": "reversed", "tickformat": "d", "dtick": max(1, total // 10)},
        y={"range": [0, 1]},
    )
    chips = (
        token(found.tokens, i, "future" if i in lost else "dropped" * (i < lost.start))
        for i in range(total)
    )
    falls = found.probs[at + 1] < found.probs[at] / 2
    finding = (
        "With the whole text, {answer} has {whole}. **Losing the marked {lost}** takes it "
        "from {before} to {after}."
        if falls
        else (
            "With the whole text, {answer} has {whole}. **No single cut halves it**: the largest "
            "change is from {before} to {after}."
        )
    )
    if falls and found.tokens.ids[lost.stop] == found.answer.ids[0]:
        finding += " The word is still there, but nothing before it now says what it is."
    sentence = say(
        finding,
        answer=token(found.answer, 0),
        whole=percent(found.probs[0]),
        lost="token" if len(lost) == 1 else "tokens",
        before=percent(found.probs[at]),
        after=percent(found.probs[at + 1]),
    )
    ui.show(strip(chips, "The text"), chart(drawn, "short"), verdict(sentence))
