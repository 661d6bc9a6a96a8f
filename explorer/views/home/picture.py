"""The home page's picture: the whole model, from the tokens round to the next one."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from core.inside import Lens
from core.sampling import Draw
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.markup import h, picture
from explorer.ui.words import as_word, say
from explorer.views.flow import ends, lanes
from explorer.views.flow.focus import Focus
from explorer.views.home.settings import AT, HEAD, INSIDE, LAYER

Links = Mapping[str, tuple[str, Action]]  # for each stage, its page and how to set that up
_TITLES = {
    "tokens": "Tokens",
    "attention": "Attention",
    "feed": "Feed-forward",
    "next": "Next token",
}


def whole_model(focus: Focus, lens: Lens, draw: Draw | None, links: Links, stepped: bool) -> Markup:
    """`draw` is the token to come, unless the text has ended. If `stepped`, one has just come."""
    tokens = focus.traced.tokens
    start = lanes.words(focus, AT), lanes.vectors(focus, "input")
    page, action = links["own"]
    own = h("header", h("p", controls.link(page, "Every lane guesses", action)))
    likeliest = f"the likeliest of {focus.model.anatomy.vocabulary:,}"
    newest = h("span.traveller", h("bdi", as_word(tokens.labels[-1])), aria_hidden="true")
    flow = lanes.flow(
        focus,
        "whole stepped" if stepped else "whole",
        _stage("tokens", links, say("become [[vectors]]"), start),
        layer(focus, lens, links),
        h("section.own", own, h("div.course", lanes.own_guesses(focus))),
        _stage("next", links, likeliest, outcomes(focus, draw)),
        loop(focus, draw),
        newest if stepped else None,
        data_key=len(tokens),  # a new token starts the animation
    )
    return picture(flow, id="whole-model")


def simple_model(focus: Focus, middle: Markup, draw: Draw | None, links: Links) -> Markup:
    """Only what goes in and what comes out, with a `lid` or `one_head` in the `middle`."""
    start = lanes.words(focus, AT), lanes.stretch(focus, "bare", lambda _: None)
    likeliest = f"the likeliest of {focus.model.anatomy.vocabulary:,}"
    flow = lanes.flow(
        focus,
        "whole simple",
        _stage("tokens", links, "the text so far", start),
        middle,
        _stage("next", links, likeliest, outcomes(focus, draw)),
        loop(focus, draw),
    )
    return picture(flow)


def lid(focus: Focus) -> Markup:
    return h(
        "div.layer.lid",
        h("h2", focus.model.title),
        h("p", "reads the tokens, and guesses the next one"),
        controls.button("Look inside", INSIDE.to("attention")),
    )


def one_head(focus: Focus, links: Links) -> Markup:
    heads = focus.model.anatomy.layers * focus.model.anatomy.heads
    about = h("span", say("what one of the {heads:,} [[heads]] reads", heads=heads))
    attention = _stage("attention", links, about, lanes.ribbons(focus))
    note = "A thicker ribbon is more attention. Grey is spare."
    footer = h("footer", controls.button("Show all", INSIDE.reset(), "small"), note)
    return h("div.layer", h("div.parts", attention), footer)


def _stage(name: str, links: Links, about: Any, body: Any, beside: Markup | None = None) -> Markup:
    page, action = links[name]
    number = list(_TITLES).index(name) + 1
    link = controls.link(page, [h("i", number), _TITLES[name]], action)
    header = h("header", h("div", h("h2", link), beside), h("p", about))
    return h(f"section.{name}", header, h("div.course", body))


def layer(focus: Focus, lens: Lens, links: Links) -> Markup:
    anatomy = focus.model.anatomy
    # Choosing one of the two holds the other still, which the page's rule may have picked.
    heads = ends.scrubber(HEAD, anatomy.heads, focus.head, also=LAYER.to(focus.layer))
    layers = ends.scrubber(LAYER, anatomy.layers, focus.layer, also=HEAD.to(focus.head))
    attention = _stage(
        "attention",
        links,
        [
            h("span", "reads earlier tokens, and adds (+) what it finds"),
            h("span.masks", say("× the [[mask]] hides later ones")),
        ],
        (lanes.ribbons(focus), lanes.triangle(focus)),
        beside=h("div.heads", say("[[Head]]"), heads),
    )
    alone = "a few experts for each token" if anatomy.experts else "each token by itself"
    feed = _stage("feed", links, alone, lanes.feed_forward(focus))
    footer = h(
        "footer", say("[[Layer]]"), layers, h("span", "Guess so far"), ends.forming(focus, lens)
    )
    return h("div.layer", h("div.parts", attention, feed), footer, id="layer")


def _listed(focus: Focus, draw: Draw | None) -> list[ends.Guess]:
    """The followed token's guesses. Only those of the last token are drawn from."""
    if draw is None or focus.at != focus.traced.positions[-1]:
        return [ends.Guess(label, prob) for _, label, prob in focus.guesses(focus.at, ends.GUESSES)]
    prediction = focus.traced.prediction(focus.at)
    listed = {id: prob for id, _, prob in focus.guesses(focus.at, ends.GUESSES)}
    if draw.token_id not in listed:  # an unlikely draw takes the last row
        listed.popitem()
        listed[draw.token_id] = float(prediction.probs[draw.token_id])
    return [
        ends.Guess(
            focus.guess_label(focus.at, id),
            prob,
            None if draw.roll is None else float(draw.probs[id]),
            chosen=id == draw.token_id,
        )
        for id, prob in listed.items()
    ]


def outcomes(focus: Focus, draw: Draw | None) -> Markup:
    return ends.guesses(focus, _listed(focus, draw))


def loop(focus: Focus, draw: Draw | None) -> Markup:
    """The way from the chosen token round to the lane that it will become."""
    listed = _listed(focus, draw)
    chosen = next((rank for rank, guess in enumerate(listed) if guess.chosen), None)
    if chosen is None:
        return h("div", id="loop")
    return h(
        "div.loop",
        h("span.back"),
        h("span.caption", h("i", 5), "Add it to the text, and go again"),
        h("span.ghost", h("bdi", as_word(listed[chosen].label))),
        style=f"--chosen-at:{(chosen + 0.5) / len(listed):.3f}",
        id="loop",
    )
