"""Sentences and numbers as a student reads them, with terms that explain themselves."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from markupsafe import Markup

from core.text.labels import SPACE
from explorer.ui.glossary import GLOSSARY
from explorer.ui.markup import h, join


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


def worded(text: str, fields: Mapping[str, Any]) -> Markup:
    """A sentence from a lesson file. All stays text, but a known [[term]] and a known {field}."""

    def piece(part: str) -> Any:
        if part.startswith("[[") and part.endswith("]]"):
            with suppress(KeyError):
                return term(part[2:-2])
        return fields.get(part[1:-1], part) if re.fullmatch(r"\{\w+}", part) else part

    return join(map(piece, re.split(r"(\[\[[^\[\]]+]]|\{\w+})", text)))


def as_word(label: str) -> str:
    """A token's label as it reads in a text: without the mark for the space in front of it."""
    word = label.removeprefix(SPACE)
    return word if word and not word.startswith(SPACE) else label


def as_words(labels: Sequence[str]) -> list[str]:
    """The same for a list of guesses. Two that differ only by that space keep their marks."""
    words = Counter(map(as_word, set(labels)))
    return [as_word(label) if words[as_word(label)] == 1 else label for label in labels]


def named(label: str, style: str = "") -> Markup:
    """A token inside one of our sentences: in bold, and in quotes unless it is a word."""
    word = as_word(label)
    isolated = h("bdi", word)  # quotes stay outside, or a Hebrew token would turn them round
    return h(f"b.named.{style}", isolated if word.isalnum() else ["“", isolated, "”"])


def verdict(*sentences: Any, id: str | None = None) -> Markup:
    """The sentence that reads a picture aloud. Presenter mode hides it until it is revealed."""
    spaced = ([sentence, " "] for sentence in sentences if sentence)
    return h("p.verdict", h("span", spaced), id=id, role="status")


def caption(template: str, /, **values: Any) -> Markup:
    return h("p.caption", say(template, **values))


def hint(template: str, /, **values: Any) -> Markup:
    """Help under the verdict, for a state that students stumble on."""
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
