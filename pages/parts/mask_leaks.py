"""The tabs that test the mask, and that break it."""

from core.attention import Attention
from core.leaks import first_pass, leak_from
from core.network.forward import Mask
from core.predictions import predict_all
from core.text.spans import nearest
from explorer.runtime.jobs import compute
from explorer.session.run import here
from explorer.ui import models
from explorer.ui.component import show
from explorer.ui.filling import meanwhile
from explorer.views.mask import breaking, leak
from explorer.views.mask import settings as s
from pages.parts.mask_reading import attention_of, head_of, tokens_of


def swap_position(side: s.Side) -> int:
    text = here()[s.TEXT]
    spans = tokens_of(side).spans
    return here().position(side.swap, text, spans, nearest((len(text) - 1, len(text)), spans))


def show_swap_controls(side: s.Side) -> None:
    show(leak.swap_controls(tokens_of(side), side.swap, swap_position(side), here()[s.NEW_WORD]))


def leak_test(side: s.Side, mask: Mask | None = None, state: str = "") -> leak.Tested:
    model = models.model(here()[side.model])
    word = here()[s.NEW_WORD] if here()[s.NEW_WORD].strip() else s.NEW_WORD.default
    before = compute(first_pass, model, here()[s.TEXT], mask)
    found = compute(leak_from, model, before, swap_position(side), word)
    return leak.Tested(side, f"{model.title} {state}".strip(), found)


def break_the_mask(way: breaking.Way) -> None:
    text = here()[s.TEXT]
    effect = here()[s.EFFECT] if here()[s.EFFECT] in way.effects else way.effects[0]
    show(breaking.choices(here()[s.BREAK], effect))
    side, model = way.side, models.model(here()[way.side.model])
    own: Mask | None = "causal" if model.causal else None  # naming it makes the pass a whole one
    if effect == "leak":
        show_swap_controls(side)
        show(leak.result([leak_test(side, way.mask, way.state)]))
    elif effect == "grid":
        attention = attention_of(side, way.mask)
        head = head_of(side, attention) if side in s.SIDES[here()[s.MODE]] else (0, 0)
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
