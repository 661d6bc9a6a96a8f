"""The tab that asks what heads do."""

from functools import partial

from markupsafe import Markup

from core.head_jobs import (
    HeadId,
    best_induction,
    copy_test,
    find_heads,
    head_ids,
    induction_and_others,
    repeated_pattern,
)
from core.network.model import Model
from core.predictions import predict_all, scorable
from explorer.runtime.jobs import compute
from explorer.session.run import here
from explorer.ui import controls, forms, models
from explorer.ui.component import attempt, show
from explorer.ui.filling import meanwhile
from explorer.ui.markup import to_come
from explorer.views.mask import jobs, sample
from explorer.views.mask import settings as s
from explorer.views.samples import Sample
from pages.parts.mask_reading import attention_of


def chosen_head(model: Model, default: HeadId) -> HeadId:
    if here()[s.LAYER] is None:
        return default
    layer, head = here().index(s.LAYER, model.anatomy.layers), here()[s.HEAD] or 0
    return layer, min(head, model.anatomy.heads - 1)


def what_heads_do(question: str) -> None:
    text = here()[s.TEXT]
    model = models.gpt()
    heads = compute(find_heads, model)
    induction, others = induction_and_others(heads)
    if question == "jobs":
        show(controls.toolbar(forms.control(s.QUESTION)))
        show(jobs.jobs(heads, chosen_head(model, best_induction(heads))))
    elif question == "link":
        show(controls.toolbar(forms.control(s.QUESTION)))
        tokens = scorable(model, text)
        older = here().position(s.ONE_WORD, text, tokens.spans, min(1, len(tokens) - 2))
        newer = here().position(s.OTHER_WORD, text, tokens.spans, len(tokens) - 1)
        attention, pair = attention_of(s.GPT), (max(older, newer), min(older, newer))
        chosen = chosen_head(model, attention.strongest_head(*pair) or (0, 0))
        ranking = jobs.links(tokens, pair, attention.between(*pair), heads, chosen)
        show(jobs.two_words(tokens, older, newer), ranking)
    else:
        off = here().checked(
            s.OFF, lambda listed: set(listed) <= set(head_ids(heads)), s.OFF.expected
        )
        sets = {
            "None off": (),
            f"{len(induction)} induction": induction,
            f"{len(others)} others": others,
        }
        chosen = chosen_head(model, best_induction(heads))
        show(controls.toolbar(forms.control(s.QUESTION), jobs.switches(off, sets, chosen)))
        if off not in sets.values():
            sets["Your choice"] = off
        tests = {name: compute(copy_test, model, listed) for name, listed in sets.items()}

        def on_text() -> Markup:
            whole, without = (compute(predict_all, model, text, None, x) for x in ((), off))
            return jobs.on_your_text(whole, without, model.vocabulary.label)

        now = next(tests[name] for name, listed in sets.items() if listed == off)
        draw = partial(jobs.switched_off, heads, off, chosen, tests, now)
        with meanwhile(lambda: draw(to_come("Its guess"))):
            guess = attempt(on_text)
        show(draw(guess), jobs.copying_finding(off, tests, now))


def heads_code() -> Sample:
    model = models.gpt()
    heads = compute(find_heads, model)
    head = chosen_head(model, best_induction(heads))
    score = float(heads["induction"][head_ids(heads).index(head)])
    without = compute(copy_test, model, (head,))
    return sample.heads_sample(here()[s.GPT.model], repeated_pattern(model), head, score, without)
