"""The decoding page's experiments: three temperatures, and a shrinking window."""

from dataclasses import replace

from core.decoding_checks import shrink_window, temperature_samples
from explorer.figures.chart import chart
from explorer.figures.charts import Line, lines
from explorer.runtime import jobs
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import columns, h, heading, strip, token
from explorer.ui.words import caption, chance, say, verdict
from explorer.views.moment import Moment

TEMPERATURES = 0.2, 0.8, 1.6
FACT = "The code word is tiger. Keep it safe and tell nobody at all. Remember, the code word is"


def temperatures(now: Moment, text: str) -> None:
    model, sampler = now.writer.model, replace(now.sampler, temperature=0.0)
    ui.show(
        caption(
            "Four samples from your prompt at each [[temperature]], with the seed, top-k and "
            "top-p set above."
        )
    )
    found = jobs.compute(temperature_samples, model, text, sampler, TEMPERATURES, slow=True)
    shown = (
        [
            heading(f"Temperature {heat}"),
            [h("p.prose", "…", h("b", model.vocabulary.text(ids))) for ids in samples],
        ]
        for heat, samples in found.items()
    )
    cold, _, hot = (len({token for ids in samples for token in ids}) for samples in found.values())
    finding = (
        "**A higher temperature brings variety.**" if hot > cold else "**Here it adds no variety.**"
    )
    counted = " The samples use {cold} different tokens at the lowest, and {hot} at the highest."
    ui.show(columns(*shown), verdict(say(finding + counted, cold=cold, hot=hot)))


def window(now: Moment, text: str) -> None:
    model = now.writer.model
    context = model.vocabulary.context
    _, size = controls.whole_number("window", "Window for the steps above", context, 1, context)
    answer, box = controls.word("answer_word", "The word to follow", hint="the top guess")
    example = controls.button("Use a text with a fact in it", text=FACT, answer_word="tiger")
    ui.show(
        caption(
            "Of your text, a model knows only what is in its [[window]]. Shrink that, and the "
            "first tokens fall out."
        ),
        controls.toolbar(box, size, None if text == FACT else example),
    )
    found = jobs.compute(shrink_window, model, text, answer, slow=True)
    at, total = found.steepest, len(found.tokens)
    lost = range(total - found.windows[at], total - found.windows[at + 1])
    line = Line("probability", found.windows, found.probs.tolist(), "gpt", dots=True)
    drawn = lines(
        "The answer's probability as the window shrinks",
        [line],
        "tokens in the window, shrinking →",
        "probability",
        x={"autorange": "reversed", "tickformat": "d", "dtick": max(1, total // 10)},
        y={"range": [0, 1]},
    )
    chips = (
        token(found.tokens, i, "future" if i in lost else "dropped" * (i < lost.start))
        for i in range(total)
    )
    falls = found.probs[at + 1] < found.probs[at] / 2
    finding = "With the whole text, {answer} has {whole}. "
    finding += "**Losing the marked {lost}**" if falls else "At worst, losing the marked {lost}"
    finding += " takes it from {before} to {after}."
    if falls and found.tokens.ids[lost.stop] == found.answer.ids[0]:
        finding += " The word is still there, but nothing before it now says what it is."
    sentence = say(
        finding,
        answer=token(found.answer, 0),
        whole=chance(found.probs[0]),
        lost="token" if len(lost) == 1 else "tokens",
        before=chance(found.probs[at]),
        after=chance(found.probs[at + 1]),
    )
    ui.show(strip(chips, "The text", "three-lines"), chart(drawn, "short"), verdict(sentence))
