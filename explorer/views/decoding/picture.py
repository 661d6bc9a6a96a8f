"""The decoding page's main picture: the buttons that write, the dice, and what they show."""

from collections.abc import Sequence

from markupsafe import Markup

from core.branches import Move
from core.decoding_checks import phrases
from core.text.tokens import Tokens
from explorer.runtime.writer import Writing
from explorer.session.action import Action
from explorer.ui.controls import button, player
from explorer.ui.hints import byte_hint
from explorer.ui.markup import NOTHING, chip, h
from explorer.ui.words import chance, count, hint, named, ordinal, say, verdict
from explorer.views.decoding.dice import SHOWN, dice
from explorer.views.decoding.settings import (
    BACK,
    FAST_STEPS,
    FORCE,
    GO_TO,
    LOOKED_UP,
    ROLL,
    STEP,
    WINDOW,
)


def stepping(writing: Writing) -> Markup:
    return h("div.transport", _back_and_next(writing))


def _back_and_next(writing: Writing) -> Markup:
    back = button("Back", BACK(), key="ArrowLeft", enabled=bool(writing.path))
    going = not writing.ended
    return back + button(
        "Next token", STEP(), "primary", key="ArrowRight", enabled=going, id="step"
    )


def transport(writing: Writing) -> Markup:
    going, begun = not writing.ended, bool(writing.path)
    return h(
        "div.transport",
        _back_and_next(writing),
        player("Play", STEP(), id="play", key="Space", ms=600, enabled=going),
        player("Fast", STEP(FAST_STEPS), id="fast", key="f", ms=50, enabled=going),
        button("Roll again" if writing.sampler.temperature else "Roll dice", ROLL(), enabled=going),
        button("Reset", GO_TO(()), "quiet", key="0", enabled=begun),
        id="transport",
    )


def choice(writing: Writing, settings: Sequence[str]) -> Markup:
    """The dice for the next token, with the sampler's `settings` in words."""
    if writing.ended:
        return h("div.ended", h("p", "There is no next token. Go back, or reset."), id="dice")
    return dice(writing.context.next, writing.draw, writing.label, settings, _force)


def _force(*tokens: int) -> Action:
    return FORCE(tuple(map(Move, tokens)))


def finding(writing: Writing) -> Markup:
    prediction, draw = writing.context.next, writing.draw
    top = int(prediction.order[0])
    if writing.ended and writing.path[-1].token in writing.model.end_ids:
        template = "The end-of-text token came, which stops the writing after {steps}."
    elif writing.ended:
        template = "That is {steps}, the most that this page keeps."
    elif draw.roll is None and draw.token_id == top:
        template = (
            "At [[temperature]] 0 the model always writes its top guess. Here that is {token}, "
            "although it gives it only {before}."
            if prediction.probs[top] < 0.5
            else "At [[temperature]] 0 the model always writes its top guess: {token}, at {before}."
        )
    elif draw.roll is None:
        template = "The model's top guess is {top}, but your settings put {token} first."
    elif len(draw.kept) == 1:
        template = "Your settings leave only {token}, so every roll lands on it."
    elif draw.token_id == top:
        template = (
            "The roll landed on {token}, the model's top guess, which had {after} of the line."
        )
    else:
        template = (
            "The roll landed on {token}, which had {after} of the line. The model's top guess "
            "was {top}."
        )
    sentence = say(
        template,
        steps=count(len(writing.path), "step"),
        token=named(writing.label(draw.token_id), "chosen"),
        top=named(writing.label(top)),
        before=chance(float(prediction.probs[draw.token_id])),
        after=chance(float(draw.probs[draw.token_id]), len(draw.kept)),
    )
    return verdict(sentence, id="verdict")


def looked_up(writing: Writing, spellings: Sequence[Tokens]) -> Markup:
    """How the model rates each spelling of a word, with a button that writes it."""
    prediction, found = writing.context.next, []
    for word in () if writing.ended else spellings:
        first = word.ids[0]
        rating = say(
            "{token}{part} is **{rank}**, at {share}.",
            token=chip(word.labels[0]),
            part=f", the first of {len(word)} tokens," if len(word) > 1 else "",
            rank=ordinal(prediction.rank(first)),
            share=chance(float(prediction.probs[first])),
        )
        found.append(
            h("span", rating, button("Force it", _force(*word.ids) | LOOKED_UP.reset(), "small"))
        )
    return h("p.lookup", found, id="lookup", role="status")


def window_note(context_size: int, window: int) -> Markup:
    """Says that the window is smaller than the context, in whichever tab, with the way back."""
    if window == context_size:
        return NOTHING
    note = say("The [[window]] is set to {size}.", size=count(window, "token"))
    return h("p.hint", note, " ", button("Use the whole context", WINDOW.reset(), "small"))


def hints(writing: Writing) -> Markup:
    ids, sampler, dropped = writing.context.ids, writing.sampler, writing.context.dropped
    found, top = [], [writing.draw.token_id, *writing.context.next.order[:SHOWN].tolist()]
    if dropped:
        found.append(
            hint(
                "**{lost} fell out of the [[window]]**, and the model no longer reads {them}.",
                lost=count(dropped, "token"),
                them="it" if dropped == 1 else "them",
            )
        )
    if sampler.temperature == 0 and sampler.cuts:
        found.append(hint("At temperature 0, cutting unlikely tokens changes nothing. Raise it."))
    elif sampler.temperature == 0 and len(writing.path) >= 3 and ids[-3:] in phrases(ids[:-1]):
        found.append(
            hint(
                "**It is repeating itself.** A phrase that has appeared becomes likelier to appear "
                "again, and there is no luck to break the loop. Raise the temperature."
            )
        )
    if not (found or writing.ended):
        shading = " In the text, a stronger tint marks a token that the model found less likely."
        found.append(
            hint("Click a row to write that token instead." + (shading if writing.path else ""))
        )
    return h("div", found, byte_hint(map(writing.label, top)), id="hints")
