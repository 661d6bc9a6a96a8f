"""What GPT or BERT makes of the text, at the chosen row and head."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from markupsafe import Markup

from core.attention import Attention, attend
from core.errors import InputError
from core.leaks import counterpart
from core.loading import hub
from core.network.forward import Mask
from core.text.spans import nearest
from core.text.tokens import Tokens
from explorer.runtime.jobs import compute
from explorer.session.action import Action
from explorer.session.run import here
from explorer.ui import models
from explorer.ui.component import message
from explorer.ui.filling import meanwhile
from explorer.ui.markup import to_come
from explorer.views.mask import settings as s
from explorer.views.mask.audit import Audit

T = TypeVar("T")


def tokens_of(side: s.Side) -> Tokens:
    return models.vocabulary(here()[side.model]).tokenize(here()[s.TEXT])


def attention_of(side: s.Side, mask: Mask | None = None) -> Attention:
    return compute(attend, models.model(here()[side.model]), here()[s.TEXT], mask)


def head_of(side: s.Side, attention: Attention) -> tuple[int, int | None]:
    heads = len(attention.layers[0])
    expected = f"a whole number from 0 to {heads - 1}, or “mean”"
    head = here().checked(side.head, lambda at: at is None or at < heads, expected)
    return here().index(side.layer, len(attention)), head


def middle_row(side: s.Side) -> int:
    """The row that is shown until one is chosen. Side by side, BERT's is on GPT's word."""
    sides = s.SIDES[here()[s.MODE]]
    tokens = tokens_of(side)
    if side is not sides[0]:
        with suppress(InputError):
            return counterpart(tokens_of(sides[0]), middle_row(sides[0]), tokens)
    return (len(tokens) - 1) // 2


def audit_of(side: s.Side, stage: str) -> Audit:
    text = here()[s.TEXT]
    listing, tokens = here()[side.model], tokens_of(side)
    row = here().position(side.row, text, tokens.spans, middle_row(side))
    column = here().positions(text, {side.column: tokens.spans})[side.column]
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


def each(
    of: Sequence[s.Side], work: Callable[[s.Side], T], draw: Callable[[list[T | Markup]], Markup]
) -> list[T | Markup]:
    """Each model's result. If only some of them fail, a message takes the place of theirs.

    While the second model runs, `draw` shows the result of the first.
    """
    results: list[T | Markup] = []
    errors = []
    for side in of:
        so_far = partial(draw, [*results, to_come(here()[side.model].title)])
        try:
            with meanwhile(so_far) if results else nullcontext():
                results.append(work(side))
        except InputError as error:
            results.append(message(error))
            errors.append(error)
    if len(errors) == len(of):
        raise errors[0]
    return results
