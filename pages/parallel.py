"""Parallel prediction: how can one pass predict every next token at once?"""

from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.hints import token_hints
from explorer.ui.markup import columns
from explorer.ui.panels import panels
from explorer.views import parallel, parallel_experiments, samples

PANGRAM = "The quick brown fox jumps over the lazy dog"
EXAMPLES = {
    "The cat": "The cat sat on the mat and looked out the window",
    "Counting": "Monday, Tuesday, Wednesday, Thursday, Friday",
    "A paragraph": (
        "The lighthouse keeper climbed the stairs every evening to light the lamp. One night a "
        "storm broke the window, and a small wet penguin walked in. The keeper gave the penguin a "
        "cup of tea, and together they kept the lamp burning until the morning."
    ),
}
WHY = """\
In training, the whole text is known. Because of the mask, each position sees only its own
prefix, exactly as it would if the text ended there. So one pass over T [[tokens]] gives T
honest predictions: that is what makes training efficient.

The targets are the inputs shifted by one. The last position has [[logits]] too, but no target,
so T − 1 predictions are scored. The [[loss]] is their mean [[surprise]].

Generating cannot work this way. There, the next token does not exist until the model has chosen
it."""
FORMULA = r"""\text{loss} = -\frac{1}{T-1} \sum_{t=0}^{T-2} \ln p(x_{t+1} \mid x_0 \dots x_t)
\qquad \text{perplexity} = e^{\text{loss}}"""

comparing = state.flag("compare")
switch = controls.button(
    "One text" if comparing else "Compare two texts", "small", compare=int(not comparing)
)
text, box = controls.sentence(EXAMPLES, extra=None if comparing else switch)
if comparing:
    second, second_box = controls.sentence({"The pangram": PANGRAM}, "second", extra=switch)
    box = columns(box, second_box)
ui.show(box)

model = models.gpt()
texts = [parallel.score(model, text)]
if comparing:
    texts.append(parallel.score(model, second, "second_at"))
found = texts[0].found
picture = parallel.side_by_side(*texts) if comparing else parallel.alone(texts[0])
ui.show(picture, token_hints(*(scored.found.tokens for scored in texts)))
jobs.ahead(lambda: (frame for scored in texts for frame in parallel.frames(scored)))

experiments = {
    "passes": ("One pass or many", lambda: parallel_experiments.one_or_many(model, text)),
    "shift": ("Shift the targets", lambda: parallel_experiments.shift(model, text)),
    "table": ("Every position", lambda: ui.show(parallel.every_position(found))),
}
panels(
    experiments,
    WHY,
    FORMULA,
    lambda: samples.parallel(picker.chosen(), text, found.loss, found.hits(1)),
)
