"""Sentences and numbers as a student reads them, with terms that explain themselves."""

import re
from functools import cache
from typing import Any

from markupsafe import Markup

from explorer.ui.markup import h

GLOSSARY = {
    "token": "A piece of text that the model treats as one unit: a word, part of one, or a mark.",
    "logit": "The raw score that the model gives a token. Softmax turns logits into probabilities.",
    "softmax": "Raises e to each score, then divides by the total, so that the results sum to 1.",
    "loss": "The mean cross-entropy over all positions. Lower is better; 0 is sure and right.",
    "cross-entropy": "−ln(the probability given to the right token). Its mean is the loss.",
    "perplexity": "e to the power of the loss: as unsure as a fair choice among this many tokens.",
    "surprise": "The cross-entropy at one token: −ln(the probability that the model gave it).",
    "temperature": "Divides the logits. Below 1 sharpens the probabilities; above 1 flattens them.",
    "top-k": "Keeps the k likeliest tokens, and cuts the rest.",
    "top-p": "Keeps the fewest likeliest tokens whose probabilities add up to at least p.",
    "seed": "Fixes the luck: the same seed and settings give the same result.",
    "greedy": "Always taking the likeliest token, with no luck involved.",
    "query": "The vector with which a token asks: it is compared with every key.",
    "key": "The vector by which a token is found. Query times key is the attention score.",
    "value": "The vector that a token hands over to those that attend to it.",
    "head": "One of a layer's attention units. It scores and mixes the tokens in its own way.",
    "parameter": "A number that the model learned. Elsewhere also called one of its weights.",
    "embedding": "A learned list of numbers that stands for a token or a position.",
    "residual": "Adding a step's result to its input, so that each step only has to adjust it.",
    "context": "The most tokens that the model can read at once.",
    "window": "The newest tokens, which are all that is read. It is at most the context.",
    "causal": "Each token may read itself and earlier tokens only.",
    "bidirectional": "Each token may read tokens on both sides.",
    "held-out": "Text kept out of training, to test the model on what it has not seen.",
    "rotary": "Marks position by turning queries and keys through an angle that grows with it.",
    "tied": "The output matrix is the embedding table itself, used the other way round.",
    "rounding": "float32 keeps about 7 digits, so sums done in another order end differently.",
}


@cache
def term(word: str) -> Markup:
    key = word.lower()
    tip = GLOSSARY.get(key) or GLOSSARY[key.removesuffix("s")]
    return h("span.term", word, tabindex=0, data_tip=tip, role="term", aria_description=tip)


@cache
def _template(text: str) -> Markup:
    escaped = str(Markup.escape(text))
    bold = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", escaped)
    shapes = re.sub(r"\(B[·, A-Z]+\)", r'<span class="shape">\g<0></span>', bold)
    return Markup(re.sub(r"\[\[(.+?)]]", lambda found: str(term(found[1])), shapes))


def say(template: str, /, **values: Any) -> Markup:
    """Fill one of our own sentences, which may hold [[terms]] and **bold**. Values stay text."""
    return _template(template).format(**values)


def verdict(*sentences: Any, id: str | None = None) -> Markup:
    """The sentence that reads a picture aloud. Presenter mode hides it until it is revealed."""
    spaced = ([sentence, " "] for sentence in sentences if sentence)
    return h("p.verdict", h("span", spaced), id=id, role="status")


def caption(template: str, /, **values: Any) -> Markup:
    return h("p.caption", say(template, **values))


def hint(template: str, /, **values: Any) -> Markup:
    return h("p.hint", say(template, **values))


def percent(share: float) -> str:
    """Never rounds to 0% or 100%: on these pages, those two are exact."""
    if share in (0, 1):
        return f"{share:.0%}"
    if share < 0.0001:
        return "<0.01%"
    return ">99.9%" if share > 0.999 else f"{share:.2%}" if share < 0.01 else f"{share:.1%}"


def chance(probability: float, among: int = 2) -> str:
    """What softmax gave one of `among` tokens. Of several, it is 0 or 1 only by rounding."""
    return percent(min(max(probability, 1e-9), 1 - 1e-9) if among > 1 else probability)


def signed(value: float, digits: int = 2) -> str:
    return f"{value:.{digits}f}".replace("-", "−").replace("inf", "∞")


def small(value: float) -> str:
    """A difference that may be tiny, written out in full: 0.000012."""
    if value == 0:
        return "exactly 0"
    exponent = int(f"{value:.1e}".partition("e")[2])
    return f"{value:.{max(1 - exponent, 1)}f}"


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("s", "x", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def ordinal(rank: int) -> str:
    endings = {1: "st", 2: "nd", 3: "rd"}
    return f"{rank:,}{'th' if rank % 100 in (11, 12, 13) else endings.get(rank % 10, 'th')}"


def shape(*sides: Any) -> str:
    return f"({', '.join(map(str, sides))})"


def decimal_size(nbytes: int) -> str:
    """In the units that downloads and disks are counted in."""
    return f"{nbytes / 1e9:,.1f} GB" if nbytes >= 10**9 else f"{nbytes / 1e6:.0f} MB"


def memory(nbytes: float) -> str:
    """In binary units, which are what a GPU's memory is counted in."""
    units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]
    power = min(max(int(nbytes).bit_length() - 1, 0) // 10, len(units) - 1)
    return f"{f'{nbytes / 1024**power:,.2f}'.rstrip('0').rstrip('.')} {units[power]}"
