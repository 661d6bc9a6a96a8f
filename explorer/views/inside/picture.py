"""The whole pass from left to right, with one token followed through it."""

from dataclasses import dataclass

from markupsafe import Markup

from core.inside import SPAN, Trace, span_around, trace
from core.network.heads import Array, Heads
from core.network.model import Model
from explorer.figures.strips import SHOWN, ribbons, sprite, strip
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui.markup import NOTHING, chip, h, join, meter, pick_token, token
from explorer.ui.words import chance, say, shape, verdict

STAGES = "layer", "ids", "embed", "norm", "head", "probs"
_GUESSES = 5


@dataclass(frozen=True)
class Following:
    model: Model
    traced: Trace
    at: int
    layer: int
    head: int
    stage: str

    def vector(self, name: str) -> Array:
        """The followed token's vector in the chosen layer."""
        return self.traced.vector(name, self.at, self.layer)

    @property
    def heads(self) -> Heads:
        return self.traced.heads[self.layer]

    def guesses(self, count: int) -> list[tuple[int, str, float]]:
        """The likeliest tokens after the followed one: id, label and probability."""
        row, found = self.at - self.traced.positions.start, self.traced.guesses
        pairs = zip(found.top_ids[row].tolist(), found.top_probs[row].tolist(), strict=True)
        return [(id, self.model.vocabulary.label(id), prob) for id, prob in pairs][:count]

    def opener(self, sets: dict[str, str], title: str, symbols: str, is_open: bool) -> Markup:
        """A stage's button, with its tensor's shape in symbols and in numbers."""
        anatomy = self.model.anatomy
        sizes = {"B": 1, "T": len(self.traced.tokens), "D": anatomy.width, "V": anatomy.vocabulary}
        sizes |= {"H": anatomy.heads, "F": anatomy.inner_width, "d": self.heads.keys.shape[-1]}
        shapes = h("small", shape(*symbols), h("span", shape(*(sizes[s] for s in symbols))))
        pressed = str(is_open).lower()
        return h("button.opener", h("b", title), shapes, data_set=sets, aria_pressed=pressed)


def follow(model: Model, text: str) -> Following:
    length = len(model.vocabulary.tokenize(text))
    at = state.number("at", length - 1, 0, length - 1)
    return Following(
        model,
        jobs.compute(trace, model, text, span_around(at, length)),
        at,
        state.number("layer", 0, 0, model.anatomy.layers - 1),
        state.number("head", 0, 0, model.anatomy.heads - 1),
        state.choice("stage", STAGES),
    )


def flow(seen: Following) -> Markup:
    traced, anatomy = seen.traced, seen.model.anatomy

    stages = {
        "ids": ("Ids", "BT"),
        "embed": ("Token + position" if anatomy.learned_positions else "Token embedding", "BTD"),
        "layer": (f"{anatomy.layers} layers", "BTD"),
        "norm": ("Final norm", "BTD"),
        "head": ("Output head", "BTV"),
        "probs": ("Probabilities", "BTV"),
    }
    heads = [h("div.opener.fixed", h("b", "Text"), h("small", "click a token"))]
    heads += [seen.opener({"stage": s}, *stages[s], s == seen.stage) for s in stages]
    shown: list[Array] = []
    lanes = [_lane(seen, at, shown) for at in traced.positions]
    guesses = (
        meter(chip(label), prob, chance(prob), "gpt" if rank else "chosen")
        for rank, (_, label, prob) in enumerate(seen.guesses(_GUESSES))
    )
    picker = NOTHING
    if len(traced.tokens) > SPAN:
        picker = pick_token(traced.tokens, "at", seen.at, "The token to follow", "one-line")
    legend = h(
        "p.caption",
        f"A strip is a vector's first {SHOWN} numbers (logits: less their mean), ",
        h("span.negative", "negative"),
        " or ",
        h("span.positive", "positive"),
        ". ",
        h("span.attended", "Bands"),
        f" show what layer {seen.layer}, head {seen.head} reads of these tokens. Click a "
        "heading to open it.",
    )
    picture = h(
        "div.flow",
        heads,
        h("div.lanes", lanes, _attention(seen), style=sprite(shown)),
        h("div.guesses", guesses),
    )
    return join(
        picker,
        h("div.scroll", picture, tabindex=0, role="group", aria_label="The whole pass"),
        legend,
    )


def _lane(seen: Following, at: int, shown: list[Array]) -> Markup:
    """One token's way through the pass. The vectors that it draws are added to `shown`."""
    traced, followed = seen.traced, at == seen.at

    def drawn(name: str, layer: int = 0) -> Markup:
        values = traced.vector(name, at, layer)[:SHOWN]
        shown.append(values - values.mean() if name == "logits" else values)
        return strip(len(shown) - 1)

    embeddings = [drawn("token")]
    if seen.model.anatomy.learned_positions:
        embeddings += [h("span.plus", "+"), drawn("position")]
    layers = [
        h(
            f"button.{'selected' * (followed and layer == seen.layer)}",
            drawn("output", layer),
            data_set={"at": at, "layer": layer, "stage": "layer"},
            tabindex=-1,
            aria_label=f"Layer {layer}",
        )
        for layer in range(seen.model.anatomy.layers)
    ]
    layers.insert(seen.layer, h("span.gap"))
    return h(
        f"div.lane.{'followed' * followed}",
        h("div", token(traced.tokens, at, "selected" * followed, sets={"at": at})),
        h("div", h("code", traced.tokens.ids[at])),
        h("div", embeddings),
        h("div.layers", layers),
        h("div", drawn("final")),
        h("div", drawn("logits")),
    )


def _attention(seen: Following) -> Markup:
    """The chosen head at work, in the gap that the lanes leave before its layer."""
    weights = seen.heads.weights(seen.head, [seen.at])[0]
    lanes = seen.traced.positions
    slots = [h("span") for _ in range(seen.model.anatomy.layers)]
    slots.insert(
        seen.layer, h("span.gap", ribbons(weights[lanes.start : lanes.stop], seen.at - lanes.start))
    )
    return h("div.layers.attending", slots)


def summary(seen: Following) -> Markup:
    ((_, label, prob),) = seen.guesses(1)
    return verdict(
        say(
            "{token} becomes {width:,} numbers, passes {layers} layers, and ends as a guess for "
            "the token after it: {guess}, at {share}.",
            token=token(seen.traced.tokens, seen.at, "selected"),
            width=seen.model.anatomy.width,
            layers=seen.model.anatomy.layers,
            guess=chip(label, "chosen"),
            share=chance(prob),
        )
    )
