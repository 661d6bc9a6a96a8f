"""Step-by-step decoding: how does one guess become a text?"""

from dataclasses import replace

from markupsafe import Markup

from core.branches import Path, ids_of
from core.causes import Influence, influence_on, runs_for
from core.decoding import spellings
from core.decoding_checks import shrink_window, temperature_samples
from core.sampling import Sampler
from explorer.runtime.jobs import compute
from explorer.runtime.writer import Writer, Writing
from explorer.session import run
from explorer.ui import controls, forms, frames, models, reference
from explorer.ui.component import attempt, show
from explorer.ui.filling import filling
from explorer.ui.hints import token_hints
from explorer.ui.markup import join, picture
from explorer.ui.settings import GPT_MODEL
from explorer.views.decoding import branches, experiments, sample
from explorer.views.decoding import picture as view
from explorer.views.decoding import settings as s
from explorer.views.decoding.causes import causes
from explorer.views.steps import in_the_box
from pages.parts.decoding_steps import obey, sampler, steps, tree

here = run.here()
show(forms.sentence(s.TEXT))

text, model = here[s.TEXT], models.gpt()
tokens, context = model.vocabulary.tokenize(text), model.vocabulary.context
window = here.checked(s.WINDOW, lambda size: size <= context, f"at most {context:,}") or context
writer = Writer(model, tokens.ids, window)
obey(writer)


def moving_parts(path: Path, by: Sampler) -> tuple[Markup, ...]:
    """All that a step or another temperature changes."""
    writing, word = writer.writing(path, by), here[s.LOOKED_UP]
    in_use = forms.in_words({setting: getattr(by, setting.name) for setting in s.SAMPLING})
    return (
        view.transport(writing),
        view.choice(writing, in_use),
        attempt(
            lambda: view.looked_up(writing, spellings(model, writing.context, word) if word else [])
        ),
        view.finding(writing),
        view.hints(writing),
        in_the_box(s.TEXT, text, writing),
    )


def likely_next() -> frames.Frames:
    path, now = steps(writer), sampler()
    onward = writer.continued(path, now, 1)
    if onward != path and writer.look_ahead(ids_of(onward)):
        yield s.STEP(), join(moving_parts(onward, now))
    if path:
        yield s.BACK(), join(moving_parts(path[:-1], now))
    for temperature in s.TEMPERATURE.stops:
        parts = moving_parts(path, replace(now, temperature=temperature))
        yield s.TEMPERATURE.to(temperature), join(parts, controls.shown(s.TEMPERATURE, temperature))


def what_it_needs(writing: Writing) -> Influence:
    read, word = writing.context, here[s.FOLLOWED]
    token = spellings(model, read, word)[0].ids[0] if word else writing.draw.token_id
    return compute(influence_on, model, read, token, runs_for(model, read.next.ids), slow=True)


window_note = view.window_note(context, window)
match here[s.PANEL]:
    case "write":
        transport, dice, lookup, *rest = moving_parts(steps(writer), sampler())
        rare = forms.folded("More settings", *s.FILTERS, s.SEED, s.WINDOW)
        bar = controls.toolbar(
            transport, forms.control(s.TEMPERATURE), rare, forms.control(s.LOOKED_UP)
        )
        show(bar, lookup, picture(dice), rest, window_note, token_hints(tokens))
        frames.offer(likely_next)
    case "cause":
        writing = writer.writing(steps(writer), sampler())
        bar = controls.toolbar(view.stepping(writing), forms.control(s.FOLLOWED), style="inline")
        show(bar, in_the_box(s.TEXT, text, writing))
        with filling(lambda part: causes(model.vocabulary, part, whole=False)):
            needed = what_it_needs(writing)
        show(causes(model.vocabulary, needed), window_note)
    case "branches":
        writing = writer.writing(steps(writer), sampler())
        logs = {branch: writer.log(branch) for branch in tree(writer)}
        show(branches.tree(writing, logs), window_note, in_the_box(s.TEXT, text, writing))
    case "temperatures":
        roll = controls.button("Roll again", s.SEED.to(sampler().reseeded(4).seed), "primary")
        show(controls.toolbar(roll, forms.folded("More settings", *s.FILTERS, s.SEED, s.WINDOW)))
        base, chosen = replace(sampler(), temperature=0.0), tuple(experiments.TEMPERATURES)
        with filling(lambda part: experiments.temperatures(model.vocabulary, part, whole=False)):
            samples = compute(temperature_samples, model, text, base, chosen, 4, window, slow=True)
        show(experiments.temperatures(model.vocabulary, samples), window_note)
    case "window":
        show(controls.toolbar(forms.control(s.FOLLOWED), style="inline"))
        with filling(lambda part: experiments.window(text, part, whole=False)):
            found = compute(shrink_window, model, text, here[s.FOLLOWED], slow=True)
        show(experiments.window(text, found))
    case "code":
        show(controls.toolbar(forms.control(s.SAMPLE)))
        writing = writer.writing(steps(writer), sampler())
        if here[s.SAMPLE] == "cause":
            reference.code(*sample.cause_sample(here[GPT_MODEL], what_it_needs(writing)))
        else:
            reference.code(*sample.sample(here[GPT_MODEL], text, writing))
