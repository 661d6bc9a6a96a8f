"""Home: the whole model in one picture."""

from markupsafe import Markup

from core.branches import MAX_STEPS, Move, Path, ids_of
from core.causes import probability_without
from core.inside import Lens, Trace, logit_lens, record, span_around
from core.sampling import Draw, Sampler
from explorer.runtime.jobs import QUICK_TOKENS, compute
from explorer.session import run
from explorer.ui import controls, forms, frames, models
from explorer.ui.component import show
from explorer.ui.hints import token_hints
from explorer.ui.markup import join
from explorer.views.flow.focus import Focus
from explorer.views.home import picture, sentences
from explorer.views.home import settings as s
from explorer.views.home.links import links
from explorer.views.steps import coming, plainly

here = run.here()
begun = bool(here[s.STEPS] or here.requests(s.STEP))
inside = here[s.INSIDE]
slider = forms.control(s.TEMPERATURE) if inside == "all" or here[s.TEMPERATURE] else None
show(forms.sentence(s.TEXT, sentences.transport(begun), slider))

text, model = here[s.TEXT], models.gpt()
prompt = model.vocabulary.tokenize(text)
room = min(MAX_STEPS, model.vocabulary.limit - len(prompt))


def steps() -> Path:
    def fits(path: Path) -> bool:
        return len(path) <= room and max(ids_of(path)) < model.anatomy.vocabulary

    return here.checked(s.STEPS, fits, s.STEPS.expected)


def whole_pass(path: Path) -> Trace:
    ids = prompt.ids + ids_of(path)
    return compute(record, model, ids, span_around(len(ids) - 1, len(ids)))


def next_token(path: Path, temperature: float) -> Draw | None:
    if len(path) >= room or (path and path[-1].token in model.end_ids):
        return None
    traced = whole_pass(path)
    return traced.prediction(traced.positions[-1]).draw(Sampler(temperature), len(path))


for request in here.requests(s.STEP, s.BACK):
    path = steps()
    if request.command is s.BACK:
        path = path[:-1]
    for _ in range(request.argument if request.command is s.STEP else 0):
        if drawn := next_token(path, here[s.TEMPERATURE]):
            path += (Move(drawn.token_id),)
    here.complete(request, s.STEPS.to(path))

path = steps()
traced = whole_pass(path)
chosen = here.checked(s.AT, lambda at: at in traced.positions, "one of the last positions")
at = traced.positions[-1] if chosen is None else chosen
telling_layer, telling_head = traced.telling_head()
layer = here.index(s.LAYER, model.anatomy.layers, telling_layer)
head = here.index(s.HEAD, model.anatomy.heads, telling_head)
focus = Focus(model, traced, at, layer, head)
draw = next_token(path, here[s.TEMPERATURE])


def in_the_box(draw: Draw | None) -> Markup:
    written = plainly(model.vocabulary.prose(traced.tokens.ids)[len(prompt) :])
    ghost = draw and coming(focus.guess_label(traced.positions[-1], draw.token_id))
    return controls.continued(s.TEXT, text, [written, ghost])


def without_what_it_reads() -> sentences.Deleted | None:
    read, _ = traced.most_read(at, layer, head)
    if not read < at < QUICK_TOKENS:  # it takes one more pass, which a long text would feel
        return None
    top, so_far = focus.guesses(at, 1)[0][0], traced.tokens.ids[: at + 1]
    (prob,) = compute(probability_without, model, so_far, top, (range(read, read + 1),))
    return sentences.Deleted(read, float(prob))


def likely_next(lens: Lens, deleted: sentences.Deleted | None) -> frames.Frames:
    for near in focus.neighbours():
        card = picture.layer(near, lens, links(near, text, path, here[s.TEMPERATURE]))
        yield s.LAYER.to(near.layer) | s.HEAD.to(near.head), card
    for temperature in s.TEMPERATURE.stops:
        then = next_token(path, temperature)
        parts = picture.outcomes(focus, then), picture.loop(focus, then), in_the_box(then)
        told = sentences.finding(focus, then, deleted), controls.shown(s.TEMPERATURE, temperature)
        yield s.TEMPERATURE.to(temperature), join(parts, told)


onward = links(focus, text, path, here[s.TEMPERATURE])
if inside != "all":
    closed = inside == "closed"
    middle = picture.lid(focus) if closed else picture.one_head(focus, onward)
    show(picture.simple_model(focus, middle, draw, onward), in_the_box(draw))
    deleted = None if closed else without_what_it_reads()
    show(sentences.guess(focus, draw) if closed else sentences.finding(focus, draw, deleted))
    show(sentences.ending(focus, draw is None), token_hints(prompt))
else:
    lens = compute(logit_lens, model, traced, range(at, at + 1))
    show(picture.whole_model(focus, lens, draw, onward, stepped=bool(path)), in_the_box(draw))
    deleted = without_what_it_reads()
    show(sentences.finding(focus, draw, deleted))
    by_rule, why = (layer, head) == (telling_layer, telling_head), onward["why"][1]
    show(sentences.footnote(focus, by_rule, draw is None, why), token_hints(prompt))
    frames.offer(lambda: likely_next(lens, deleted))
