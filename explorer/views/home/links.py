"""Where each stage of the home page's picture leads, with the same text, token and head."""

from contextlib import suppress
from itertools import accumulate, pairwise

from core.branches import Path, ids_of
from core.errors import InputError
from core.text.spans import nearest
from explorer.views.decoding import settings as decoding
from explorer.views.flow.focus import Focus
from explorer.views.home.picture import Links
from explorer.views.inside import settings as inside
from explorer.views.mask import settings as mask
from explorer.views.parallel import settings as parallel


def links(focus: Focus, typed: str, path: Path, temperature: float) -> Links:
    text = typed + focus.model.vocabulary.text(ids_of(path))
    at, last = _position(focus, text) if path else (focus.at, len(focus.traced.tokens) - 1)
    layer, head = focus.layer, focus.head
    zoomed = inside.TEXT.to(text) | inside.AT.to(at) | inside.LAYER.to(layer) | inside.HEAD.to(head)
    grid = mask.TEXT.to(text) | mask.ROW.to(at) | mask.LAYER.to(layer) | mask.HEAD.to(head)
    writing = (
        decoding.TEXT.to(typed) | decoding.STEPS.to(path) | decoding.TEMPERATURE.to(temperature)
    )
    return {
        "tokens": ("inside", zoomed | inside.STAGE.to("embed")),
        "attention": ("mask", grid | mask.STAGE.to("weights")),
        "feed": ("inside", zoomed | inside.PART.to("feed")),
        # That page scores guesses against the real next token, which the last position lacks.
        "own": ("parallel", parallel.TEXT.to(text) | parallel.AT.to(max(0, min(at, last - 1)))),
        "next": ("decoding", writing),
        "why": ("decoding", writing | decoding.PANEL.to("cause")),
    }


def _position(focus: Focus, text: str) -> tuple[int, int]:
    """The followed token and the last one, in `text`. Typed, it may split unlike it was written."""
    vocabulary = focus.model.vocabulary
    with suppress(InputError):
        ends = accumulate(map(len, vocabulary.prose(focus.traced.tokens.ids)), initial=0)
        spans = vocabulary.tokenize(text).spans
        return nearest(list(pairwise(ends))[focus.at], spans), len(spans) - 1
    return focus.at, focus.at
