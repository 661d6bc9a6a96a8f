"""The decoding page's experiments: three temperatures, and a shrinking window."""

from collections.abc import Mapping

from markupsafe import Markup

from core.decoding_checks import Forgetting, variety
from core.text.tokens import Ids, Vocabulary
from explorer.figures.chart import chart
from explorer.figures.experiments import forgetting_curve
from explorer.ui.markup import columns, h, heading, join, picture
from explorer.ui.words import caption, chance, count, named, say, verdict

TEMPERATURES = {0.2: "cautious", 0.8: "lively", 1.6: "wild"}


def temperatures(
    vocabulary: Vocabulary, samples: Mapping[float, list[Ids]], whole: bool = True
) -> Markup:
    style = "p.prose" if whole else "p.prose.unfinished"
    shown = (
        [
            heading(f"Temperature {temperature}", h("small", TEMPERATURES[temperature])),
            [h(style, "…", h("b", vocabulary.text(ids)), dir="auto") for ids in texts],
        ]
        for temperature, texts in samples.items()
    )
    intro = caption("The model continues your text four times at each temperature.")
    drawn = picture(intro, columns(*shown, style="samples"))
    if not whole:
        return drawn
    cold, _, hot = map(variety, samples.values())
    claim = "A higher temperature brings variety." if hot > cold else "Here it adds no variety."
    finding = say(
        "**{claim}** The samples use {cold} at the lowest [[temperature]], and {hot} at the "
        "highest.",
        claim=claim,
        cold=count(cold, "different token"),
        hot=hot,
    )
    return join(drawn, verdict(finding))


def window(text: str, found: Forgetting, whole: bool = True) -> Markup:
    intro = caption(
        "A model knows only what is in its [[window]]. As that shrinks, the start falls out."
    )
    curve = chart(forgetting_curve(found))
    if not whole:
        return picture(intro, h("p.prose.excerpt", text[:400], dir="auto"), curve)
    at, lost = found.steepest, found.lost
    before, after = found.probs[at : at + 2]
    answer = named(found.answer.labels[0])
    start, end = found.tokens.spans[lost.start][0], found.tokens.spans[lost.stop - 1][1]
    cut = h("span.dropped", text[:start][-200:]), h("mark", text[start:end]), text[end:][:200]
    template = "With the whole text, {answer} has {whole}. "
    if after < before / 2:
        template += "**When the marked {lost} out**, it drops from {before} to {after}."
        if found.tokens.ids[lost.stop] == found.answer.ids[0]:
            template += " The word is still there, but nothing before it now says what it is."
    else:
        template += "With only the last token to go on, it has {last}."
    finding = say(
        template,
        answer=answer,
        whole=chance(found.probs[0]),
        lost="token falls" if len(lost) == 1 else "tokens fall",
        before=chance(before),
        after=chance(after),
        last=chance(found.probs[-1]),
    )
    return join(picture(intro, h("p.prose.excerpt", cut, dir="auto"), curve), verdict(finding))
