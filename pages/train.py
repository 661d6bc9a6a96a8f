"""Train your own: how does a GPT learn, and can it cheat?"""

from markupsafe import Markup

from core.corpus import read_text
from core.errors import InputError
from core.limits import MAX_TRAINING_BYTES
from core.sampling import Sampler
from core.tiny.questions import reply
from core.training import Run, slow_step
from explorer.runtime.jobs import compute, once
from explorer.runtime.memo import remembered
from explorer.runtime.trainer import Progress
from explorer.session import run
from explorer.ui import controls, forms, reference
from explorer.ui.component import NeedsAnswer, attempt, show
from explorer.ui.markup import join
from explorer.ui.uploads import paste_or_upload
from explorer.views.train import model_file, prompt, sample, training, twins
from explorer.views.train import settings as s
from explorer.views.train import slow_step as slowly
from pages.parts.train_runs import train

here = run.here()


def recipe_controls() -> Markup:
    rates = {rate: f"{rate:g}" for rate in sorted({*s.RATES, here[s.RATE]})}
    fields = (
        controls.select(x, rates, here[x]) if x is s.RATE else forms.control(x) for x in s.RECIPE
    )
    changed = sum(here[setting] != setting.default for setting in s.RECIPE)
    label = f"Model settings ({changed} changed)" if changed else "Model settings"
    menu = controls.menu(label, fields, style="rare recipe")
    return join(forms.control(s.SOURCE), menu)


def live(as_twins: bool) -> Markup:
    progress = train(as_twins)
    saved, wanted = progress.run, progress.wanted
    if as_twins:
        drawn = remembered(twins.twins)(
            saved, wanted, compute(Run.attend, saved, twins.WATCHED_CHARS)
        )
    else:
        drawn = remembered(training.learning)(saved, wanted)
    return join(controls.toolbar(training.transport(progress)), drawn, training.notes(progress))


def answer(progress: Progress, text: str, twin: int) -> Markup:
    trained = progress.run
    if progress.busy or trained.trouble:
        return prompt.not_ready(progress)
    sampler = Sampler(**forms.values([s.TEMPERATURE, *s.FILTERS, s.SEED]))
    model, ids = trained.learners[twin].model, trained.corpus.encode(text)
    found = once(reply, model, trained.corpus, ids, sampler, prompt.WRITTEN_CHARS)
    in_use = [
        f"temperature {sampler.temperature:g}",
        *forms.in_words({x: here[x] for x in s.FILTERS}),
    ]
    layer, head = here.index(s.LAYER, model.config.layers), here.index(s.HEAD, model.config.heads)
    return prompt.reply(trained, text, found, sampler, in_use, layer, head)


def prompting() -> None:
    only_twins = here[s.TWINS_TRAINED] and not here[s.TRAINED]
    which = here[s.TWIN] or ("0" if only_twins else "single")
    try:
        progress = train(as_twins=which != "single")
    except InputError as error:
        way_out = controls.button("Go to its settings", s.PANEL.reset())
        raise NeedsAnswer(f"There is no model to prompt yet. {error}", way_out) from None
    text = here[s.PROMPT] or progress.run.corpus.text(progress.run.example()[:12])
    reseed = s.SEED.to(Sampler(seed=here[s.SEED]).reseeded(1).seed)
    show(
        controls.sentence(s.PROMPT, text, problem=here.problem(s.PROMPT)),
        controls.toolbar(
            training.transport(progress, brief=True),
            controls.control(s.TWIN, which),
            controls.button("Roll again", reseed, enabled=here[s.TEMPERATURE] > 0),
            forms.control(s.TEMPERATURE),
            forms.folded("More settings", *s.FILTERS, s.SEED),
            id="prompting",
        ),
    )
    show(attempt(lambda: answer(progress, text, 1 if which == "1" else 0)))


match here[s.PANEL]:
    case "train" | "twins" as panel:
        show(controls.toolbar(recipe_controls(), id="recipe"))
        own = here[s.SOURCE] == "own"
        if not own or paste_or_upload(s.CORPUS, read_text, MAX_TRAINING_BYTES, s.READ_AS):
            show(live(as_twins=panel == "twins"))
    case "step":
        phase, updates = here[s.PHASE], here[s.UPDATES]
        show(forms.sentence(s.WORD), slowly.buttons(phase, updates))
        show(slowly.slow_step(compute(slow_step, here[s.WORD], updates), phase, updates))
    case "prompt":
        prompting()
    case "file":
        show(model_file.model_file())
    case "code":
        reference.code(*sample.sample(here[s.WORD], compute(slow_step, here[s.WORD], 1)))
