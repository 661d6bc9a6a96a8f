"""The stages before and after the layers, opened."""

from collections.abc import Callable

from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import chart
from explorer.ui.markup import chip, strip, token
from explorer.ui.words import as_words, named, say, signed
from explorer.views.flow.focus import Focus
from explorer.views.inside.opened import Opened, normalised, strips
from explorer.views.inside.settings import AT


def _ids(focus: Focus) -> Opened:
    tokens, size = focus.traced.tokens, focus.model.vocabulary.size
    chips = (
        token(tokens, at, "selected" if at == focus.at else "", under=id, action=AT.to(at))
        for at, id in enumerate(tokens.ids)
    )
    purpose = (
        "The model works with numbers only. So the text is cut into [[tokens]], and each is looked "
        "up in a fixed list of {size:,}. Its id is its place in that list. ␣ marks a space."
    )
    if spare := focus.model.anatomy.vocabulary - size:
        purpose += " The model has room for {spare:,} more, which no text uses."
    said = say(purpose, size=size, spare=spare)
    return Opened(
        "Tokens become ids", said, strip(chips, "Token ids"), "ids = tokenizer(text)", {"ids": "BT"}
    )


def _embedding(focus: Focus) -> Opened:
    traced, anatomy, at = focus.traced, focus.model.anatomy, focus.at
    formula, parts = f"x = E[{traced.tokens.ids[at]}]", {"the token": traced.vector("token", at)}
    purpose = "The id of {token} picks its [[embedding]], a list of {width:,} learned numbers. "
    if anatomy.learned_positions:
        formula += f" + P[{at}]"
        purpose += "A second list says where in the text it stands, and the two are added."
        parts["its position"] = traced.vector("position", at)
        parts["their sum"] = traced.vector("input", at)
    elif anatomy.rotary:
        purpose += "Its place in the text comes in later, in each layer, by a [[rotary]] turn."
    else:
        purpose += "This model adds nothing here for its place in the text."
    said = say(purpose, token=named(focus.label), width=anatomy.width)
    return Opened("Each id becomes a vector", said, strips(parts), formula, {"x": "BTD"})


def _final_norm(focus: Focus) -> Opened:
    last = focus.traced.vector("output", focus.at, focus.model.anatomy.layers - 1)
    return normalised(focus, "One last norm", last, focus.traced.vector("final", focus.at))


def _output_head(focus: Focus) -> Opened:
    anatomy, logits = focus.model.anatomy, focus.traced.vector("logits", focus.at)
    scored = (
        chip(label, under=signed(float(logits[id]))) for id, label, _ in focus.guesses(focus.at)
    )
    purpose = (
        "The finished vector is compared with one learned vector for each of the {size:,} tokens. "
        "A better match gives a higher score, called a [[logit]]. These are the highest."
    )
    if anatomy.tied:
        purpose += " The learned vectors are the embeddings again: they are [[tied]]."
    numbers = strip(scored, "The highest logits")
    said = say(purpose, size=anatomy.vocabulary)
    return Opened("Every token gets a score", said, numbers, "logits = x · Wᵀ", {"logits": "BTV"})


def _probabilities(focus: Focus) -> Opened:
    _, labels, probs = zip(*focus.guesses(focus.at), strict=True)
    bars = Bars("probability", probs, ["gpt"] * len(probs))
    numbers = chart(probability_bars("The next token", as_words(labels), bars))
    said = say(
        "[[Softmax]] turns the scores into probabilities that add up to 100%. Only the gaps "
        "between scores matter, so it is no harm if all of them are negative."
    )
    return Opened(
        "Scores become probabilities", said, numbers, "probs = softmax(logits)", {"probs": "BTV"}
    )


STAGES: dict[str, Callable[[Focus], Opened]] = {
    "ids": _ids,
    "embed": _embedding,
    "norm": _final_norm,
    "head": _output_head,
    "probs": _probabilities,
}
