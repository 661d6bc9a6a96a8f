"""One stage of the pass, opened to its values and its formula."""

from markupsafe import Markup

from core.heads import Array, array
from explorer import controls, state
from explorer.figures.chart import chart
from explorer.figures.charts import Bars, probability_bars, vectors
from explorer.markup import columns, h, join, strip, token
from explorer.views.inside import Following, layer_picker
from explorer.words import percent, say, signed

_PARTS = {
    "norm": ("Norm", "BTD"),
    "qkv": ("Q, K, V", "BHTd"),
    "scores": ("Scores", "BHTT"),
    "mask": ("Mask", "BHTT"),
    "softmax": ("Softmax", "BHTT"),
    "values": ("Weighted values", "BHTd"),
    "residual": ("Residual", "BTD"),
    "feed": ("Feed-forward", "BTF"),
}


def opened(seen: Following, text: str) -> Markup:
    if seen.stage != "layer":
        return h("div.opened", _outer(seen))
    part = state.choice("part", _PARTS, "scores")
    other = state.number("other", seen.at, 0, len(seen.traced.tokens) - 1)
    steps = (
        h(
            "button.opener",
            h("b", title),
            seen.sized(*symbols),
            data_set={"part": name},
            aria_pressed=str(name == part).lower(),
        )
        for name, (title, symbols) in _PARTS.items()
    )
    auditor = controls.link(
        "mask",
        "This head in the mask auditor",
        "onward",
        text=text,
        stage="weights",
        layer=seen.layer,
        head=seen.head,
        row=seen.at,
    )
    return h(
        "div.opened",
        h("div.steps", h("div", layer_picker(seen)), steps),
        _inner(seen, part, other),
        auditor,
    )


def _explained(formula: str, words: Markup, *picture: Markup) -> Markup:
    return columns([h("p.equation", formula), h("p", words)], list(picture), style="stage")


def _strips(named: dict[str, Array]) -> Markup:
    return chart(vectors(", ".join(named), named), f"strips-{len(named)}")


def _norm_words(seen: Following) -> tuple[str, Markup]:
    if seen.model.anatomy.norm == "RMSNorm":
        return "x / √mean(x²) · γ", say(
            "RMSNorm brings the vector to a standard size, then scales each number by a learned γ."
        )
    return "(x − mean) / √variance · γ + β", say(
        "LayerNorm brings the vector to a standard centre and size, then applies a learned γ and β."
    )


def _outer(seen: Following) -> Markup:
    traced, anatomy, at = seen.traced, seen.model.anatomy, seen.at
    if seen.stage == "ids":
        chips = (
            token(traced.tokens, i, "selected" * (i == at), under=id, sets={"at": i})
            for i, id in enumerate(traced.tokens.ids)
        )
        words = say(
            "Each [[token]] is looked up in a fixed list of {size:,}. Its id is its place in "
            "that list.",
            size=anatomy.vocabulary,
        )
        return _explained("ids = tokenizer(text)", words, strip(chips, "Token ids", "two-lines"))
    if seen.stage == "embed" and anatomy.learned_positions:
        named = {
            name: traced.vector(key, at)
            for name, key in (("token", "token"), ("position", "position"), ("their sum", "input"))
        }
        words = say(
            "One learned [[embedding]] says what the token is, and another where it stands. "
            "They are added."
        )
        return _explained(f"x = E[{traced.tokens.ids[at]}] + P[{at}]", words, _strips(named))
    if seen.stage == "embed":
        later = (
            " Its positions are [[rotary]]: they enter in each layer, at Q and K." * anatomy.rotary
        )
        words = say(
            "A learned [[embedding]] says what the token is. This model adds no position here."
            + later
        )
        return _explained(
            f"x = E[{traced.tokens.ids[at]}]", words, _strips({"token": traced.vector("token", at)})
        )
    if seen.stage == "norm":
        last = traced.vector("output", at, anatomy.layers - 1)
        return _explained(
            *_norm_words(seen),
            _strips({"last layer's output": last, "after the norm": traced.vector("final", at)}),
        )
    row = at - traced.positions.start
    top = traced.guesses.top_ids[row, :6].tolist()
    labels = [seen.model.vocabulary.label(guess) for guess in top]
    if seen.stage == "head":
        logits = traced.vector("logits", at)
        scored = (
            token(seen.model.vocabulary.spell([guess]), 0, under=signed(float(logits[guess])))
            for guess in top
        )
        tied = " W is the embedding table again: it is [[tied]]." * anatomy.tied
        words = say(
            "The vector is multiplied with one row for each token, giving {size:,} "
            "[[logits]]. These are the highest." + tied,
            size=anatomy.vocabulary,
        )
        return _explained("logits = x · Wᵀ", words, strip(scored, "The highest logits"))
    bars = Bars("probability", traced.guesses.top_probs[row, :6].tolist(), ["chosen"] + ["gpt"] * 5)
    words = say(
        "[[Softmax]] makes the logits positive and sum to 1. Only their differences matter."
    )
    return _explained(
        "p = softmax(logits)",
        words,
        chart(probability_bars("The next token", labels, bars), "strips-3"),
    )


def _inner(seen: Following, part: str, other: int) -> Markup:
    heads, at, side_by_side = seen.traced.heads[seen.layer], seen.at, seen.traced.side_by_side
    shared = heads.shared_head(seen.head)
    query, keys = array(heads.queries[seen.head, at]), array(heads.keys[shared])
    values = seen.traced.values[seen.layer][shared]
    if part == "norm":
        return _explained(
            *_norm_words(seen),
            _strips(
                {"layer's input": seen.vector("input"), "after the norm": seen.vector("norm 1")}
            ),
        )
    if part == "qkv":
        words = "Three learned matrices give this head a [[query]], a [[key]] and a [[value]]."
        words += " Query and key are shown after their [[rotary]] turn." * seen.model.anatomy.rotary
        words += " Keys and values have only {kv} heads, which are shared." * (
            len(heads.keys) < len(heads)
        )
        named = {"query": query, "key": keys[at], "value": values[at]}
        return _explained(
            "q, k, v = x·Wq, x·Wk, x·Wv", say(words, kv=len(heads.keys)), _strips(named)
        )
    if part == "scores":
        scores = heads.scores(seen.head, [at])[0]
        formula = (
            f"q·k / {1 / heads.scale:.3g} = {signed(float(scores[other]) / heads.scale)} / "
            f"{1 / heads.scale:.3g} = {signed(float(scores[other]))}"
        )
        words = say(
            "Click a score to see what made it: the [[query]] of {reader} and the [[key]] of "
            "{read}.",
            reader=token(seen.traced.tokens, at),
            read=token(seen.traced.tokens, other),
        )
        return _explained(
            formula,
            words,
            _row(seen, [signed(s) for s in scores.tolist()], other),
            _strips({"query": query, "key": keys[other]}),
        )
    if part == "mask":
        later = len(keys) - at - 1
        words = say(
            "The scores of later tokens become −∞."
            + " This token is the last, so its row loses none: follow an earlier one." * (not later)
        )
        return _explained(
            "score = −∞ if the key comes later",
            words,
            _row(seen, [signed(s) for s in heads.masked(seen.head, [at])[0].tolist()]),
        )
    weights = heads.weights(seen.head, [at])[0]
    shares = _row(seen, [percent(w) for w in weights.tolist()], shades=weights)
    if part == "softmax":
        return _explained(
            "w = softmax(scores)",
            say(
                "[[Softmax]] turns the row into weights that sum to 1. A score of −∞ gets "
                "exactly 0."
            ),
            shares,
        )
    if part == "values":
        words = say("The head's output is the [[values]] of the tokens, mixed by these weights.")
        return _explained(
            "out = Σ weight · value",
            words,
            shares,
            _strips({"weighted values": seen.vector("mixed")[seen.head]}),
        )
    if part == "residual":
        named = {
            "layer's input": seen.vector("input"),
            "attention's output": seen.vector("attention"),
        }
        words = say(
            "The outputs of all {heads} heads are joined, multiplied by one more matrix, and "
            "added to the input: a [[residual]].",
            heads=len(heads),
        )
        return _explained(
            "x = x + heads · Wo",
            words,
            _strips(named | {"their sum": seen.vector("input") + seen.vector("attention")}),
        )
    reads = (
        "In this model it reads the layer's input, beside attention."
        if side_by_side
        else "It reads attention's result, after a second norm."
    )
    words = say(
        "A small network widens each token's vector and narrows it again, one token at a time. "
        + reads
    )
    named = {"its output": seen.vector("feed-forward"), "layer's output": seen.vector("output")}
    formula = f"x = x + FF(norm({'input' if side_by_side else 'x'}))"
    return _explained(formula, words, _strips({"widened": seen.vector("hidden")}), _strips(named))


def _row(
    seen: Following, texts: list[str], picked: int | None = None, shades: Array | None = None
) -> Markup:
    """The followed token's row of the grid, as one number under each token."""
    allowed = seen.traced.heads[seen.layer].allowed([seen.at])[0]
    chips = (
        token(seen.traced.tokens, at, "selected" * (at == picked), under=text, sets={"other": at})
        if picked is not None
        else token(
            seen.traced.tokens,
            at,
            "shaded" if allowed[at] else "future",
            under=text,
            shade=0 if shades is None else float(shades[at]) ** 0.5,
        )
        for at, text in enumerate(texts)
    )
    return join(strip(chips, "This token's row", "one-line"))
