"""The parts of one layer, opened."""

from collections.abc import Callable

from markupsafe import Markup

from explorer.ui.markup import strip, token
from explorer.ui.words import chance, named, percent, say, signed
from explorer.views.flow.focus import Focus
from explorer.views.inside.opened import Opened, normalised, strips
from explorer.views.inside.settings import OTHER


def _whole(focus: Focus) -> Opened:
    said = say(
        "A [[layer]] adds to the [[vector]] of {token} twice. [[Attention]] adds what it finds in "
        "the text so far. The [[feed-forward]] network then works on the token alone. Click "
        "any part of the diagram.",
        token=named(focus.label),
    )
    names = {
        "goes in": "input",
        "+ from attention": "attention",
        "+ from feed-forward": "feed-forward",
        "= comes out": "output",
    }
    numbers = strips({label: focus.vector(name) for label, name in names.items()})
    formula = "output = input + attention + feed-forward"
    return Opened(
        f"Layer {focus.layer} of {focus.model.anatomy.layers}, counting from 0",
        said,
        numbers,
        formula,
        {"input, output": "BTD"},
    )


def _norm(focus: Focus) -> Opened:
    return normalised(
        focus, "A norm before attention", focus.vector("input"), focus.vector("norm 1")
    )


def _bias(focus: Focus) -> str:
    return " + b" if focus.model.anatomy.biased else ""


def _query_key_value(focus: Focus) -> Opened:
    anatomy = focus.model.anatomy
    purpose = (
        "Each [[head]] makes three short vectors for {token}. The [[query]] says what it is "
        "looking for, the [[key]] what it offers, and the [[value]] what it hands over."
    )
    if anatomy.qk_norm:
        purpose += " Query and key each pass a norm of their own."
    if anatomy.rotary:
        purpose += " Query and key are shown after their [[rotary]] turn."
    shapes = {"q, k, v": "BHTd"}
    if anatomy.kv_heads < anatomy.heads:
        purpose += " The {heads} heads share {shared} sets of keys and values."
        shapes = {"q": "BHTd", "k, v": "BGTd"}
    said = say(purpose, token=named(focus.label), heads=anatomy.heads, shared=anatomy.kv_heads)
    numbers = strips(focus.traced.query_key_value(focus.at, focus.layer, focus.head))
    return Opened(
        "Query, key and value", said, numbers, f"q, k, v = norm(x)·W{_bias(focus)}", shapes
    )


def scores(focus: Focus, other: int) -> Opened:
    """The followed token's scores, with the one for the `other` position taken apart."""
    tokens, heads = focus.traced.tokens, focus.traced.heads[focus.layer]
    row = heads.scores(focus.head, [focus.at])[0].tolist()
    chips = (
        token(
            tokens, at, "selected" if at == other else "", under=signed(score), action=OTHER.to(at)
        )
        for at, score in enumerate(row)
    )
    said = say(
        "The [[query]] of {token} is matched against every token's [[key]]. The more alike the "
        "two are, the higher the [[score]]. Click one to see its key.",
        token=named(focus.label),
    )
    pair = {
        "query": focus.traced.query_key_value(focus.at, focus.layer, focus.head)["query"],
        "key": focus.traced.query_key_value(other, focus.layer, focus.head)["key"],
    }
    formula, divisor = f"q·k = {signed(row[other])}", 1 / heads.scale
    if divisor != 1:  # some models scale the query beforehand
        product = signed(row[other] * divisor)
        formula = f"q·k / {divisor:.3g} = {product} / {divisor:.3g} = {signed(row[other])}"
    numbers = strip(chips, "This token's scores", "row"), strips(pair)
    return Opened("Which tokens match?", said, numbers, formula, {"scores": "BHTT"})


def _row(focus: Focus, texts: list[str], shades: list[float] | None = None) -> Markup:
    """The followed token's row of the grid, as one number under each token."""
    allowed, chips = focus.traced.heads[focus.layer].allowed([focus.at])[0], []
    for at, text in enumerate(texts):
        style = "shaded" if allowed[at] else "future"
        if at == focus.at:
            style += " selected"
        shade = shades[at] ** 0.5 if shades else 0
        chips.append(token(focus.traced.tokens, at, style, under=text, shade=shade))
    return strip(chips, "This token's row", "row")


def _weights(focus: Focus) -> Markup:
    heads = focus.traced.heads[focus.layer]
    weights, allowed = (
        heads.weights(focus.head, [focus.at])[0].tolist(),
        heads.allowed([focus.at])[0],
    )
    readable = int(allowed.sum())
    texts = [chance(w, readable) if allowed[at] else percent(w) for at, w in enumerate(weights)]
    return _row(focus, texts, weights)


def _mask(focus: Focus) -> Opened:
    masked = focus.traced.heads[focus.layer].masked(focus.head, [focus.at])[0].tolist()
    purpose = "A token must not read what comes after it. The [[mask]] sets those scores to −∞."
    if focus.at == len(masked) - 1:
        purpose += " Nothing comes after this token, so click an earlier one to see that."
    numbers = _row(focus, [signed(score) for score in masked])
    formula = "score = −∞ if the key comes later"
    return Opened("Hiding the future", say(purpose), numbers, formula, {"scores": "BHTT"})


def _softmax(focus: Focus) -> Opened:
    said = say(
        "[[Softmax]] turns the scores into shares of attention, called [[weights]], which add up "
        "to 100%. A score of −∞ gets exactly 0."
    )
    formula = "weights = softmax(scores)"
    return Opened("Sharing out the attention", said, _weights(focus), formula, {"weights": "BHTT"})


def _values(focus: Focus) -> Opened:
    said = say(
        "Each token hands over its [[value]], in proportion to its [[weight]]. That blend is what "
        "this head has found for {token}.",
        token=named(focus.label),
    )
    numbers = _weights(focus), strips({"the blend": focus.vector("mixed")[focus.head]})
    return Opened(
        "Collecting the values", said, numbers, "blend = Σ weight · value", {"blend": "BHTd"}
    )


def _residual(focus: Focus) -> Opened:
    before, found = focus.vector("input"), focus.vector("attention")
    said = say(
        "The findings of all {heads} heads are combined, and added to the vector that came in. "
        "Nothing is replaced: this is a [[residual]] connection.",
        heads=focus.model.anatomy.heads,
    )
    numbers = strips({"came in": before, "+ from attention": found, "= goes on": before + found})
    return Opened(
        "Adding what was found", said, numbers, f"x = x + heads·W{_bias(focus)}", {"x": "BTD"}
    )


def _second_norm(focus: Focus) -> Opened:
    title = "A norm before feed-forward"
    return normalised(focus, title, focus.vector("before norm 2"), focus.vector("norm 2"))


def _feed_forward(focus: Focus) -> Opened:
    anatomy = focus.model.anatomy
    purpose = (
        "This network sees one token at a time. It spreads the vector over {units:,} units, each "
        "of which responds to some pattern, and then narrows it to {width:,} numbers again."
    )
    source = "x"
    if focus.traced.side_by_side:
        source = "input"
        purpose += " In this model it reads the layer's input, side by side with attention."
    said = say(purpose, units=anatomy.inner_width, width=anatomy.width)
    numbers = (
        strips({"the units": focus.vector("hidden")}),
        strips({"its result": focus.vector("feed-forward")}),
    )
    return Opened(
        "Feed-forward",
        said,
        numbers,
        f"result = FF(norm({source}))",
        {"units": "BTF", "result": "BTD"},
    )


def _output(focus: Focus) -> Opened:
    last = focus.layer == focus.model.anatomy.layers - 1
    said = say(
        "The result is added too, by a second [[residual]] connection. The sum goes on to {next}.",
        next="the final norm" if last else f"layer {focus.layer + 1}",
    )
    parts = {
        "after attention": focus.vector("input") + focus.vector("attention"),
        "+ from feed-forward": focus.vector("feed-forward"),
        "= comes out": focus.vector("output"),
    }
    return Opened("Adding the result", said, strips(parts), "x = x + result", {"x": "BTD"})


PARTS: dict[str, Callable[[Focus], Opened]] = {
    "whole": _whole,
    "norm": _norm,
    "qkv": _query_key_value,
    "mask": _mask,
    "softmax": _softmax,
    "values": _values,
    "residual": _residual,
    "second_norm": _second_norm,
    "feed": _feed_forward,
    "output": _output,
}
