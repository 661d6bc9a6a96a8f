"""The home page's picture, and its ways into the other pages."""

from markupsafe import Markup

from core.decoding import Context
from core.network.model import Model
from explorer.figures.chart import chart
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.heads import reading_by_layer
from explorer.site import PAGES
from explorer.ui import controls
from explorer.ui.markup import chip, columns, h, heading, join, strip, token
from explorer.ui.words import caption, chance, say, verdict

_SHOWN = 6
_FEW = 8  # so few tokens have room for large type


def picture(model: Model, text: str, context: Context) -> Markup:
    tokens = model.vocabulary.spell(context.ids)
    top = context.next.order[:_SHOWN].tolist()
    labels = [model.vocabulary.label(candidate) for candidate in top]
    probs = context.next.probs[top].tolist()
    bars = Bars("probability of coming next", probs, ["chosen"] + ["gpt"] * (_SHOWN - 1))
    appending = [
        h(
            "button",
            data_set={"text": text + model.vocabulary.text([candidate])},
            aria_label=f"Append {label}",
        )
        if model.vocabulary.is_whole_text(candidate)
        else h("span")
        for candidate, label in zip(top, labels, strict=True)
    ]
    chips = [token(tokens, at, under=id) for at, id in enumerate(tokens.ids)]
    read = [
        heading("1. Read"),
        caption("GPT cuts text into [[tokens]], with ids."),
        strip(
            [*chips, chip("?", "next", under="next")],
            "Tokens",
            "reading" + " few" * (len(chips) <= _FEW),
        ),
    ]
    compute = [
        heading("2. Compute"),
        caption("In {n} layers, each token reads itself and earlier ones.", n=model.anatomy.layers),
        chart(reading_by_layer(tokens.labels, context.attended), "opening"),
    ]
    guess = [
        heading("3. Guess, and repeat"),
        caption("It scores every next token: click one to add it."),
        chart(
            probability_bars("The likeliest next tokens", labels, bars),
            "opening",
            buttons=appending,
        ),
    ]
    finding = say(
        "Of its {size:,} tokens, {title} finds {best} likeliest to come next, at {share}.",
        size=model.anatomy.vocabulary,
        title=model.title,
        best=chip(labels[0], "chosen"),
        share=chance(probs[0]),
    )
    return join(columns(read, compute, guess, style="home"), verdict(finding))


def tour() -> Markup:
    start = controls.link(
        "",
        [h("b", "Take the guided lesson"), h("span", "Predict, then see. About 50 minutes.")],
        "card lead",
        lesson="resume",
    )
    pages = [page for page in PAGES.values() if page.path]
    cards = (
        controls.link(
            page.path, [h("b", f"{number}. {page.title}"), h("span", page.question)], "card"
        )
        for number, page in enumerate(pages, 1)
    )
    return h("div.cards", start, cards)
