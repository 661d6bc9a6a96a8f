"""Step-by-step decoding: how does one guess become a text?"""

from core.branches import ids_of
from explorer.runtime import jobs
from explorer.runtime.writer import Writer
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.hints import token_hints
from explorer.ui.panels import panels
from explorer.views import branches, decoding, decoding_experiments, paths, samples
from explorer.views.decoding_controls import FAST_STEPS
from explorer.views.moment import Moment

EXAMPLES = {
    "A fact": "The capital of France is",
    "A story": "Once upon a time, there was a",
    "A loop": "I love you and you love me and",
    "Code": "def add(a, b):\n    return",
}
WHY = """\
The model only ever does one thing: it gives every [[token]] in its vocabulary a score, called a
[[logit]], for coming next. To write, we choose one token, append it and ask again. Each choice
depends on the last, so the steps cannot run in parallel.

[[Temperature]] divides the logits before [[softmax]]. It sharpens or flattens the probabilities
but never reorders them, so the top guess and the [[top-k]] set stay the same. The [[top-p]] set
does change. What survives is scaled to sum to 1, and one token is drawn.

A step does not re-read the text: earlier tokens' keys and values wait in a cache. Only once the
[[context]] is full, and the [[window]] slides, must it all be read again."""
FORMULA = r"""p_i = \frac{e^{z_i / \tau}}{\sum_j e^{z_j / \tau}}
\qquad z = \text{logits},\; \tau = \text{temperature}"""

text, box = controls.sentence(EXAMPLES)
ui.show(box)

model = models.gpt()
tokens = model.vocabulary.tokenize(text)
context = model.vocabulary.context
writer = Writer(model, tokens.ids, state.number("window", context, 1, context))
sampler, sampling = controls.sampler()
word, lookup = controls.word("word", "Look up a word", hint="Paris")

path = paths.read_path(model)
writer.entries(path)
path = writer.continued(path, sampler, state.number("more", 0, 0, FAST_STEPS))
racing = state.take("more")
tried = paths.keep(model, path)

now = Moment(writer, path, sampler, word)
ui.show(decoding.picture(now, sampling, lookup))
ui.show(token_hints(tokens), decoding.hints(now), decoding.log(now))
if not racing:
    jobs.ahead(lambda: decoding.frames(now))


def code() -> samples.Sample:
    probs = now.draw.probs if sampler.temperature else now.context.next.probs
    return samples.decoding_step(picker.chosen(), text, ids_of(path), writer.window, sampler, probs)


experiments = {
    "branches": ("Branches", lambda: branches.tree(now, tried)),
    "temperatures": ("Three temperatures", lambda: decoding_experiments.temperatures(now, text)),
    "window": ("Shrink the window", lambda: decoding_experiments.window(now, text)),
}
panels(experiments, WHY, FORMULA, code)
