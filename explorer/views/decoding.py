"""The decoding page's picture: the text so far, the candidates, and the token about to be added."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from markupsafe import Markup

from core.branches import MAX_STEPS, Move, Path, ids_of
from core.decoding import Context
from core.decoding_checks import next_word
from core.errors import InputError
from core.sampling import Draw, Sampler
from explorer import controls
from explorer.figures.chart import chart
from explorer.markup import NOTHING, chip, columns, h, join, strip, table, token
from explorer.paths import written
from explorer.views.candidates import candidates
from explorer.words import count, first_token_hint, hint, ordinal, percent, say, verdict
from explorer.writer import Writer

FAST_STEPS = 10
_NUMBERED = 40


@dataclass(frozen=True)
class Moment:
    """The point between two steps."""

    writer: Writer
    path: Path
    sampler: Sampler
    word: str  # to look up

    @cached_property
    def context(self) -> Context:
        return self.writer.context(ids_of(self.path))

    @cached_property
    def draw(self) -> Draw:
        return self.context.next.draw(self.sampler, len(self.path))

    @property
    def ended(self) -> bool:
        return self.writer.has_ended(self.path)

    def then(self, move: Move) -> dict[str, str]:
        return {"steps": written((*self.path, move))}

    def label(self, token_id: int) -> str:
        """A candidate's label. The tokens before it may hold the start of its character."""
        return self.writer.model.vocabulary.spell([*self.context.ids[-3:], token_id]).labels[-1]


def picture(now: Moment, sampling: Markup, lookup: Markup) -> Markup:
    side = [_transport(now), sampling, lookup, _looked_up(now)]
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
    return _bars(now) + _transport(now) + _looked_up(now) + _verdict(now)


def _text(now: Moment) -> Markup:
    context, prompt = now.context, len(now.writer.prompt)
    tokens = now.writer.model.vocabulary.spell(context.ids)
    weights = context.attended.tolist()
    chips = [
        token(tokens, at, "dropped", title="Fell out of the window")
        for at in range(context.dropped)
    ]
    for at, weight in enumerate(weights, context.dropped):
        style = "" if at < prompt else "forced" if now.path[at - prompt].forced else "chosen"
        share = f"{weight:.0%}" if weight >= 0.005 else "<1%"
        chips.append(
            token(
                tokens,
                at,
                f"shaded {style}",
                shade=weight**0.5,
                under=share if len(tokens) <= _NUMBERED else None,
            )
        )
    seen = f"The model sees {count(len(weights), 'token')}"
    if context.dropped:
        seen = f"The window holds {count(len(weights), 'token')}, and {context.dropped:,} fell out"
    return h(
        "div",
        h(
            "p.caption",
            h("b", f"{seen}."),
            [
                token(tokens, at, "dropped")
                for at in range(context.dropped)[-3:]
                if len(tokens) > _NUMBERED
            ],
            " Blue shows where the newest one looks, averaged over all heads.",
        ),
        strip([*chips, _next_chip(now)], "The text so far", "so-far"),
        id="so-far",
    )


def _next_chip(now: Moment) -> Markup:
    ghost = None if now.ended else chip(now.label(now.draw.token_id), "next", under="next")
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


def _transport(now: Moment) -> Markup:
    def button(label: str, style: str, key: str, id: str, sets: dict[str, Any] | None) -> Markup:
        return h(
            f"button.button.{style}",
            label,
            id=id,
            data_set=sets,
            aria_disabled=None if sets else "true",
            aria_keyshortcuts=key,
            title=f"Key: {key.removeprefix('Arrow')}",
        )

    def player(label: str, key: str, target: str, ms: int) -> Markup:
        names = h("span.idle", label), h("span.busy", "Pause")
        return h(
            "button.button",
            names,
            data_play=target,
            data_ms=ms,
            aria_keyshortcuts=key,
            title=f"Key: {key}",
        )

    step = None if now.ended else now.then(Move(now.draw.token_id))
    burst = None if now.ended else {"steps": written(now.path), "more": FAST_STEPS}
    return h(
        "div.transport",
        button(
            "Back", "", "ArrowLeft", "back", {"steps": written(now.path[:-1])} if now.path else None
        ),
        button("Step", "primary", "ArrowRight", "step", step),
        player("Play", "Space", "step", 600),
        player("Fast", "f", "burst", 50),
        button("Reset", "", "0", "reset", {"steps": ""} if now.path else None),
        button("", "unseen", "", "burst", burst),
        id="transport",
    )


def _looked_up(now: Moment) -> Markup:
    found: Any = None
    if now.word and not now.ended:
        try:
            word = next_word(now.writer.model, now.context.ids, now.word)
        except InputError as error:
            return h("p.lookup", str(error), id="lookup")
        first, room = word.ids[0], MAX_STEPS - len(now.path)
        forced = (*now.path, *(Move(piece, True) for piece in word.ids[:room]))
        found = [
            say(
                "{token}{part} is **{rank}**, at {share}. ",
                token=token(word, 0),
                part=f", the first of {len(word)} tokens," * (len(word) > 1),
                rank=ordinal(now.context.next.rank(first)),
                share=percent(float(now.context.next.probs[first])),
            ),
            controls.button("Force it", "small", steps=written(forced), word=None),
        ]
    return h("p.lookup", found, id="lookup", role="status")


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
        before=percent(float(opinion.probs[draw.token_id])),
        after=percent(float(draw.probs[draw.token_id])),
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
    tail = ids[-3:]
    repeats = any(ids[at : at + 3] == tail for at in range(len(ids) - 3))
    if sampler.temperature == 0 and len(now.path) >= 3 and repeats:
        return hint(
            "**It is repeating itself.** A phrase that has appeared becomes likelier to appear "
            "again, and greedy decoding has no luck to break the loop. Raise the temperature."
        )
    return (
        first_token_hint() if len(now.path) in (1, 2) and now.context.attended[0] > 0.5 else NOTHING
    )


def log(now: Moment) -> Markup:
    if not now.path:
        return NOTHING
    vocabulary, prompt = now.writer.model.vocabulary, len(now.writer.prompt)
    tokens = vocabulary.spell(now.context.ids)
    rows = (
        [
            step + 1,
            token(tokens, prompt + step),
            percent(entry.probability),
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
