"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
[[BERT]] and [[GPT]] are built from the same kind of [[layer]]: [[attention]], then
[[feed-forward]]. They differ in the [[mask]], which is only a rule about who may read whom. It has
no [[parameters]], so the two models can share every size and still do different jobs.

BERT learns by filling in blanks, so it may read both sides of each one. That suits understanding a
finished text. GPT learns by guessing the next [[token]], so it must not read ahead. A model built
this way is called [[decoder-only]]. It can write, and it gets a lesson at every position of a text,
where BERT gets one only at the blanks.

All the other differences are choices that either kind of model could make."""
FORMULA = r"""\text{BERT: } p(x_t \mid x_0 \dots x_{t-1},\; x_{t+1} \dots x_{T-1})
\qquad \text{GPT: } p(x_t \mid x_0 \dots x_{t-1})"""
