"""The two tasks: BERT guesses a blank from both sides, and GPT from the left alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from core.blanks import Filled
from core.network.model import Model
from core.parallel_checks import ROUNDING
from core.text.spans import Span
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import chart
from explorer.figures.heatmaps import mask_grid
from explorer.ui import controls
from explorer.ui.hints import byte_hint, token_hints
from explorer.ui.markup import NOTHING, h, heading, join, strip
from explorer.ui.words import (
    as_word,
    as_words,
    caption,
    chance,
    named,
    ordinal,
    percent,
    say,
    verdict,
)
from explorer.views.bert_vs_gpt.settings import BLANK, TEXT

SHOWN = 5
MASK_TOKENS = 12  # of a longer text, those around the blank
_BLANK_LABEL = "____"


@dataclass(frozen=True)
class Blank:
    """A text, its words, and which of them is hidden."""

    text: str
    words: Sequence[Span]
    at: int
    choices: Sequence[int]  # the words that may be hidden instead

    @property
    def span(self) -> Span:
        return self.words[self.at]


@dataclass(frozen=True)
class Answer:
    """One model's guesses for a blank, and those after another ending was put behind it."""

    model: Model
    filled: Filled
    changed: Filled | None = None

    @property
    def top(self) -> str:
        return self.model.vocabulary.label(self.filled.top(1)[0])


def task(model: Model, blank: Blank) -> Markup:
    """What this model is asked, and the text as it may read it. A click on a word blanks it."""
    if model.causal:
        title = heading(
            model.title, h("small", "guesses the next token from the left"), style="gpt"
        )
    else:
        title = heading(model.title, h("small", "fills in a blank from both sides"), style="bert")
    parts: list[object] = []
    done = 0
    for at in blank.choices:
        start, end = blank.words[at]
        word = h(
            "span.selected" if at == blank.at else "span",
            blank.text[start:end],
            action=BLANK.to(at),
        )
        parts += [blank.text[done:start], word]
        done = end
    parts.append(blank.text[done:])
    cut = 2 * blank.choices.index(blank.at) + 2
    after = h("del" if model.causal else "span", parts[cut:])
    text = h("p", parts[:cut], after, dir="auto")
    return join(title, strip([text], f"The word that {model.title} must guess", "blanked-text"))


def mask_and_guesses(answer: Answer, top: float) -> Markup:
    filled = answer.filled
    size = min(len(filled.tokens), MASK_TOKENS)
    first = max(0, min(filled.guesser - size // 2, len(filled.tokens) - size))
    shown = slice(first, first + size)
    labels = [
        _BLANK_LABEL if at in filled.pieces else as_word(label)
        for at, label in enumerate(filled.tokens.labels)
    ]
    title = f"{answer.model.title}'s mask"
    grid = mask_grid(title, labels[shown], filled.allowed[shown, shown], filled.guesser - first)
    legend = say("Its [[mask]]: what each token may read")
    if size < len(filled.tokens):
        legend = say("Its [[mask]], near the blank")
    return h("div.mask-and-guesses", chart(grid, "small-mask", above=legend), _guesses(answer, top))


def guesses_and_rank(answer: Answer, top: float) -> Markup:
    return _guesses(answer, top) + _real_word(answer)


def longest_bar(answers: Sequence[Answer]) -> float:
    """Both models' bars share one scale."""
    versions = [filled for a in answers for filled in (a.filled, a.changed) if filled]
    return max((float(filled.first.max()) for filled in versions), default=1)


def _guesses(answer: Answer, top: float) -> Markup:
    """The top guesses and the real word, for the text as written and for any other ending."""
    model, filled = answer.model, answer.filled
    if answer.changed is None:
        versions = {"Its guesses": filled}
        ids = filled.top(SHOWN)
    else:
        versions = {"As written": filled, "With the other ending": answer.changed}
        ids = filled.top(3) + answer.changed.top(3) + filled.top(SHOWN)
    real = filled.tokens.ids[filled.pieces[0]] if filled.guesses else None
    ids = list(dict.fromkeys(ids))[: SHOWN + len(versions) - 1]
    if real is not None and real not in ids:
        ids.append(real)
    family = "gpt-soft" if model.causal else "bert"
    colours = ["chosen" if token == real else family for token in ids]
    panels = []
    for name, version in versions.items():
        probs = version.first[ids].tolist()
        texts = [chance(p) + (" ✓" if t == real else "") for t, p in zip(ids, probs, strict=True)]
        panels.append(Bars(name, probs, colours, texts))
    labels = as_words([model.vocabulary.label(token) for token in ids])
    figure = probability_bars(f"{model.title}'s guesses for the blank", labels, *panels, top=top)
    return chart(figure, "blank-guesses")


def _real_word(answer: Answer) -> Markup:
    """How the hidden word fared."""
    filled = answer.filled
    if filled.guesses is None or filled.probability is None:
        return caption("You typed this blank, so there is no real word to rank.")
    if filled.tokens.kinds[filled.pieces[0]] == "unknown":
        template = "The real word is not in the [[vocabulary]], so the model can never guess it."
    elif len(filled.pieces) == 1:
        template = "The real word ✓ ranks **{rank}**, at {share}."
    else:
        template = "The word is {pieces} [[tokens]], and the bars are for the first. "
        if not answer.model.causal:
            template += "The model gets {pieces} blanks, which is a clue. "
        template += "The whole word gets {share}."
    rank, share = ordinal(int(filled.guesses.ranks[0])), chance(filled.probability)
    return caption(template, rank=rank, share=share, pieces=len(filled.pieces))


def top_guesses(answers: Sequence[Answer], *more: str) -> Markup:
    return verdict(*map(_top_guess, answers), *more) if answers else NOTHING


def _top_guess(answer: Answer) -> Markup:
    pieces = len(answer.filled.pieces)
    if answer.model.causal:
        template = "{model} reads only the left, and guesses {top}."
    elif pieces == 1:
        template = "{model} reads both sides, and guesses {top}."
    else:
        template = "{model} reads both sides, and guesses {top} for the first of {pieces} blanks."
    return say(template, model=answer.model.title, top=named(answer.top), pieces=pieces)


def finding(answers: Sequence[Answer]) -> Markup:
    """What the other ending did to each model's guesses."""
    if all(answer.changed is None for answer in answers):
        return top_guesses(answers, "Type another ending, and see whose guesses change.")
    return verdict(*(_change(answer) for answer in answers))


def _change(answer: Answer) -> Markup | None:
    if answer.changed is None:
        return None
    shift = answer.changed.shift_from(answer.filled)
    if shift == 0:
        template = "For {model}, the other ending **changes nothing at all**."
    elif answer.model.causal and shift < ROUNDING:
        template = "For {model}, the other ending **changes nothing**, but for [[rounding]]."
    else:
        template = "For {model}, the other ending **moves {shift}** of the probability elsewhere."
    return say(template, model=answer.model.title, shift=percent(shift))


def hints(blank: Blank, answers: Sequence[Answer]) -> Markup:
    labels = [a.model.vocabulary.label(token) for a in answers for token in a.filled.top(SHOWN)]
    return join(
        (_full_stop(blank, answer) for answer in answers if not answer.model.causal),
        token_hints(*(answer.filled.tokens for answer in answers)),
        byte_hint(labels),
    )


def _full_stop(blank: Blank, answer: Answer) -> Markup | None:
    if blank.text[blank.span[1] :].strip() or as_word(answer.top) not in tuple(".!?;:|"):
        return None
    reason = say(
        "**Why {top}?** {model} sees that nothing follows the blank, and the texts that it "
        "learned from usually end with punctuation.",
        top=named(answer.top),
        model=answer.model.title,
    )
    ended = TEXT.to(blank.text.rstrip() + ".") | BLANK.to(blank.at)
    return h("p.hint", reason, " ", controls.button("Add the full stop", ended, "small primary"))
