"""The decoding page's picture: the text so far, the candidates, and the token about to be added."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from core.branches import Move, ids_of
from core.decoding_checks import phrases
from explorer.figures.chart import chart
from explorer.ui import controls
from explorer.ui.hints import first_token_hint
from explorer.ui.markup import NOTHING, chip, columns, h, join, strip, table, token
from explorer.ui.words import chance, count, hint, ordinal, say, verdict
from explorer.views.candidates import candidates
from explorer.views.decoding_controls import looked_up, transport
from explorer.views.moment import Moment
from explorer.views.paths import written

_NUMBERED = 40


def picture(now: Moment, sampling: Markup, lookup: Markup) -> Markup:
    side = [transport(now), sampling, lookup, looked_up(now)]
    return join(_text(now), columns(_bars(now), side, style="decoding"), _verdict(now))


def frames(now: Moment) -> Iterator[tuple[dict[str, Any], Markup]]:
    """The neighbouring steps, and the bars at each stop of the temperature slider."""
    paths = [now.path[:-1]] * bool(now.path)
    onward = (*now.path, Move(now.draw.token_id))
    if not now.ended and now.writer.look_ahead(ids_of(onward)):
        paths.append(onward)
    for path in paths:
        there = replace(now, path=path)
        yield {"steps": written(path)}, _text(there) + _changing(there)
    for heat in controls.TEMPERATURES:
        there = replace(now, sampler=replace(now.sampler, temperature=heat))
        shown = h("b", controls.temperature_in_words(heat), id="temperature-shown")
        yield {"temperature": f"{heat:g}"}, shown + _next_chip(there) + _changing(there)


def _changing(now: Moment) -> Markup:
    return _bars(now) + transport(now) + looked_up(now) + _verdict(now)


def _text(now: Moment) -> Markup:
    context, prompt = now.context, len(now.writer.prompt)
    tokens = now.writer.model.vocabulary.spell(context.ids)
    weights = context.attended.mean(0).tolist()
    numbered = len(tokens) <= _NUMBERED
    lost = [
        token(tokens, at, "dropped", title="Out of the window") for at in range(context.dropped)
    ]
    held = []
    for at, weight in enumerate(weights, context.dropped):
        style = "" if at < prompt else "forced" if now.path[at - prompt].forced else "chosen"
        share = f"{weight:.0%}" if weight >= 0.005 else "<1%"
        under = share if numbered else None
        held.append(token(tokens, at, f"shaded {style}", shade=weight**0.5, under=under))

    seen = f"The model reads {count(len(held), 'token')}."
    if lost:
        seen = f"The window holds {count(len(held), 'token')}, and {len(lost):,} fell out."
    summary = h(
        "p.caption",
        h("b", seen),
        None if numbered else lost[-3:],  # in a long text, they have scrolled out of sight
        " Blue is the newest one's attention weight, averaged over all layers and heads.",
    )
    chips = strip([*lost, *held, _next_chip(now)], "The text so far", "so-far")
    return h("div", summary, chips, id="so-far")


def _next_chip(now: Moment) -> Markup:
    under = "next" if len(now.context.ids) <= _NUMBERED else None
    ghost = None if now.ended else chip(now.label(now.draw.token_id), "next", under=under)
    return h("span", ghost, id="next-token")


def _bars(now: Moment) -> Markup:
    if now.ended:
        return h("div.ended", h("p", "The run has ended. Step back, or reset."), id="candidates")
    drawn, shown = candidates(now.context.next, now.sampler, now.draw, now.label)
    forcing = [
        h("span")
        if candidate is None
        else h(
            "button",
            data_set=now.then(Move(candidate, True)),
            aria_label=f"Force {now.label(candidate)}",
            title="Click to force this token",
        )
        for candidate in shown
    ]
    return h("div", chart(drawn, "candidates", buttons=forcing), id="candidates")


def _verdict(now: Moment) -> Markup:
    opinion, draw = now.context.next, now.draw
    if now.ended and now.path[-1].token in now.writer.model.end_ids:
        template = "The end-of-text token came, which stops the run after {steps}."
    elif now.ended:
        template = "That is {steps}, the most that this page keeps."
    elif now.sampler.temperature == 0:
        template = (
            "[[Greedy]] decoding takes the top guess, {token}, to which the model gives {before}."
        )
    else:
        cut = draw.survivors < len(draw.probs)
        template = "{survivors:,} of {size:,} tokens survive{s}." if cut else "No token is cut."
        template += (
            " This seed draws {token}, ranked {rank}: {before} before your settings, {after} after."
        )
    sentence = say(
        template,
        steps=count(len(now.path), "step"),
        token=chip(now.label(draw.token_id), "chosen"),
        before=chance(float(opinion.probs[draw.token_id])),
        after=chance(float(draw.probs[draw.token_id]), draw.survivors),
        rank=ordinal(opinion.rank(draw.token_id)),
        survivors=draw.survivors,
        size=len(draw.probs),
        s="s" * (draw.survivors == 1),
    )
    return verdict(sentence, id="step-verdict")


def hints(now: Moment) -> Markup:
    ids, sampler = now.context.ids, now.sampler
    if sampler.temperature == 0 and (sampler.top_k or sampler.top_p < 1):
        return hint(
            "Top-k and top-p change nothing while decoding is greedy. Raise the temperature."
        )
    if sampler.temperature == 0 and len(now.path) >= 3 and ids[-3:] in phrases(ids[:-1]):
        return hint(
            "**It is repeating itself.** A phrase that has appeared becomes likelier to appear "
            "again, and greedy decoding has no luck to break the loop. Raise the temperature."
        )
    parked = len(ids) > 3 and now.context.attended[:, 0].mean() > 0.5
    return first_token_hint() if parked and len(now.path) in (1, 2) else NOTHING


def log(now: Moment) -> Markup:
    if not now.path:
        return NOTHING
    vocabulary, prompt = now.writer.model.vocabulary, len(now.writer.prompt)
    tokens = vocabulary.spell(now.context.ids)
    rows = (
        [
            step + 1,
            token(tokens, prompt + step),
            chance(entry.probability),
            f"{entry.rank:,}",
            "forced" if move.forced else "decoded",
        ]
        for step, (move, entry) in enumerate(
            zip(now.path, now.writer.entries(now.path), strict=True)
        )
    )
    text = h(
        "p.prose",
        vocabulary.text(now.writer.prompt),
        h("b", vocabulary.text(ids_of(now.path))),
        tabindex=0,
    )
    head = ["Step", "Token", "Model's probability", "Rank", "How"]
    return columns(table("Log of all steps", head, rows, "log"), text, style="decoding")
