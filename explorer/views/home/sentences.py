"""The home page's buttons, and the sentence that reads its picture aloud."""

from typing import NamedTuple

from markupsafe import Markup

from core.sampling import Draw
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.hints import byte_hint
from explorer.ui.markup import h, join
from explorer.ui.settings import LESSON
from explorer.ui.words import chance, hint, named, say, verdict
from explorer.views.flow import ends
from explorer.views.flow.focus import Focus
from explorer.views.home.settings import BACK, STEP


def transport(begun: bool) -> Markup:
    return h(
        "div.transport",
        controls.button("Back", BACK(), "quiet", key="ArrowLeft", enabled=begun),
        controls.button("Next token", STEP(), "primary", key="ArrowRight", id="step"),
        controls.player("Play", STEP(), id="play", key="Space", ms=1300, enabled=True),
    )


class Deleted(NamedTuple):
    """What deleting the token that the head reads does to the followed token's top guess."""

    position: int
    probability: float


def finding(focus: Focus, draw: Draw | None, deleted: Deleted | None) -> Markup:
    top, label, prob = focus.guesses(focus.at, 1)[0]
    drawn = draw.token_id if draw and focus.at == focus.traced.positions[-1] else None
    values = {"top": named(label, "chosen" if drawn == top else ""), "share": chance(prob)}
    if deleted is None:
        guess = say("Its top guess is {top}, at {share}.", **values)
    else:
        guess = say(
            "Delete {other}, and the top guess, {top}, goes from {share} to {after}.",
            other=named(focus.traced.tokens.labels[deleted.position]),
            after=chance(deleted.probability),
            **values,
        )
    luck = None
    if drawn is not None and drawn != top:
        luck = say("Luck picks {drawn}.", drawn=named(focus.guess_label(focus.at, drawn), "chosen"))
    return verdict(_reading(focus), guess, luck, id="verdict")


def _reading(focus: Focus) -> Markup:
    most, weight = focus.traced.most_read(focus.at, focus.layer, focus.head)
    if focus.at == 0:
        template = "{token} comes first, so it can read only itself."
    elif most == 0:
        template = "In this head, {token} gives {share} of its attention to the first token."
    elif most == focus.at:
        template = "In this head, {token} gives {share} of its attention to itself."
    else:
        template = "In this head, {token} gives {share} of its attention to {other}."
    other = named(focus.traced.tokens.labels[most], "past")
    return say(template, token=named(focus.label), other=other, share=chance(weight))


def footnote(focus: Focus, by_rule: bool, ended: bool, why: Action) -> Markup:
    """`by_rule`: the head was picked by `Trace.telling_head`. If `ended`, no token follows."""
    notes = []
    if by_rule and len(focus.traced.tokens) > 3:
        notes.append("Of the last layers' heads, this one looks hardest at a distant token.")
    notes.append("Grey is the first token, where heads park spare attention.")
    if ended and focus.traced.tokens.ids[-1] in focus.model.end_ids:
        notes = ["**The end-of-text token came**, so the writing stops."]
    elif ended:
        notes = ["**The text is as long as it can get here**, so the writing stops."]
    stop = h("x-stop") if ended else None
    lesson = controls.link("", "New here? Take the lesson", LESSON(), "onward")
    causes = controls.link("decoding", "Why this token?", why, "onward")
    line = h("div.footnote", hint(" ".join(notes)), controls.save_menu(), causes, lesson)
    return join(
        line, stop, byte_hint(label for _, label, _ in focus.guesses(focus.at, ends.GUESSES))
    )
