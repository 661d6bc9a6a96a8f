"""What do heads do? Their jobs, the heads that link two words, and switching heads off."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from core.head_jobs import JOBS, PATTERN_TOKENS, Copying, HeadId, clear_jobs
from core.network.heads import Array
from core.predictions import Predictions
from core.text.tokens import Tokens
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import Pick, chart
from explorer.figures.heads import head_map
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.markup import columns, h, heading, join, picture, strip, token
from explorer.ui.words import caption, chance, count, named, say, verdict
from explorer.views.mask import settings as s

# Each job's letter on the map, its name, and where such a head looks.
_JOBS = {
    "previous": ("P", "Previous token", "the token just before"),
    "duplicate": ("D", "Duplicate token", "an earlier copy of the same token"),
    "induction": ("I", "Induction", "the token that came next last time"),
    "first": ("F", "Parked", "the first token, as it has nothing to look for"),
}
_RANKED = 7


def _grid_of(heads: pd.DataFrame, values: "pd.Series[float]") -> Array:
    return np.asarray(values).reshape(heads["layer"].max() + 1, -1)


def _map(values: Array, marks: Mapping[HeadId, str], legend: str, chosen: HeadId) -> Markup:
    layers, heads = values.shape
    figure = head_map("Every head", values, marks, legend)
    return chart(
        figure, row=Pick(s.LAYER, layers, chosen[0]), column=Pick(s.HEAD, heads, chosen[1])
    )


def _see_grid(chosen: HeadId, also: Action | None = None) -> Markup:
    view = s.PANEL.reset() | s.MODE.reset() | s.STAGE.to("weights") | (also or Action())
    action = view | s.LAYER.to(chosen[0]) | s.HEAD.to(chosen[1])
    return h("p", controls.button("See this head on your text", action))


def _name(head: HeadId) -> str:
    return f"layer {head[0]}, head {head[1]}"


def jobs(heads: pd.DataFrame, chosen: HeadId) -> Markup:
    clear = clear_jobs(heads)
    # Most heads park some weight on the first token. Drawn in full, that would hide the rest.
    busiest = _grid_of(heads, heads[list(JOBS[:-1])].max(axis=1))
    marks = {head: _JOBS[job][0] for head, job in clear.items()}
    key = (
        h(
            "li",
            h("i", letter),
            h("span", h("b", f"{name} ({list(clear.values()).count(job)})"), f" looks at {where}."),
        )
        for job, (letter, name, where) in _JOBS.items()
    )
    intro = caption(
        "We gave the model {tokens} random tokens, twice over, and measured where each [[head]] "
        "looked the second time. Click one.",
        tokens=PATTERN_TOKENS,
    )
    side = [intro, h("ul.key", key), _see_grid(chosen)]
    drawn = _map(busiest, marks, "attention on P, D or I", chosen)
    own = heads.set_index(["layer", "head"]).loc[[chosen]].iloc[0]
    job = clear.get(chosen) or str(own.idxmax())
    template = "**{name}** gives {share} of its attention to {where}."
    if chosen not in clear:
        template = (
            "**{name}** has no clear job in this test. Its largest share, {share}, goes to {where}."
        )
    finding = say(
        template + " Of {all}, {clear} do one of the first three jobs.",
        name=_name(chosen).capitalize(),
        share=chance(float(own[job])),
        where=_JOBS[job][2].partition(",")[0],
        all=count(len(heads), "head"),
        clear=sum(job != "first" for job in clear.values()),
    )
    return join(picture(columns(drawn, side, style="aside"), style="head-jobs"), verdict(finding))


def two_words(tokens: Tokens, older: int, newer: int) -> Markup:
    """The text's tokens. A click replaces the one of the two that was chosen longer ago."""
    chips = (
        token(
            tokens,
            at,
            "selected" if at == newer else "past" if at == older else "",
            action=s.ONE_WORD.to(older if at == newer else newer) | s.OTHER_WORD.to(at),
        )
        for at in range(len(tokens))
    )
    return strip(chips, "Two words", "one-line")


def links(
    tokens: Tokens, pair: tuple[int, int], weights: Array, heads: pd.DataFrame, chosen: HeadId
) -> Markup:
    """`weights`, as (layer, head), are what the later of the `pair` gives the earlier."""
    read, reader = sorted(pair)
    clear = clear_jobs(heads)
    order = np.argsort(-weights, axis=None, kind="stable")[:_RANKED]
    ranked = [divmod(int(at), weights.shape[1]) for at in order]
    shares = [float(weights[head]) for head in ranked]
    texts = [
        chance(share, reader + 1) + (f" {_JOBS[clear[head]][1].lower()}" if head in clear else "")
        for head, share in zip(ranked, shares, strict=True)
    ]
    labels = [f"{rank}. L{layer} H{head}" for rank, (layer, head) in enumerate(ranked, 1)]
    bars = probability_bars(
        "The strongest heads", labels, Bars("attention", shares, ["past-2"] * len(shares), texts)
    )
    marks = {head: str(rank) for rank, head in enumerate(ranked, 1)}
    side = [
        heading("The strongest heads", h("small", "by layer and head")),
        chart(bars),
        _see_grid(chosen, s.ROW.to(reader) | s.COLUMN.to(read)),
    ]
    finding = say(
        "{reader} reads {read} most in **{name}**, with {most} of its attention. The average "
        "head gives {mean}. Click two other words.",
        reader=named(tokens.labels[reader]),
        read=named(tokens.labels[read], "past"),
        name=_name(ranked[0]),
        most=chance(shares[0], reader + 1),
        mean=chance(float(weights.mean()), reader + 1),
    )
    drawn = _map(weights, marks, "attention", chosen)
    return join(picture(columns(drawn, side, style="aside"), style="head-jobs"), verdict(finding))


def switches(off: Sequence[HeadId], sets: Mapping[str, Sequence[HeadId]], chosen: HeadId) -> Markup:
    """Buttons that switch off one of the ready `sets`, or the `chosen` head."""
    ready = controls.segments(s.OFF, {heads: name for name, heads in sets.items()}, off)
    label = "Switch {} back on" if chosen in off else "Switch {} off"
    toggle = controls.button(
        label.format(_name(chosen)), s.OFF.to(tuple(sorted(set(off) ^ {chosen}))), key="x"
    )
    return ready + toggle


def switched_off(
    heads: pd.DataFrame,
    off: Sequence[HeadId],
    chosen: HeadId,
    tests: Mapping[str, Copying],
    now: Copying,
    on_text: Markup,
) -> Markup:
    """`tests` are by what was switched off, with the whole model first; `now` is that of `off`."""
    colours = ["gpt" if test is now else "neutral" for test in tests.values()]
    texts = [f"{test.right} of {test.tokens}" for test in tests.values()]
    shares = Bars(
        "random tokens copied right", [test.share for test in tests.values()], colours, texts
    )
    side = [
        heading("Can it still copy a pattern?"),
        chart(probability_bars("Copying a pattern", list(tests), shares, top=1)),
        heading("And on your text?"),
        on_text,
    ]
    drawn = _map(_grid_of(heads, heads["induction"]), dict.fromkeys(off, "×"), "induction", chosen)
    return picture(columns(drawn, side, style="aside"), style="head-jobs")


def copying_finding(off: Sequence[HeadId], tests: Mapping[str, Copying], now: Copying) -> Markup:
    whole = next(iter(tests.values()))
    if not off:
        template = (
            "Shown random tokens twice, the model copies {right} of {tokens}. Which heads do it?"
        )
    elif now.right <= whole.right / 2 and whole.right:
        template = "Without {these}, **its copying breaks down**"
    elif now.right >= whole.right - 1:
        template = "Without {these}, **it copies as well as before**"
    else:
        template = "Without {these}, **it copies less well**"
    if off:
        template += ": {right} of {tokens} right, against {whole}."
        template += " The [[loss]] goes from {before:.2f} to {after:.2f}."
    finding = say(
        template,
        these="this head" if len(off) == 1 else f"these {len(off)} heads",
        right=now.right,
        tokens=now.tokens,
        whole=whole.right,
        before=whole.loss,
        after=now.loss,
    )
    return verdict(finding)


def on_your_text(whole: Predictions, without: Predictions, label: Callable[[int], str]) -> Markup:
    """The guess after the last token, with all heads and with some switched off."""
    before, after = (
        say(
            "{token} ({share})",
            token=named(label(int(found.top_ids[-1, 0]))),
            share=chance(float(found.top_probs[-1, 0])),
        )
        for found in (whole, without)
    )
    if whole is without:
        return h("p", say("Its guess for the next token is {before}.", before=before))
    return h(
        "p",
        say(
            "Its guess for the next token was {before}, and is now {after}.",
            before=before,
            after=after,
        ),
    )
