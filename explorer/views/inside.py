"""The whole pass from left to right, with one token followed through it."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from core.heads import Array
from core.inside import SPAN, Trace, span_around, trace
from core.models import Model
from explorer import controls, jobs, state
from explorer.figures.strips import SHOWN, strip_image
from explorer.markup import NOTHING, chip, h, join, meter, pick_token, token
from explorer.memo import remembered
from explorer.words import percent, say, shape, verdict

STAGES = "block", "ids", "embed", "norm", "head", "probs"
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
        """The followed token's vector in the chosen block."""
        return self.traced.vector(name, self.at, self.layer)

    def sized(self, *symbols: str) -> Markup:
        """A shape in symbols and in numbers."""
        anatomy = self.model.anatomy
        sizes = {"B": 1, "T": len(self.traced.tokens), "D": anatomy.width, "V": anatomy.vocabulary}
        sizes |= {
            "H": anatomy.heads,
            "F": anatomy.sizes["f"],
            "d": anatomy.sizes["k"] // anatomy.kv_heads,
        }
        return h("small", shape(*symbols), h("span", shape(*(sizes[s] for s in symbols))))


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


@remembered
def flow(seen: Following) -> Markup:
    traced, anatomy = seen.traced, seen.model.anatomy

    def opener(stage: str, title: str, *symbols: str) -> Markup:
        pressed = str(seen.stage == stage).lower()
        return h(
            f"button.opener.to-{stage}",
            h("b", title),
            seen.sized(*symbols),
            data_set={"stage": stage},
            aria_pressed=pressed,
        )

    heads = [
        h("div.opener.fixed", h("b", "Text"), h("small", "click a token")),
        opener("ids", "Ids", "B", "T"),
        opener(
            "embed",
            "Token + position" if anatomy.learned_positions else "Token embedding",
            "B",
            "T",
            "D",
        ),
        opener("block", f"{anatomy.layers} blocks", "B", "T", "D"),
        opener("norm", "Final norm", "B", "T", "D"),
        opener("head", "Output head", "B", "T", "V"),
        opener("probs", "Probabilities", "B", "T", "V"),
    ]
    lanes = [
        _lane(replace(seen, at=at, head=0, stage=""), at == seen.at) for at in traced.positions
    ]
    row = seen.at - traced.positions.start
    guesses = (
        meter(
            chip(seen.model.vocabulary.label(guess)),
            prob,
            percent(prob),
            "gpt" if rank else "chosen",
        )
        for rank, (guess, prob) in enumerate(
            zip(
                traced.guesses.top_ids[row, :_GUESSES].tolist(),
                traced.guesses.top_probs[row].tolist(),
                strict=False,
            )
        )
    )
    picker = (
        pick_token(traced.tokens, "at", seen.at, "The token to follow")
        if len(traced.tokens) > SPAN
        else NOTHING
    )
    legend = h(
        "p.caption",
        f"Each strip holds the first {SHOWN} real numbers of a vector, on its own scale: ",
        h("span.negative", "negative"),
        " and ",
        h("span.positive", "positive"),
        ". Click a heading to open that stage.",
    )
    picture = h("div.flow", heads, h("div.lanes", lanes), h("div.guesses", guesses))
    return join(
        h("div.one-line", picker),
        h("div.scroll", picture, tabindex=0, role="group", aria_label="The whole pass"),
        legend,
    )


@remembered
def _lane(seen: Following, followed: bool) -> Markup:
    traced, at = seen.traced, seen.at
    parts = [strip_image(traced.vector("token", at), "token embedding")]
    if seen.model.anatomy.learned_positions:
        parts += [h("span", "+"), strip_image(traced.vector("position", at), "position embedding")]
    layers = range(seen.model.anatomy.layers)
    blocks = (
        h(
            f"button.{'selected' * (followed and layer == seen.layer)}",
            _block_output(traced, at, layer),
            data_set={"at": at, "layer": layer, "stage": "block"},
            tabindex=-1,
            title=f"Block {layer}",
        )
        for layer in layers
    )
    return h(
        f"div.lane.{'followed' * followed}",
        h("div", token(traced.tokens, at, "selected" * followed, sets={"at": at})),
        h("div", h("code", traced.tokens.ids[at])),
        h("div", parts),
        h("div.blocks", blocks),
        h("div", strip_image(traced.vector("final", at), "after the final norm")),
        h("div", strip_image(traced.vector("logits", at), "logits")),
    )


@remembered
def _block_output(traced: Trace, at: int, layer: int) -> Markup:
    return strip_image(traced.vector("output", at, layer), f"after block {layer}")


def summary(seen: Following) -> Markup:
    row, guesses = seen.at - seen.traced.positions.start, seen.traced.guesses
    return verdict(
        say(
            "{token} becomes {width:,} numbers, passes {layers} blocks, and ends as a guess for "
            "the token after it: {guess}, at {share}.",
            token=token(seen.traced.tokens, seen.at, "selected"),
            width=seen.model.anatomy.width,
            layers=seen.model.anatomy.layers,
            guess=chip(seen.model.vocabulary.label(int(guesses.top_ids[row, 0])), "chosen"),
            share=percent(float(guesses.top_probs[row, 0])),
        )
    )


def block_picker(seen: Following) -> Markup:
    anatomy = seen.model.anatomy
    return join(
        controls.select(name, label, {str(n): str(n) for n in range(total)}, str(at), "inline")
        for name, label, total, at in (
            ("layer", "Block", anatomy.layers, seen.layer),
            ("head", "Head", anatomy.heads, seen.head),
        )
    )
