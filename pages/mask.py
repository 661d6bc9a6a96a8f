"""Mask auditor: which tokens is each token allowed to read?"""

import streamlit as st

from core.attention import attend
from explorer.runtime import jobs
from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.hints import token_hints
from explorer.ui.panels import panels
from explorer.views import breaking, leak, mask, samples
from explorer.views.audit import audit

EXAMPLES = {
    "The robot": "The robot lifted the heavy ball",
    "The cat": "The cat sat on the mat and looked out the window",
    "A pronoun": "The trophy did not fit because it was too big",
    "Repeats": "one two three one two three",
}
WHY = """\
GPT is trained to predict the next [[token]] at every position of a text, all in one pass. The
next token is right there in the input, so without a mask the model could simply copy it.

Each [[head]] scores every pair of tokens: the reader's [[query]] times the other's [[key]]. The
[[causal]] mask then writes −∞ over every later token. [[Softmax]] raises e to each score, and e
to the −∞ is exactly 0, so the future gets no weight and the rest of the row sums to 1.

BERT needs no such mask. It is trained to fill in blanks, and the hidden token is simply not in
its input, so it can be [[bidirectional]]."""
FORMULA = r"""\text{weights} =
\operatorname{softmax}\!\left(\frac{QK^\top}{\sqrt{d}} + M\right)
\qquad M_{ij} = \begin{cases} 0 & j \le i \\ -\infty & j > i \end{cases}
\qquad d = \text{head size}"""

text, box = controls.sentence(EXAMPLES)
mode, stage, bar = mask.controls_bar()
ui.show(box, bar)

first = audit(picker.chosen(causal=mode != "bert"), text, stage)
audits = [first]
if mode == "both":
    audits.append(audit(picker.chosen(causal=False), text, stage, "bert_"))
picture = mask.side_by_side(*audits) if mode == "both" else mask.alone(first)
ui.show(picture, mask.hints(*audits), token_hints(audits[-1].tokens, first.tokens))
jobs.ahead(lambda: (frame for seen in audits for frame in mask.frames(seen)))


def code() -> samples.Sample:
    run = jobs.compute(attend, models.model(first.listing), text)
    weights = run.weights(first.layer, first.head, [first.row])[0]
    return samples.attention_row(first.listing, text, first.layer, first.head, first.row, weights)


experiments = {
    "leak": ("Leak test", lambda: leak.experiment(text)),
    "break": ("Break the mask", lambda: breaking.experiment(text)),
}
panels(experiments, WHY, FORMULA, code)

for seen in audits:
    if seen.attention is None:  # the rule is on screen; wait for the model, then add the heads
        models.model(seen.listing)
        st.rerun()
