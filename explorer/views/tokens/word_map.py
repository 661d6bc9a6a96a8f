"""A flat map of a few words, with how much of their embeddings it keeps."""

from collections.abc import Mapping

from markupsafe import Markup

from core.embeddings import WordMap, in_a_sentence
from core.text.tokens import Tokens, Vocabulary
from explorer.figures.chart import chart
from explorer.figures.maps import labelled_points
from explorer.ui.markup import columns, h, join, picture, table
from explorer.ui.words import caption, say, signed, verdict
from explorer.views.tokens.neighbours import averaged


def read(vocabulary: Vocabulary, typed: str) -> dict[str, Tokens]:
    """Each word of a typed list with its tokens. Of words with the same tokens, the first stays."""
    firsts: dict[Tokens, str] = {}
    for word in typed.replace(",", " ").split():
        firsts.setdefault(in_a_sentence(vocabulary, word), word)
    return {word: tokens for tokens, word in firsts.items()}


def word_map(words: Mapping[str, Tokens], found: WordMap) -> Markup:
    names, nearest = list(words), found.nearest
    agree = [real == drawn for real, drawn in zip(nearest, found.nearest_on_map, strict=True)]
    rows = (
        [
            h("bdi", name),
            h("bdi", names[to]),
            signed(found.cosines[at, to]),
            "yes" if same else "no",
        ]
        for at, (name, to, same) in enumerate(zip(names, nearest, agree, strict=True))
    )
    head = "Word", "Really nearest", say("[[Cosine]]"), "On the map too?"
    figure = labelled_points("A flattened map of the words", names, found.points, nearest)
    intro = caption(
        "Each [[embedding]] has {width:,} numbers. This map flattens them to the two directions in "
        "which your words differ most. A line joins each word to the one that is really nearest.",
        width=found.width,
    )
    finding = say(
        "**This flat view keeps {kept:.0%}** of the differences between your words. For {agree} "
        "of the {total}, the closest word on the map is also the nearest in all {width:,} numbers.",
        kept=found.kept,
        agree=sum(agree),
        total=len(names),
        width=found.width,
    )
    sides = columns(chart(figure), table("Each word's nearest", head, rows), style="aside")
    return join(
        picture(intro, sides, style="word-map"),
        verdict(finding, len(names) == 3 and "Three points always fit on a flat map."),
        averaged(list(words.values())),
    )
