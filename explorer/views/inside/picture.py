"""The pass from left to right, with one stage opened in its place."""

from markupsafe import Markup

from core.inside import SPAN
from explorer.ui import controls
from explorer.ui.markup import h, join, pick_token, picture
from explorer.ui.words import chance, named, say, verdict
from explorer.views.flow import ends, lanes
from explorer.views.flow.focus import Focus
from explorer.views.inside import layer, stages
from explorer.views.inside import settings as s
from explorer.views.inside.block import block_diagram
from explorer.views.inside.opened import shown
from explorer.views.mask import settings as mask

_FEW_UNITS = 12


def zoomed(focus: Focus, stage: str, opened: Markup) -> Markup:
    """The lanes, with the `opened` stage set in just after its own stretch of them."""
    guesses = [ends.Guess(label, prob) for _, label, prob in focus.guesses(focus.at)]
    stretches = {
        "ids": lanes.stretch(focus, "ids", lambda at: h("span", focus.traced.tokens.ids[at])),
        "embed": lanes.vectors(focus, "input"),
        "layer": join(lanes.ribbons(focus), lanes.feed_forward(focus, _FEW_UNITS)),
        "norm": lanes.vectors(focus, "final"),
        "head": lanes.vectors(focus, "logits"),
        "probs": ends.guesses(focus, guesses[: ends.GUESSES]),
    }
    titles = {**s.STAGE.options, "layer": f"{focus.model.anatomy.layers} layers"}
    sections = [
        h(
            "section.text",
            h("header", h("p", "Click a token")),
            h("div.course", lanes.words(focus, s.AT)),
        )
    ]
    for name, stretch in stretches.items():
        pressed = "true" if name == stage else "false"
        opener = h("button.opener", titles[name], action=s.STAGE.to(name), aria_expanded=pressed)
        course = h("div.course", stretch, action=s.STAGE.to(name))
        sections.append(h(f"section.at-{name}", h("header", opener), course, data_key=name))
        if name == stage:
            sections.append(h("div.opened", opened, data_key=f"open {name}"))
    return join(token_picker(focus), picture(lanes.flow(focus, "zoomed", sections)))


def token_picker(focus: Focus, fewest: int = SPAN + 2) -> Markup | None:
    """A way to reach any token of a text that has at least `fewest`."""
    tokens = focus.traced.tokens
    return pick_token(tokens, s.AT, focus.at, "one-line") if len(tokens) >= fewest else None


def opened_stage(focus: Focus, stage: str, maths: bool) -> Markup:
    return join(shown(focus, stages.STAGES[stage](focus), maths), _footer(maths))


def opened_layer(focus: Focus, part: str, other: int, text: str, maths: bool) -> Markup:
    """One `part` of the chosen layer. Of the scores, that for the `other` position is explained."""
    anatomy = focus.model.anatomy
    opened = layer.scores(focus, other) if part == "scores" else layer.PARTS[part](focus)
    pickers = h(
        "div.pickers",
        say(s.LAYER.label),
        ends.scrubber(s.LAYER, anatomy.layers, focus.layer, also=s.HEAD.to(focus.head)),
        say(s.HEAD.label),
        ends.scrubber(s.HEAD, anatomy.heads, focus.head, also=s.LAYER.to(focus.layer)),
    )
    same_head = mask.LAYER.to(focus.layer) | mask.HEAD.to(focus.head) | mask.ROW.to(focus.at)
    grid = mask.TEXT.to(text) | mask.STAGE.to("weights") | same_head
    link = controls.link("mask", "This head's whole grid", grid, "onward")
    diagram = block_diagram(focus.layer, part, focus.traced.side_by_side)
    details = h("div", pickers, shown(focus, opened, maths), _footer(maths, link))
    return h("div.one-layer", diagram, details)


def _footer(maths: bool, link: Markup | None = None) -> Markup:
    checked = "true" if maths else "false"
    switch = h(
        "button.switch",
        s.MATHS.label,
        action=s.MATHS.to(not maths),
        role="switch",
        aria_checked=checked,
    )
    return h("footer", switch, link)


def finding(focus: Focus) -> Markup:
    _, label, prob = focus.guesses(focus.at)[0]
    sentence = say(
        "{token} becomes {width:,} numbers, goes through {layers} [[layers]], and ends as a guess "
        "for the token after it: {guess}, at {share}.",
        token=named(focus.label),
        width=focus.model.anatomy.width,
        layers=focus.model.anatomy.layers,
        guess=named(label, "chosen"),
        share=chance(prob),
    )
    return verdict(sentence)
