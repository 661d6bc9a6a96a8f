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
inside, temperature = here[s.INSIDE], here[s.TEMPERATURE]
slider = forms.control(s.TEMPERATURE) if inside == "all" or temperature else None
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
        if drawn := next_token(path, temperature):
            path += (Move(drawn.token_id),)
    here.complete(request, s.STEPS.to(path))


def focus_on(path: Path, at: int | None = None) -> Focus:
    traced = whole_pass(path)
    telling_layer, telling_head = traced.telling_head()
    layer = here.index(s.LAYER, model.anatomy.layers, telling_layer)
    head = here.index(s.HEAD, model.anatomy.heads, telling_head)
    return Focus(model, traced, traced.positions[-1] if at is None else at, layer, head)


def lens_of(focus: Focus) -> Lens:
    return compute(logit_lens, model, focus.traced, range(focus.at, focus.at + 1))


def in_the_box(focus: Focus, draw: Draw | None) -> Markup:
    written = plainly(model.vocabulary.prose(focus.traced.tokens.ids)[len(prompt) :])
    ghost = draw and coming(focus.guess_label(focus.traced.positions[-1], draw.token_id))
    return controls.continued(s.TEXT, text, [written, ghost])


def drawn_whole(focus: Focus, path: Path) -> Markup:
    draw, onward = next_token(path, temperature), links(focus, text, path, temperature)
    whole = picture.whole_model(focus, lens_of(focus), draw, onward, stepped=bool(path))
    return join(whole, in_the_box(focus, draw))


def without_what_it_reads(focus: Focus) -> sentences.Deleted | None:
    read, _ = focus.traced.most_read(focus.at, focus.layer, focus.head)
    if not read < focus.at < QUICK_TOKENS:  # it takes one more pass, which a long text would feel
        return None
    top, so_far = focus.guesses(focus.at, 1)[0][0], focus.traced.tokens.ids[: focus.at + 1]
    (prob,) = compute(probability_without, model, so_far, top, (range(read, read + 1),))
    return sentences.Deleted(read, float(prob))


def likely_next() -> frames.Frames:
    if draw and len(focus.traced.tokens) < QUICK_TOKENS:
        further = (*path, Move(draw.token_id))
        ahead, then = focus_on(further), next_token(further, temperature)
        said = sentences.finding(ahead, then, without_what_it_reads(ahead))
        yield s.STEP(), join(drawn_whole(ahead, further), said)
    for near in focus.neighbours():
        card = picture.layer(near, lens_of(focus), links(near, text, path, temperature))
        yield s.LAYER.to(near.layer) | s.HEAD.to(near.head), card
    for other in s.TEMPERATURE.stops:
        then = next_token(path, other)
        parts = picture.outcomes(focus, then), picture.loop(focus, then), in_the_box(focus, then)
        told = sentences.finding(focus, then, deleted), controls.shown(s.TEMPERATURE, other)
        yield s.TEMPERATURE.to(other), join(parts, told)


path = steps()
traced = whole_pass(path).positions
focus = focus_on(path, here.checked(s.AT, lambda at: at in traced, "one of the last positions"))
draw, onward = next_token(path, temperature), links(focus, text, path, temperature)
if inside != "all":
    closed = inside == "closed"
    middle = picture.lid(focus) if closed else picture.one_head(focus, onward)
    show(picture.simple_model(focus, middle, draw, onward), in_the_box(focus, draw))
    deleted = None if closed else without_what_it_reads(focus)
    show(sentences.guess(focus, draw) if closed else sentences.finding(focus, draw, deleted))
    show(sentences.ending(focus, draw is None), token_hints(prompt))
else:
    show(drawn_whole(focus, path))
    deleted = without_what_it_reads(focus)
    show(sentences.finding(focus, draw, deleted))
    by_rule = (focus.layer, focus.head) == focus.traced.telling_head()
    show(sentences.footnote(focus, by_rule, draw is None, onward["why"][1]), token_hints(prompt))
    frames.offer(likely_next)
