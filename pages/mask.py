"""Mask auditor: which tokens is each token allowed to read?"""

from contextlib import suppress

from core.errors import InputError
from explorer.session import run
from explorer.session.action import Action
from explorer.ui import controls, forms, frames, models, reference
from explorer.ui.component import show
from explorer.views.mask import breaking, leak, sample, sentences
from explorer.views.mask import picture as view
from explorer.views.mask import settings as s
from explorer.views.mask.audit import Audit
from pages.parts.mask_heads import heads_code, what_heads_do
from pages.parts.mask_leaks import break_the_mask, leak_test, show_swap_controls
from pages.parts.mask_reading import audit_of, each, strongest_head

here = run.here()
show(forms.sentence(s.TEXT))
text, sides = here[s.TEXT], s.SIDES[here[s.MODE]]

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
