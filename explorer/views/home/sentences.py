"""The home page's buttons, and the sentence that reads its picture aloud."""

from markupsafe import Markup

from core.sampling import Draw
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


def finding(focus: Focus, draw: Draw | None) -> Markup:
    return verdict(_reading(focus), _guessing(focus, draw), id="verdict")


def _reading(focus: Focus) -> Markup:
    row = focus.traced.weights(focus.layer, focus.head)[focus.at - focus.traced.positions.start]
    if focus.at == 0:
        return say("{token} comes first, so it can read only itself.", token=named(focus.label))
    most = 1 + int(row[1:].argmax())  # the first token is a case of its own
    if row[most] < 0.1 and row[0] > 0.5:
        most, template = (
            0,
            "In this head, {token} parks {share} of its attention on the first token.",
        )
    elif most == focus.at:
        template = "In this head, {token} gives {share} of its attention to itself."
    else:
        template = "In this head, {token} gives {share} of its attention to {other}."
    return say(
        template,
        token=named(focus.label),
        other=named(focus.traced.tokens.labels[most], "past"),
        share=chance(float(row[most])),
    )


def _guessing(focus: Focus, draw: Draw | None) -> Markup:
    top, label, prob = focus.guesses(focus.at)[0]
    if draw is None or focus.at != focus.traced.positions[-1]:
        return say(
            "Its lane ends in the guess {top}, at {share}.", top=named(label), share=chance(prob)
        )
    if draw.token_id == top:
        return say(
            "The top guess is {top}, at {share}.", top=named(label, "chosen"), share=chance(prob)
        )
    drawn = named(focus.guess_label(focus.at, draw.token_id), "chosen")
    return say("The top guess is {top}, but luck picks {drawn}.", top=named(label), drawn=drawn)


def footnote(focus: Focus, by_rule: bool, ended: bool) -> Markup:
    """`by_rule`: the head was picked by `Trace.telling_head`. If `ended`, no token follows."""
    notes = []
    if by_rule and len(focus.traced.tokens) > 3:
        notes.append("Of the heads in the last layers, this one looks hardest at a distant token.")
    notes.append("Grey is attention on the first token, where heads park what they do not need.")
    if ended and focus.traced.tokens.ids[-1] in focus.model.end_ids:
        notes = ["**The end-of-text token came**, so the writing stops."]
    elif ended:
        notes = ["**The text is as long as it can get here**, so the writing stops."]
    stop = h("x-stop") if ended else None
    lesson = controls.link("", "New here? Take the lesson", LESSON(), "onward")
    line = h("div.footnote", hint(" ".join(notes)), controls.save_menu(), lesson)
    return join(
        line, stop, byte_hint(label for _, label, _ in focus.guesses(focus.at, ends.GUESSES))
    )
