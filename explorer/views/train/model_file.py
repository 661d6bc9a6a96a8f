"""The tiny model's source, with the line that holds the mask marked."""

import inspect

from markupsafe import Markup

from core.tiny import gpt
from explorer.ui.markup import columns, h, join, picture
from explorer.ui.words import say, verdict


def model_file() -> Markup:
    source = inspect.getsource(gpt)
    cut = source.index("class Block")
    parts = {"The imports and the sizes": source[:cut], "The model": source[cut:]}
    listings = (
        h(
            "div.listing.scroll",
            h("code", map(_line, part.rstrip().splitlines())),
            tabindex=0,
            role="group",
            aria_label=label,
        )
        for label, part in parts.items()
    )
    finding = say(
        "These {lines} lines are the whole model that you train here. The marked line is "
        "[[attention]], and its last argument is the [[mask]].",
        lines=len(source.splitlines()),
    )
    return join(picture(columns(*listings, style="source")), verdict(finding))


def _line(line: str) -> Markup:
    code, sign, comment = line.partition("#" if "#" in line else '"""')
    if "is_causal" in code:
        return h("mark", line, "\n")
    return h("b" if code.startswith("class ") else "span", code, h("i", sign, comment), "\n")
