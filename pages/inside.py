"""Inside the model: what happens between the text and the probabilities?"""

from core.inside import (
    at_two_positions,
    logit_lens,
    record,
    require_usual_wiring,
    shapes,
    span_around,
)
from explorer.runtime.jobs import QUICK_TOKENS, compute
from explorer.session import run
from explorer.ui import controls, forms, models, reference
from explorer.ui.component import show
from explorer.ui.hints import token_hints
from explorer.ui.settings import GPT_MODEL
from explorer.views.flow.focus import Focus
from explorer.views.inside import experiments, picture
from explorer.views.inside import settings as s
from explorer.views.inside.sample import sample

here = run.here()
text = here[s.TEXT]


def follow() -> Focus:
    """Show the text box, run the text, and follow the chosen token through it."""
    show(forms.sentence(s.TEXT))
    model = models.gpt()
    tokens = model.vocabulary.tokenize(text)
    at = here.position(s.AT, text, tokens.spans, default=len(tokens) - 1)
    traced = compute(record, model, tokens.ids, span_around(at, len(tokens)))
    telling_layer, telling_head = traced.telling_head()
    layer = here.index(s.LAYER, model.anatomy.layers, telling_layer)
    return Focus(model, traced, at, layer, here.index(s.HEAD, model.anatomy.heads, telling_head))


match here[s.PANEL]:
    case "through":
        focus, stage, maths = follow(), here[s.STAGE], here[s.MATHS]
        require_usual_wiring(focus.model, focus.traced)
        if stage == "layer":
            spans = focus.model.vocabulary.tokenize(text).spans
            other = here.position(s.OTHER, text, spans, default=focus.at)
            opened = picture.opened_layer(focus, here[s.PART], other, text, maths)
        else:
            opened = picture.opened_stage(focus, stage, maths)
        hints = token_hints(focus.traced.tokens)
        show(picture.zoomed(focus, stage, opened), picture.finding(focus), hints)
    case "lens":
        focus = follow()
        lens = compute(logit_lens, focus.model, focus.traced, experiments.lens_positions(focus))
        show(picture.token_picker(focus, fewest=2), experiments.lens(focus, lens))
    case "position":
        focus, places = follow(), (here[s.FIRST], here[s.SECOND])
        show(
            picture.token_picker(focus, fewest=2),
            controls.toolbar(forms.control(s.FIRST, s.SECOND)),
        )
        token, slow = focus.traced.tokens.ids[focus.at], max(places) > QUICK_TOKENS
        found = compute(at_two_positions, focus.model, token, places[0], places[1], slow=slow)
        show(experiments.two_positions(focus, found, places))
    case "shapes":
        sizes = s.BATCH, s.TOKENS, s.WIDTH, s.VOCABULARY
        show(controls.toolbar(forms.control(*sizes)))
        show(experiments.shapes(shapes(*(here[size] for size in sizes))))
    case "code":
        reference.code(*sample(here[GPT_MODEL], text, follow()))
