"""The blank experiment: BERT guesses a word from both sides, and GPT from the left alone."""

import re

from markupsafe import Markup

from core.blanks import Filled, fill_blank, words
from core.errors import InputError
from core.network.model import Model
from core.parallel_checks import ROUNDING
from explorer.figures.chart import chart
from explorer.figures.bars import Bars, probability_bars
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.hints import token_hints
from explorer.ui.markup import chip, columns, heading, join, strip, token
from explorer.ui.words import caption, chance, ordinal, percent, say, verdict

EXAMPLES = {
    "The bank": "She went to the bank to deposit her money.",
    "Paris": "The capital of France is Paris.",
    "A long word": "He was completely flabbergasted by the news.",
}
_OTHER_RIGHT = {EXAMPLES["The bank"]: " to borrow some books."}
_SHOWN = 5


def experiment(bert: Model, gpt: Model) -> None:
    text, box = controls.sentence(EXAMPLES)
    ui.show(box)
    tokenized = [model.vocabulary.tokenize(text) for model in (bert, gpt)]
    spans = words(text)
    at = state.number(
        "blank", 5 if text == EXAMPLES["Paris"] else len(spans) // 2, 0, len(spans) - 1
    )
    start, end = spans[at]
    right, right_box = controls.word(
        "right",
        "Change what follows it to",
        _OTHER_RIGHT.get(text, "") * (at == 4),
        hint=text[end : end + 80],
    )
    buttons = (
        chip(text[a:b], "selected" * (i == at), sets={"blank": i}) for i, (a, b) in enumerate(spans)
    )
    ui.show(
        caption("Click a word to blank it."),
        columns(
            strip(buttons, "The word to blank", "three-lines"), right_box, style="strip-and-box"
        ),
    )
    edited = right and text[:end] + " " * bool(re.match(r"\w", right)) + right
    halves = (_guesses(model, text, edited, start, end) for model in (bert, gpt))
    ui.show(columns(*halves), token_hints(*tokenized))


def _guesses(model: Model, text: str, edited: str, start: int, end: int) -> Markup:
    family = "gpt" if model.causal else "bert"
    title = heading(
        f"{model.title} reads {'the left' if model.causal else 'both sides'}", style=family
    )
    try:
        found = [
            jobs.compute(fill_blank, model, version, start, end)
            for version in (text, edited)
            if version
        ]
    except InputError as error:
        return title + verdict(str(error))
    first = found[0]
    keep = _SHOWN if len(found) == 1 else 3
    top = list(
        dict.fromkeys(t for filled in found for t in filled.guesses.top_ids[0, :keep].tolist())
    )
    panels = (
        Bars(name, filled.first[top].tolist(), [family] * len(top))
        for name, filled in zip(("as written", "right side changed"), found, strict=False)
    )
    bars = probability_bars(
        f"{model.title}'s guesses for the blank", [model.vocabulary.label(t) for t in top], *panels
    )
    chips = (token(first.tokens, at, _style(model, first, at)) for at in range(len(first.tokens)))
    return join(
        title,
        strip(chips, f"{model.title}'s tokens", "three-lines"),
        chart(bars, "short"),
        verdict(_word(model, first), _change(model, found)),
    )


def _style(model: Model, filled: Filled, at: int) -> str:
    if at in filled.pieces:
        return "blanked"
    return "future" if model.causal and at > filled.pieces[0] else "past"


def _word(model: Model, filled: Filled) -> Markup:
    if len(filled.pieces) == 1:
        template = "The real word ranks {rank}, at {share}."
    elif model.causal:
        template = (
            "The word is {pieces} tokens. The bars are for the first; the whole word gets {share}."
        )
    else:
        template = (
            "The word is {pieces} tokens, and as many blanks give that away. The bars are for the "
            "first; the whole word gets {share}."
        )
    share = chance(filled.probability)
    return say(
        template, rank=ordinal(int(filled.guesses.ranks[0])), share=share, pieces=len(filled.pieces)
    )


def _change(model: Model, found: list[Filled]) -> Markup | None:
    if len(found) == 1:
        return None
    shift = found[1].shift_from(found[0])
    if shift == 0:
        return say("The new right side **changes nothing at all**.")
    if model.causal and shift < ROUNDING:
        return say("The new right side **changes nothing**, but for [[rounding]].")
    return say("The new right side **moves {shift}** of its probability.", shift=percent(shift))
