"""The leak test: replace a token, and see whose output notices."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from core.leaks import Leak
from core.text.tokens import Tokens
from explorer.figures.chart import chart
from explorer.figures.leaks import distances
from explorer.session.settings import Position
from explorer.ui import controls
from explorer.ui.markup import NOTHING, columns, h, heading, join, pick_token, picture
from explorer.ui.words import as_word, count, hint, named, say, small, verdict
from explorer.views.mask.settings import NEW_WORD, Side


class Tested(NamedTuple):
    side: Side
    title: str  # of the model
    leak: Leak


def swap_controls(tokens: Tokens, setting: Position, position: int, word: str) -> Markup:
    """Which token to replace, and by what."""
    chips = pick_token(tokens, setting, position, "one-line")
    problem = None if word.strip() else f"Type a word. Until then, “{NEW_WORD.default}” is used."
    return h(
        "div.toolbar.swap",
        h("div.field", h("span", "Click the token to replace"), chips),
        controls.control(NEW_WORD, word, problem),
    )


def result(halves: Sequence[Tested | Markup]) -> Markup:
    """Each model's bars, or the message that stands in for them, and what they show."""
    tests = [half for half in halves if isinstance(half, Tested)]
    sentences = verdict(*map(_sentence, tests)) if tests else NOTHING
    return join(bars(halves), sentences, map(_split_word_hint, tests))


def bars(halves: Sequence[Tested | Markup]) -> Markup:
    drawn = (_half(half) if isinstance(half, Tested) else half for half in halves)
    return picture(columns(*drawn), style="" if len(halves) > 1 else "broken")


def _half(tested: Tested) -> Markup:
    side, title, leak = tested
    labels = [as_word(label) for label in leak.tokens.labels]
    old, new = labels[leak.position], as_word(leak.replacement.labels[0])
    labels[leak.position] = new
    colours = ["neutral" if at == leak.position else side.name for at in range(len(labels))]
    name = f"How far each token's output moved in {title} when “{old}” became “{new}”"
    drawn = distances(name, labels, leak.moved, colours)
    remark = h("small", f"how far each token's output moved when “{old}” became “{new}”")
    return join(heading(title, remark, style=side.name), chart(drawn))


def _sentence(tested: Tested) -> Markup:
    leak = tested.leak
    if leak.unchanged:
        template = "In {model}, {old} was replaced by the same token, so nothing could move."
    elif leak.position == 0:
        template = "In {model}, nothing comes before {old}, so there is nowhere to leak to."
    elif leak.earlier_moved:
        template = "**Information flows backward** in {model}: {moved} moved."
    else:
        template = "**Nothing leaks** in {model}: {earlier} moved by {most}."
    earlier = f"the {count(leak.position, 'earlier token')}"
    return say(
        template,
        model=tested.title,
        old=named(leak.tokens.labels[leak.position]),
        earlier=earlier,
        moved=f"{leak.earlier_moved:,} of {earlier}" if leak.position > 1 else earlier,
        most=small(float(leak.moved[: leak.position].max(initial=0))),
    )


def _split_word_hint(tested: Tested) -> Markup:
    pieces = tested.leak.replacement
    if len(pieces) == 1:
        return NOTHING
    return hint(
        "Your word is {pieces:,} [[tokens]] in {model}. Only the first, {first}, went in, so that "
        "the text keeps its length.",
        pieces=len(pieces),
        model=tested.title,
        first=named(pieces.labels[0]),
    )
