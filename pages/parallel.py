"""Parallel prediction: how can one pass predict every next token at once?"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from markupsafe import Markup

from core.errors import InputError
from core.network.forward import Mask
from core.parallel_checks import prefix_check, shift_check
from core.predictions import log_probability, predict_all
from explorer.runtime.jobs import compute
from explorer.session import run
from explorer.session.settings import Position
from explorer.ui import controls, forms, frames, models, reference
from explorer.ui.component import message, show
from explorer.ui.filling import filling, meanwhile
from explorer.ui.markup import columns, picture, to_come
from explorer.ui.settings import GPT_MODEL
from explorer.views.parallel import comparison, experiments, sample
from explorer.views.parallel import picture as view
from explorer.views.parallel import settings as s

here = run.here()
text, panel = here[s.TEXT], here[s.PANEL]
if panel == "compare":
    show(columns(forms.sentence(s.TEXT), forms.sentence(s.SECOND)))
elif panel == "passes":
    show(forms.sentence(s.TEXT), controls.toolbar(forms.control(s.MASK)))
else:
    show(forms.sentence(s.TEXT))

model = models.gpt()


def score(text: str, setting: Position) -> view.Scored:
    found = compute(predict_all, model, text)
    at = here.position(setting, text, found.tokens.spans, default=min(2, len(found.ranks) - 1))
    return view.Scored(model.vocabulary, found, setting, at)


def other_positions(
    texts: Iterable[view.Scored], draw: Callable[[view.Scored], Markup]
) -> frames.Frames:
    for scored in texts:
        if len(scored.found.tokens) <= view.MOST_ROWS:
            for at in range(len(scored.found.tokens)):
                yield scored.setting.to(at), draw(replace(scored, at=at))


def compare() -> None:
    """Each text is scored by itself, so that a fault in one leaves the other's result."""
    results: list[comparison.Compared | InputError] = []

    def scored_so_far() -> list[comparison.Compared]:
        return [result for result in results if not isinstance(result, InputError)]

    def halves() -> Markup:
        done = scored_so_far()
        drawn = [
            message(x) if isinstance(x, InputError) else comparison.half(x, done) for x in results
        ]
        waiting = [to_come("The first text"), to_come("The second text")][len(results) :]
        return picture(columns(*drawn, *waiting, style="compared"))

    for each, setting in (text, s.AT), (here[s.SECOND], s.SECOND_AT):
        try:
            with meanwhile(halves):
                scored = score(each, setting)
                results.append(comparison.Compared(scored, compute(log_probability, model, each)))
        except InputError as error:
            results.append(error)
    both = scored_so_far()
    finding = comparison.finding(*both) if len(both) == 2 else None
    show(halves(), finding, comparison.hints(both))
    frames.offer(lambda: other_positions([each.scored for each in both], comparison.moving_parts))


match panel:
    case "guesses":
        scored = score(text, s.AT)
        show(view.every_guess(scored))
        frames.offer(lambda: other_positions([scored], view.moving_parts))
    case "compare":
        compare()
    case "passes":
        mask: Mask | None = "bidirectional" if here[s.MASK] == "bidirectional" else None
        with filling(lambda part: experiments.one_or_many(model.vocabulary, part, whole=False)):
            checked = compute(prefix_check, model, text, mask, slow=True)
        show(experiments.one_or_many(model.vocabulary, checked))
    case "shift":
        show(experiments.shift(compute(shift_check, model, text)))
    case "table":
        show(view.numbers(compute(predict_all, model, text)))
    case "code":
        reference.code(*sample.sample(here[GPT_MODEL], text, compute(predict_all, model, text)))
