"""The leak test: replace a token, and see whose output notices."""

from markupsafe import Markup

from core.attention import attend
from core.errors import InputError
from core.leaks import Leak, counterpart, leak_from
from core.network.model import Model
from explorer.figures.chart import chart
from explorer.figures.bars import position_bars
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, models
from explorer.ui.markup import columns, heading, join, pick_token, token
from explorer.ui.words import caption, count, say, small, verdict


def choose_swap(model: Model, text: str) -> tuple[int, str, Markup]:
    """Which token to replace, and by what."""
    tokens = model.vocabulary.tokenize(text)
    last = max(at for at, (start, end) in enumerate(tokens.spans) if end > start)
    position = state.number("swap", last, 0, len(tokens) - 1)
    word, box = controls.word("with", "Replace it with", "box")
    chips = pick_token(tokens, "swap", position, "The token to replace", "three-lines")
    return position, word, columns(chips, box, style="strip-and-box")


def experiment(text: str) -> None:
    gpt = models.gpt()
    position, word, picker = choose_swap(gpt, text)
    ui.show(caption("Click a token to replace it. Whose output notices?"), picker)
    left = jobs.compute(leak_from, gpt, jobs.compute(attend, gpt, text), position, word)
    bert = models.bert()
    try:
        before = jobs.compute(attend, bert, text)
        twin = counterpart(left.tokens, position, before.tokens)
        right = leak_picture(bert, jobs.compute(leak_from, bert, before, twin, word))
    except InputError as error:  # GPT's half still stands
        right = heading(bert.title, style="bert") + ui.message(error)
    ui.show(columns(leak_picture(gpt, left), right))


def leak_picture(model: Model, found: Leak, title: str | None = None) -> Markup:
    family = "gpt" if model.causal else "bert"
    labels = list(found.tokens.labels)
    labels[found.position] = found.replacement.labels[0]
    colours = ["ink" if at == found.position else family for at in range(len(labels))]
    bars = position_bars(
        f"How far each output of {model.title} moved",
        labels,
        found.moved,
        colours,
        "distance moved",
    )
    return join(
        heading(title or model.title, style=family), chart(bars, "short"), _leak_verdict(found)
    )


def _leak_verdict(found: Leak) -> Markup:
    if found.unchanged:
        template = "{new} is the token that was there, so nothing could move. Try another word."
    elif found.position == 0:
        template = "Nothing comes before {old}, so nothing could leak. Pick a later token."
    elif found.earlier_moved:
        template = (
            "**Information flows backward.** {new} moved {moved:,} of {earlier}, by up to {most}."
        )
    else:
        template = "**Nothing leaks.** With {new} for {old}, {earlier} moved by exactly 0."
    several = len(found.replacement) > 1
    return verdict(
        say(
            template + " Your word is {pieces} tokens here, so only its first went in." * several,
            old=token(found.tokens, found.position),
            new=token(found.replacement, 0, "selected"),
            earlier=f"the {count(found.position, 'earlier position')}",
            moved=found.earlier_moved,
            most=small(float(found.moved[: found.position].max(initial=0))),
            pieces=len(found.replacement),
        )
    )
