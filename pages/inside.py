"""Inside the model: what happens between the text and the probabilities?"""

from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.hints import token_hints
from explorer.ui.markup import h
from explorer.ui.panels import panels
from explorer.views import inside, inside_experiments, inside_layer, samples
from explorer.views.inside_stages import OUTER

EXAMPLES = {
    "Jessie": "Jessie ordered a",
    "A landmark": "Big Ben is in",
    "A pattern": "red, blue, red,",
}
WHY = """\
Each [[token]] travels as one vector of D numbers. Every layer reads that vector and adds to it,
so the shape never changes, and layers can be stacked.

A layer, also called a transformer block, has two parts. Attention is the only place where
tokens exchange anything: each fetches from itself and earlier ones. The feed-forward network
then works on each token alone.

At the end, the vector is scored against the whole vocabulary. B is the batch, T the tokens, D
the width, H the heads, d the head size, F the feed-forward width and V the vocabulary."""
FORMULA = r"""(B, T) \xrightarrow{\text{embed}} (B, T, D) \xrightarrow{\text{layers}} (B, T, D)
\xrightarrow{\text{output head}} (B, T, V)"""

text, box = controls.sentence(EXAMPLES)
ui.show(box)

seen = inside.follow(models.gpt(), text)
ui.show(inside.flow(seen), inside.summary(seen))
stage = OUTER[seen.stage](seen) if seen.stage in OUTER else inside_layer.opened(seen, text)
ui.show(h("div.opened", stage), token_hints(seen.traced.tokens))


def code() -> samples.Sample:
    ((token, _, probability),) = seen.guesses(1)
    return samples.next_token(picker.chosen(), text, seen.at, token, probability)


experiments = {
    "lens": ("Guess after each layer", lambda: inside_experiments.lens(seen)),
    "position": ("What position adds", lambda: inside_experiments.two_positions(seen)),
    "shapes": ("Shape calculator", inside_experiments.calculator),
}
panels(experiments, WHY, FORMULA, code)
