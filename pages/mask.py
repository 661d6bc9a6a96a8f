"""Mask auditor: which tokens is each token allowed to read?"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from markupsafe import Markup

from core.attention import Attention, attend
from core.errors import InputError
from core.head_jobs import (
    HeadId,
    best_induction,
    copy_test,
    find_heads,
    head_ids,
    induction_and_others,
    repeated_pattern,
)
from core.leaks import counterpart, first_pass, leak_from
from core.loading import hub
from core.network.forward import Mask
from core.network.model import Model
from core.predictions import predict_all, scorable
from core.text.spans import nearest
from core.text.tokens import Tokens
from explorer.runtime.jobs import compute
from explorer.session import run
from explorer.session.action import Action
from explorer.ui import controls, forms, frames, models, reference
from explorer.ui.component import attempt, message, show
from explorer.ui.filling import meanwhile
from explorer.ui.markup import to_come
from explorer.views.mask import breaking, jobs, leak, sample, sentences
from explorer.views.mask import picture as view
from explorer.views.mask import settings as s
from explorer.views.mask.audit import Audit
from explorer.views.samples import Sample

T = TypeVar("T")
here = run.here()
show(forms.sentence(s.TEXT))
text, sides = here[s.TEXT], s.SIDES[here[s.MODE]]


def tokens_of(side: s.Side) -> Tokens:
    return models.vocabulary(here[side.model]).tokenize(text)


def attention_of(side: s.Side, mask: Mask | None = None) -> Attention:
    return compute(attend, models.model(here[side.model]), text, mask)


def head_of(side: s.Side, attention: Attention) -> tuple[int, int | None]:
    heads = len(attention.layers[0])
    expected = f"a whole number from 0 to {heads - 1}, or “mean”"
    head = here.checked(side.head, lambda at: at is None or at < heads, expected)
    return here.index(side.layer, len(attention)), head


def middle_row(side: s.Side) -> int:
    """The row that is shown until one is chosen. Side by side, BERT's is on GPT's word."""
    tokens = tokens_of(side)
    if side is not sides[0]:
        with suppress(InputError):
            return counterpart(tokens_of(sides[0]), middle_row(sides[0]), tokens)
    return (len(tokens) - 1) // 2


def audit_of(side: s.Side, stage: str) -> Audit:
    listing, tokens = here[side.model], tokens_of(side)
    row = here.position(side.row, text, tokens.spans, middle_row(side))
    column = here.positions(text, {side.column: tokens.spans})[side.column]
    audit = Audit(side, listing, tokens, None, stage, row, column)
    if stage == "rule" and not hub.is_downloaded(listing.source):
        return audit  # the rule needs only the tokens
    attention = attention_of(side)
    layer, head = head_of(side, attention)
    return replace(audit, attention=attention, layer=layer, head=head)


def strongest_head(side: s.Side, pair: tuple[int, int]) -> Action:
    """Show the head in which one token reads another most."""
    attention = attention_of(side)
    row, column = (nearest((at, at + 1), attention.tokens.spans) for at in pair)
    action = s.STAGE.to("weights") | side.row.to(row) | side.column.to(column)
    if found := attention.strongest_head(row, column):
        action |= side.layer.to(found[0]) | side.head.to(found[1])
    return action


def swap_position(side: s.Side) -> int:
    spans = tokens_of(side).spans
    return here.position(side.swap, text, spans, nearest((len(text) - 1, len(text)), spans))


def show_swap_controls(side: s.Side) -> None:
    show(leak.swap_controls(tokens_of(side), side.swap, swap_position(side), here[s.NEW_WORD]))


def leak_test(side: s.Side, mask: Mask | None = None, state: str = "") -> leak.Tested:
    model = models.model(here[side.model])
    word = here[s.NEW_WORD] if here[s.NEW_WORD].strip() else s.NEW_WORD.default
    before = compute(first_pass, model, text, mask)
    found = compute(leak_from, model, before, swap_position(side), word)
    return leak.Tested(side, f"{model.title} {state}".strip(), found)


def each(
    of: Sequence[s.Side], work: Callable[[s.Side], T], draw: Callable[[list[T | Markup]], Markup]
) -> list[T | Markup]:
    """Each model's result. If only some of them fail, a message takes the place of theirs.

    While the second model runs, `draw` shows the result of the first.
    """
    results: list[T | Markup] = []
    errors = []
    for side in of:
        so_far = partial(draw, [*results, to_come(here[side.model].title)])
        try:
            with meanwhile(so_far) if results else nullcontext():
                results.append(work(side))
        except InputError as error:
            results.append(message(error))
            errors.append(error)
    if len(errors) == len(of):
        raise errors[0]
    return results


def chosen_head(model: Model, default: HeadId) -> HeadId:
    if here[s.LAYER] is None:
        return default
    layer, head = here.index(s.LAYER, model.anatomy.layers), here[s.HEAD] or 0
    return layer, min(head, model.anatomy.heads - 1)


def what_heads_do(question: str) -> None:
    model = models.gpt()
    heads = compute(find_heads, model)
    induction, others = induction_and_others(heads)
    if question == "jobs":
        show(controls.toolbar(forms.control(s.QUESTION)))
        show(jobs.jobs(heads, chosen_head(model, best_induction(heads))))
    elif question == "link":
        show(controls.toolbar(forms.control(s.QUESTION)))
        tokens = scorable(model, text)
        older = here.position(s.ONE_WORD, text, tokens.spans, min(1, len(tokens) - 2))
        newer = here.position(s.OTHER_WORD, text, tokens.spans, len(tokens) - 1)
        attention, pair = attention_of(s.GPT), (max(older, newer), min(older, newer))
        chosen = chosen_head(model, attention.strongest_head(*pair) or (0, 0))
        ranking = jobs.links(tokens, pair, attention.between(*pair), heads, chosen)
        show(jobs.two_words(tokens, older, newer), ranking)
    else:
        off = here.checked(
            s.OFF, lambda listed: set(listed) <= set(head_ids(heads)), s.OFF.expected
        )
        sets = {
            "None off": (),
            f"{len(induction)} induction": induction,
            f"{len(others)} others": others,
        }
        chosen = chosen_head(model, best_induction(heads))
        show(controls.toolbar(forms.control(s.QUESTION), jobs.switches(off, sets, chosen)))
        if off not in sets.values():
            sets["Your choice"] = off
        tests = {name: compute(copy_test, model, listed) for name, listed in sets.items()}

        def on_text() -> Markup:
            whole, without = (compute(predict_all, model, text, None, x) for x in ((), off))
            return jobs.on_your_text(whole, without, model.vocabulary.label)

        now = next(tests[name] for name, listed in sets.items() if listed == off)
        draw = partial(jobs.switched_off, heads, off, chosen, tests, now)
        with meanwhile(lambda: draw(to_come("Its guess"))):
            guess = attempt(on_text)
        show(draw(guess), jobs.copying_finding(off, tests, now))


def break_the_mask(way: breaking.Way) -> None:
    effect = here[s.EFFECT] if here[s.EFFECT] in way.effects else way.effects[0]
    show(breaking.choices(here[s.BREAK], effect))
    side, model = way.side, models.model(here[way.side.model])
    own: Mask | None = "causal" if model.causal else None  # naming it makes the pass a whole one
    if effect == "leak":
        show_swap_controls(side)
        show(leak.result([leak_test(side, way.mask, way.state)]))
    elif effect == "grid":
        attention = attention_of(side, way.mask)
        head = head_of(side, attention) if side in sides else (0, 0)
        grid = breaking.weights(way, model.title, attention, head)
        with meanwhile(lambda: grid):
            runs = attention_of(side, own), attention
            shares = [compute(Attention.future_share, one) for one in runs]
        show(grid, breaking.weights_finding(way, shares))
    else:
        intact, label = compute(predict_all, model, text, own), model.vocabulary.label
        with meanwhile(lambda: breaking.cheating(way, model.title, intact, None, label)):
            broken = compute(predict_all, model, text, way.mask)
        show(breaking.cheating(way, model.title, intact, broken, label))


def heads_code() -> Sample:
    model = models.gpt()
    heads = compute(find_heads, model)
    head = chosen_head(model, best_induction(heads))
    score = float(heads["induction"][head_ids(heads).index(head)])
    without = compute(copy_test, model, (head,))
    return sample.heads_sample(here[s.GPT.model], repeated_pattern(model), head, score, without)


for request in here.requests(s.FIND_HEAD):
    result = Action()
    for side in sides:
        with suppress(InputError):  # the picture will say why
            result |= strongest_head(side, request.argument)
    here.complete(request, result)

match here[s.PANEL]:
    case "grid":
        listed = here[s.WHOLE_ROW]
        show(controls.toolbar(forms.control(s.MODE, s.STAGE), view.row_switch(listed)))
        halves = each(
            sides, lambda side: audit_of(side, here[s.STAGE]), lambda part: view.grids(part, listed)
        )
        audits = [half for half in halves if isinstance(half, Audit)]
        show(view.grids(halves, listed), sentences.finding(audits), sentences.hints(audits))
        if not listed:
            frames.offer(lambda: view.frames(audits))
        for audit in audits:
            if audit.attention is None:  # the rule is on screen: wait for the heads
                models.model(audit.listing)
                run.draw_again()
    case "heads":
        what_heads_do(here[s.QUESTION])
    case "leak":
        show_swap_controls(s.GPT)
        show(leak.result(each([s.GPT, s.BERT], leak_test, leak.bars)))
    case "break":
        break_the_mask(breaking.WAYS[here[s.BREAK]])
    case "code":
        show(controls.toolbar(forms.control(s.SAMPLE)))
        if here[s.SAMPLE] == "heads":
            reference.code(*heads_code())
        else:
            reference.code(*sample.sample(audit_of(sides[0], "weights"), text))
