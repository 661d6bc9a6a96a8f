"""The tokens nearest to a word, and to a sum of words."""

from collections.abc import Sequence

from markupsafe import Markup

from core.embeddings import Nearest
from core.text.tokens import Ids, Tokens, Vocabulary
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import Figure, chart
from explorer.ui.markup import chip, columns, h, heading, join, picture
from explorer.ui.words import caption, hint, ordinal, say, signed, verdict
from explorer.views.tokens import settings as s

SHOWN = 10


def of_a_word(vocabulary: Vocabulary, word: Tokens, found: Nearest) -> Markup:
    top = found.top(SHOWN, without=word.ids)
    name = _chips(word.labels)
    buttons = (
        h(
            "button",
            aria_label=f"Show the neighbours of {vocabulary.label(token)}",
            action=s.WORD.to(vocabulary.text([token]).strip()[: s.WORD.limit]) | s.TOKEN.to(token),
        )
        for token in top
    )
    figure = _bars("The nearest embeddings", vocabulary, found, top)
    intro = caption(
        "Each [[token]] starts as an [[embedding]], a list of numbers. Of all {size:,}, these are "
        "most like that of {name}. Click one to go on from there. ␣ is a space.",
        size=vocabulary.size,
        name=name,
    )
    letters = _letters(vocabulary, word.ids)
    others = [token for token in top if letters not in _letters(vocabulary, (token,))]
    template = "The nearest to {name} is {first}, at **{cosine}**."
    if others and others[0] != top[0]:
        template += " The nearest that does not contain your word is {other}."
    template += " The average token is at {average}."
    finding = say(
        template,
        name=name,
        first=chip(vocabulary.label(top[0])),
        cosine=signed(found.cosines[top[0]]),
        other=others and chip(vocabulary.label(others[0])),
        average=signed(float(found.cosines.mean())),
    )
    return join(picture(intro, chart(figure, buttons=buttons)), verdict(finding), averaged([word]))


def of_a_sum(
    vocabulary: Vocabulary, words: Sequence[Tokens], before: Nearest, after: Nearest
) -> Markup:
    """`words` are the start, the one subtracted and the one added. `before` is the start's."""
    typed = tuple(token for word in words for token in word.ids)
    start, minus, plus = (_chips(word.labels) for word in words)
    (first,), (answer,) = after.top(1), after.top(1, without=typed)

    def side(title: str, name: Markup, found: Nearest) -> tuple[Markup, ...]:
        figure = _bars(title, vocabulary, found, found.top(SHOWN), typed, answer)
        return heading(h("span", "Nearest to ", name)), chart(figure)

    sides = (
        side("Nearest before the arithmetic", start, before),
        side("Nearest after the arithmetic", join(start, " − ", minus, " + ", plus), after),
    )
    if first in typed:
        template = (
            "**The nearest is {first} itself**, at {cosine}. Only when your own words are left "
            "out, as demonstrations do, does {answer} come first, at {answer_cosine}."
        )
    else:
        template = (
            "**The nearest is {answer}**, at {cosine}, with no need to leave your own words out."
        )
    rank = before.rank(answer, without=typed)
    if rank == 1:
        template += " Without your words, it was first for {start} before any arithmetic."
    else:
        template += " Without your words, it was {rank} before the arithmetic."
    finding = say(
        template,
        first=chip(vocabulary.label(first)),
        cosine=signed(after.cosines[first]),
        answer=chip(vocabulary.label(answer)),
        answer_cosine=signed(after.cosines[answer]),
        start=start,
        rank=ordinal(rank),
    )
    intro = caption(
        "[[Embeddings]] are lists of numbers, so they can be added and subtracted. The grey bars "
        "are your own words."
    )
    return join(picture(intro, columns(*sides)), verdict(finding), averaged(words))


def averaged(words: Sequence[Tokens]) -> Markup | None:
    """Help if one of these words has no embedding of its own."""
    long = [word for word in words if len(word) > 1]
    if not long:
        return None
    return hint(
        "**A word of several tokens has no embedding of its own.** For {pieces}{others}, this page "
        "takes the average of the pieces, which is only a rough stand-in.",
        pieces=_chips(long[0].labels),
        others=f" and {len(long) - 1} more" if len(long) > 1 else "",
    )


def _bars(
    title: str,
    vocabulary: Vocabulary,
    found: Nearest,
    top: list[int],
    typed: Ids = (),
    answer: int | None = None,
) -> Figure:
    cosines = found.cosines[top].tolist()
    colours = [
        "neutral" if token in typed else "series-2" if token == answer else "series-3"
        for token in top
    ]
    bars = Bars("cosine: 1 is the same direction", cosines, colours, list(map(signed, cosines)))
    return probability_bars(title, list(map(vocabulary.label, top)), bars)


def _chips(labels: Sequence[str]) -> Markup:
    return join(map(chip, labels[:5]), "…" if len(labels) > 5 else None)


def _letters(vocabulary: Vocabulary, ids: Ids) -> str:
    return vocabulary.text(ids).replace("…", "").strip().lower()
