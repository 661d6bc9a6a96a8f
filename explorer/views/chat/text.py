"""Tokens as running text, in which a special token and a typed look-alike can be told apart."""

from itertools import groupby

from markupsafe import Markup

from core.chat import special_spellings
from core.text.tokens import Ids, Vocabulary
from explorer.ui.markup import h, join


def typed(vocabulary: Vocabulary, text: str) -> Markup:
    """Ordinary text. Any part of it that is spelled like a special token is marked as not one."""
    parts = special_spellings(vocabulary).split(text)
    return join(
        h("span.lookalike", h("bdi", part), h("small", "plain text")) if at % 2 else part
        for at, part in enumerate(parts)
    )


def running(vocabulary: Vocabulary, ids: Ids) -> Markup:
    pieces = zip(vocabulary.prose(ids), vocabulary.spell(ids).kinds, strict=True)
    parts: list[Markup] = []
    for special, run in groupby(pieces, lambda piece: piece[1] == "special"):
        texts = [text for text, _ in run]
        parts += map(role, texts) if special else [typed(vocabulary, "".join(texts))]
    return join(parts)


def role(spelling: str) -> Markup:
    return h("bdi.role", spelling)
