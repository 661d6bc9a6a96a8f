"""The stages before and after the layers, each opened to its values and its formula."""

from collections.abc import Callable

from markupsafe import Markup

from core.network.heads import Array
from explorer.figures.chart import chart
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.vectors import vectors
from explorer.ui.markup import chip, columns, h, strip, token
from explorer.ui.words import say, signed
from explorer.views.inside import Following

_SHOWN = 6


def explained(formula: str, words: Markup, *picture: Markup) -> Markup:
    return columns([h("p.equation", formula), h("p", words)], list(picture), style="stage")


def strips(named: dict[str, Array]) -> Markup:
    return chart(vectors(", ".join(named), named), f"strips-{len(named)}")


def normalised(seen: Following, before: Array, after: Array) -> Markup:
    picture = strips({"before the norm": before, "after the norm": after})
    if seen.model.anatomy.norm == "RMSNorm":
        words = "RMSNorm brings the vector to a standard size, then applies a learned scale γ."
        return explained("x / √(mean(x²) + ε) · γ", say(words), picture)
    words = "LayerNorm gives the vector a standard centre and size, then a learned scale and shift."
    return explained("(x − mean) / √(variance + ε) · γ + β", say(words), picture)


def _ids(seen: Following) -> Markup:
    tokens = seen.traced.tokens
    chips = (
        token(tokens, at, "selected" * (at == seen.at), under=id, sets={"at": at})
        for at, id in enumerate(tokens.ids)
    )
    size = seen.model.vocabulary.size
    spare = seen.model.anatomy.vocabulary - size
    words = say(
        "Each [[token]] is looked up in a fixed list of {size:,}. Its id is its place there."
        + " The model has room for {spare:,} more, which no text uses." * (spare > 0),
        size=size,
        spare=spare,
    )
    return explained("ids = tokenizer(text)", words, strip(chips, "Token ids", "one-line"))


def _embedding(seen: Following) -> Markup:
    traced, anatomy, at = seen.traced, seen.model.anatomy, seen.at
    formula, named = f"x = E[{traced.tokens.ids[at]}]", {"token": traced.vector("token", at)}
    words = "A learned [[embedding]] says what the token is. "
    if anatomy.learned_positions:
        formula += f" + P[{at}]"
        words += "Another says where it stands, and the two are added."
        named |= {
            "position": traced.vector("position", at),
            "their sum": traced.vector("input", at),
        }
    else:
        words += "This model adds no position here."
        words += " Its positions are [[rotary]]: they enter each layer at Q and K." * anatomy.rotary
    return explained(formula, say(words), strips(named))


def _final_norm(seen: Following) -> Markup:
    last = seen.traced.vector("output", seen.at, seen.model.anatomy.layers - 1)
    return normalised(seen, last, seen.traced.vector("final", seen.at))


def _head(seen: Following) -> Markup:
    anatomy, logits = seen.model.anatomy, seen.traced.vector("logits", seen.at)
    scored = (chip(label, under=signed(float(logits[id]))) for id, label, _ in seen.guesses(_SHOWN))
    words = say(
        "The vector is multiplied with one row for each token, giving {size:,} [[logits]]. These "
        "are the highest." + " W is the embedding table, E, again: it is [[tied]]." * anatomy.tied,
        size=anatomy.vocabulary,
    )
    return explained("logits = x · Wᵀ", words, strip(scored, "The highest logits"))


def _probabilities(seen: Following) -> Markup:
    _, labels, probs = zip(*seen.guesses(_SHOWN), strict=True)
    bars = Bars("probability", probs, ["chosen"] + ["gpt"] * (_SHOWN - 1))
    picture = chart(probability_bars("The next token", labels, bars), "strips-3")
    words = say(
        "[[Softmax]] turns the [[logits]] into probabilities. Only gaps between logits matter."
    )
    return explained("p = softmax(logits)", words, picture)


OUTER: dict[str, Callable[[Following], Markup]] = {
    "ids": _ids,
    "embed": _embedding,
    "norm": _final_norm,
    "head": _head,
    "probs": _probabilities,
}
