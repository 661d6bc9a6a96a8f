"""The home page's buttons, and the sentence that reads its picture aloud."""

from typing import NamedTuple

from markupsafe import Markup

from core.sampling import Draw
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.hints import byte_hint
from explorer.ui.markup import h, join
from explorer.ui.settings import LESSON
from explorer.ui.words import chance, count, hint, named, say, verdict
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
    return verdict(_reading(focus), *_guess(focus, draw, deleted), id="verdict")


def guess(focus: Focus, draw: Draw | None) -> Markup:
    """What the model did, with no word of how."""
    read = say("The model has read {tokens}.", tokens=count(focus.at + 1, "token"))
    return verdict(read, *_guess(focus, draw, None), id="verdict")


def _guess(focus: Focus, draw: Draw | None, deleted: Deleted | None) -> list[Markup | None]:
    top, label, prob = focus.guesses(focus.at, 1)[0]
    drawn = draw.token_id if draw and focus.at == focus.traced.positions[-1] else None
    values = {"top": named(label, "chosen" if drawn == top else ""), "share": chance(prob)}
    if deleted is None:
        said = say("Its top guess is {top}, at {share}.", **values)
    else:
        said = say(
            "Delete {other}, and the top guess, {top}, goes from {share} to {after}.",
            other=named(focus.traced.tokens.labels[deleted.position]),
            after=chance(deleted.probability),
            **values,
        )
    luck = None
    if drawn is not None and drawn != top:
        luck = say("Luck picks {drawn}.", drawn=named(focus.guess_label(focus.at, drawn), "chosen"))
    return [said, luck]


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
    note = ending(focus, ended) or hint(" ".join(notes))
    lesson = controls.link("", "New here? Take the 10-minute tour", LESSON("tour"), "onward")
    causes = controls.link("decoding", "Why this token?", why, "onward")
    line = h("div.footnote", note, controls.save_menu(), causes, lesson)
    return join(line, byte_hint(label for _, label, _ in focus.guesses(focus.at, ends.GUESSES)))


def ending(focus: Focus, ended: bool) -> Markup | None:
    """Why no token follows, if the text has `ended`. It also stops Play."""
    if not ended:
        return None
    if focus.traced.tokens.ids[-1] in focus.model.end_ids:
        return hint("**The end-of-text token came**, so the writing stops.") + h("x-stop")
    return hint("**The text is as long as it can get here**, so the writing stops.") + h("x-stop")
