"""Chat: how does a text continuer become an assistant?"""

from dataclasses import replace

from markupsafe import Markup

from core.chat import Answer, Turn, answers
from core.errors import InputError
from core.network.model import Model
from explorer.runtime.jobs import compute
from explorer.runtime.writer import after_reading
from explorer.session import run
from explorer.ui import controls, forms, models, reference
from explorer.ui.component import message, show
from explorer.ui.filling import filling
from explorer.ui.markup import join
from explorer.views.chat import experiments, sample
from explorer.views.chat import settings as s
from pages.parts.chat_talk import conversation, current, obey, sampler, with_pick

here = run.here()
listing, obeyed = here[s.MODEL], obey()


def both_ways(model: Model) -> list[Answer]:
    """Its answers to the question as bare text, and in the chat model's template."""
    asks = experiments.bare_and_templated(models.model(listing), here[s.QUESTION])
    return compute(answers, model, asks, experiments.STEPS, slow=True)


def rolled(model: Model) -> list[Answer]:
    asks = experiments.rerolled(model, here[s.INVENTED], here[s.SEED])
    return compute(answers, model, asks, experiments.STEPS, slow=True)


def four_answers() -> Markup:
    model, base_answers = models.model(listing), []
    titles = listing.base.title if listing.base else "", listing.title
    base_row = experiments.unasked() if listing.base else experiments.no_base(listing.title)

    def grid(base_row: Markup, tuned: list[Answer]) -> Markup:
        return experiments.four(base_row, experiments.pair(model, tuned), titles, tuned)

    with filling(lambda part: grid(base_row, part)):
        tuned = both_ways(model)
    if listing.base:
        try:
            base = models.model(listing.base)
            with filling(lambda part: grid(experiments.pair(base, part), tuned)):
                base_answers = both_ways(base)
            base_row = experiments.pair(base, base_answers)
        except InputError as error:
            base_row = message(error)
    return join(grid(base_row, tuned), experiments.four_finding(base_answers, tuned))


def code() -> tuple[str, str]:
    model = models.model(listing)
    if here[s.SAMPLE] == "four":
        rows = [model, *map(models.model, filter(None, [listing.base]))]
        return sample.four(listing, here[s.QUESTION], [(row, both_ways(row)) for row in rows])
    if here[s.SAMPLE] == "invent":
        return sample.invent(listing, model, here[s.INVENTED], rolled(model)[0])
    chat = current()
    chat = with_pick(replace(chat, turns=chat.turns or (Turn(s.FRANCE),)))
    if len(chat.ids) > model.vocabulary.limit:
        raise InputError("The conversation does not fit in the context. Shorten it.")
    return sample.talk(listing, chat, after_reading(model, chat.ids).next)


match here[s.PANEL]:
    case "talk":
        show(conversation(may_write=not obeyed))  # a message appears before the model reads it
    case "four":
        show(forms.sentence(s.QUESTION))
        show(four_answers())
    case "invent":
        again = s.SEED.to(sampler().reseeded(experiments.ROLLS).seed)
        show(forms.sentence(s.INVENTED, controls.button("Roll again", again)))
        model = models.model(listing)
        with filling(lambda part: experiments.rolls(model, part)):
            found = rolled(model)
        show(experiments.rolls(model, found), experiments.rolls_finding(model, found))
    case "code":
        show(controls.toolbar(forms.control(s.SAMPLE)))
        reference.code(*code())
