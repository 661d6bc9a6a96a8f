"""Train your own: how does a GPT learn, and can it cheat?"""

import inspect

import streamlit as st

from core.tiny import gpt as tiny_gpt
from core.training import slow_step as take_slow_step
from explorer.runtime import jobs
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.panels import panels
from explorer.views import samples, slow_step, tiny_model, training

VIEWS = {
    "step": "One step, slowly",
    "train": "Train a model",
    "twins": "The twins: mask or no mask",
}
EXAMPLES = {"hello": "hello", "banana": "banana"}
WHY = """\
Training repeats one small step: take a batch of text, predict each next character, measure the
[[loss]], and nudge every [[parameter]] in the direction that lowers it.

The model learns whatever lowers that loss. With the mask, the only way is to learn the
language. Without it, the answer sits one place to the right, and copying is far easier.

When the cheater has to write, there is nothing on the right to copy. So a low training loss is
no proof of a good model: judge it on [[held-out]] text, under the conditions in which it will
be used."""
FORMULA = r"""w \leftarrow w - \text{rate} \times \frac{\partial\, \text{loss}}{\partial w}
\qquad w = \text{a parameter (AdamW also smooths and rescales each step)}"""

view, buttons = controls.choose("view", "View", VIEWS)
word, box = controls.sentence(EXAMPLES)
ui.show(controls.toolbar(buttons, box if view == "step" else None))

live = None
with ui.explained():
    if view == "step":
        ui.show(slow_step.picture(word))
    else:
        live = training.choose(twins=view == "twins")
        ui.show(training.picture(live))
        if view == "twins" and live.run.steps and not live.running and not live.run.trouble:
            ui.show(tiny_model.stripe(live))


def code() -> samples.Sample:
    step = jobs.compute(take_slow_step, word, 1)
    return samples.slow_step(word, step.losses(step.before).mean())


def model_file() -> None:
    st.code(inspect.getsource(tiny_gpt))


experiments = {
    "prompt": ("Prompt your model", lambda: tiny_model.prompt(live)),
    "file": ("The whole model, in one file", model_file),
}
panels(experiments, WHY, FORMULA, code)
