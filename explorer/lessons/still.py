"""A page's blocks outside the app, where nothing answers a click: on a phone, or on paper."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from markupsafe import Markup

from explorer.ui.markup import h

# A visitor's text is escaped, so only our own markup can match.
_VERDICTS = re.compile(r'<p class="(?:verdict|hint|point)[ "].*?</p>', re.DOTALL)
_PICTURE = re.compile(r'<div class="picture[ "]')
_VEILED = re.compile(f"{_PICTURE.pattern}|-continued'")  # or the model's words in the text box
_TICK = re.compile("<x-tick.*?</x-tick>")


def still(blocks: Sequence[Markup], modes: Collection[str]) -> Markup:
    """What the `modes` hide until a reveal is left out, so that it cannot be read in the source."""
    kept = [_TICK.sub("", block) for block in blocks]
    if "veil-pictures" in modes:
        kept = list(takewhile(lambda block: not _VEILED.search(block), kept))
    if "veil-verdicts" in modes:
        kept = [_VERDICTS.sub("", block) for block in kept]
    views = (h("div.view", Markup(x), data_around_picture=bool(_PICTURE.search(x))) for x in kept)
    classes = [mode for mode in modes if mode in ("in-lesson", "veil-verdicts")]
    return h(".".join(["div.still", *classes]), views)
