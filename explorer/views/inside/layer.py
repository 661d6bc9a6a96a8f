"""One layer, opened to its steps. Each step shows its values and its formula."""

from collections.abc import Callable

from markupsafe import Markup

from core.network.heads import Array, array
from explorer.session import state
from explorer.ui import controls
from explorer.ui.markup import h, join, strip, token
from explorer.ui.words import chance, percent, say, signed
from explorer.views.inside import Following
from explorer.views.inside_stages import explained, normalised, strips


def opened(seen: Following, text: str) -> Markup:
    current, anatomy = state.choice("part", _STEPS, "scores"), seen.model.anatomy
    pickers = (
        controls.select(
            name, name.title(), {str(n): str(n) for n in range(total)}, str(at), "inline"
        )
        for name, total, at in (
            ("layer", anatomy.layers, seen.layer),
            ("head", anatomy.heads, seen.head),
        )
    )
    steps = (
        seen.opener({"part": name}, title, symbols, name == current)
        for name, (title, symbols, _) in _STEPS.items()
    )
    same_head = {"stage": "weights", "layer": seen.layer, "head": seen.head, "row": seen.at}
    return join(
        h("div.steps", h("div", pickers), steps),
        _STEPS[current][2](seen),
        controls.link("mask", "This head in the mask auditor", "onward", text=text, **same_head),
    )


def _query(seen: Following) -> Array:
    return array(seen.heads.queries[seen.head, seen.at])


def _key(seen: Following, at: int) -> Array:
    return array(seen.heads.keys[seen.heads.shared_head(seen.head), at])


def _row(seen: Following, texts: list[str], shades: Array | None = None) -> Markup:
    """The followed token's row of the grid, as one number under each token."""
    allowed = seen.heads.allowed([seen.at])[0]
    chips = (
        token(
            seen.traced.tokens,
            at,
            ("shaded" if allowed[at] else "future") + " selected" * (at == seen.at),
            under=text,
            shade=0 if shades is None else float(shades[at]) ** 0.5,
        )
        for at, text in enumerate(texts)
    )
    return strip(chips, "This token's row", "one-line")


def _bias(seen: Following) -> str:
    return " + b" if seen.model.anatomy.biased else ""


def _weights(seen: Following) -> Markup:
    weights = seen.heads.weights(seen.head, [seen.at])[0]
    allowed = seen.heads.allowed([seen.at])[0]
    readable = int(allowed.sum())
    texts = [
        chance(w, readable) if allowed[at] else percent(w) for at, w in enumerate(weights.tolist())
    ]
    return _row(seen, texts, weights)


def _norm(seen: Following) -> Markup:
    return normalised(seen, seen.vector("input"), seen.vector("norm 1"))


def _query_key_value(seen: Following) -> Markup:
    anatomy = seen.model.anatomy
    words = "Three learned matrices give this [[head]] a [[query]], a [[key]] and a [[value]]."
    if anatomy.rotary:
        words += " Query and key are shown after their [[rotary]] turn."
    if anatomy.kv_heads < anatomy.heads:
        words += " The {heads} heads share {shared} key/value heads."
    value = seen.traced.values[seen.layer][seen.heads.shared_head(seen.head), seen.at]
    picture = strips({"query": _query(seen), "key": _key(seen, seen.at), "value": value})
    sentence = say(words, heads=anatomy.heads, shared=anatomy.kv_heads)
    return explained(f"q, k, v = norm(x)·W{_bias(seen)}", sentence, picture)


def _scores(seen: Following) -> Markup:
    tokens, scores = seen.traced.tokens, seen.heads.scores(seen.head, [seen.at])[0].tolist()
    other = state.number("other", seen.at, 0, len(tokens) - 1)
    chips = (
        token(tokens, at, "selected" * (at == other), under=signed(score), sets={"other": at})
        for at, score in enumerate(scores)
    )
    divisor = 1 / seen.heads.scale
    product = signed(scores[other] * divisor)
    return explained(
        f"q·k / {divisor:.3g} = {product} / {divisor:.3g} = {signed(scores[other])}",
        say(
            "Click a score to see what made it: the [[query]] of {reader} and the [[key]] of "
            "{read}.",
            reader=token(tokens, seen.at),
            read=token(tokens, other),
        ),
        strip(chips, "This token's scores", "one-line"),
        strips({"query": _query(seen), "key": _key(seen, other)}),
    )


def _mask(seen: Following) -> Markup:
    scores = seen.heads.masked(seen.head, [seen.at])[0].tolist()
    words = "The scores of later tokens become −∞."
    if seen.at == len(scores) - 1:
        words += " This token is the last, so none is later: follow an earlier one."
    picture = _row(seen, [signed(score) for score in scores])
    return explained("score = −∞ if the key comes later", say(words), picture)


def _softmax(seen: Following) -> Markup:
    words = "[[Softmax]] turns the row into weights that sum to 1. A score of −∞ gets exactly 0."
    return explained("weights = softmax(scores)", say(words), _weights(seen))


def _weighted_values(seen: Following) -> Markup:
    words = say("The head's output is the [[values]] of the tokens, mixed by these weights.")
    mixed = strips({"weighted values": seen.vector("mixed")[seen.head]})
    return explained("out = Σ weight · value", words, _weights(seen), mixed)


def _residual(seen: Following) -> Markup:
    named = {"layer's input": seen.vector("input"), "attention's output": seen.vector("attention")}
    named["their sum"] = seen.vector("input") + seen.vector("attention")
    words = say(
        "The outputs of all {heads} heads are joined, multiplied by one more matrix, and added to "
        "the input: a [[residual]].",
        heads=len(seen.heads),
    )
    return explained(f"x = x + heads·W{_bias(seen)}", words, strips(named))


def _feed_forward(seen: Following) -> Markup:
    words = "This network widens each token's vector and narrows it again, a token at a time. "
    if seen.traced.side_by_side:
        source, words = (
            "input",
            words + "In this model it reads the layer's input, as attention does.",
        )
    else:
        source, words = "x", words + "It reads the residual sum, after a second norm."
    return explained(
        f"x = x + FF(norm({source}))",
        say(words),
        strips({"widened": seen.vector("hidden")}),
        strips(
            {"its output": seen.vector("feed-forward"), "layer's output": seen.vector("output")}
        ),
    )


# Each step's title, the symbols of its tensor's shape, and its view.
_STEPS: dict[str, tuple[str, str, Callable[[Following], Markup]]] = {
    "norm": ("Norm", "BTD", _norm),
    "qkv": ("Q, K, V", "BHTd", _query_key_value),
    "scores": ("Scores", "BHTT", _scores),
    "mask": ("Mask", "BHTT", _mask),
    "softmax": ("Softmax", "BHTT", _softmax),
    "values": ("Weighted values", "BHTd", _weighted_values),
    "residual": ("Residual", "BTD", _residual),
    "feed": ("Feed-forward", "BTF", _feed_forward),
}
