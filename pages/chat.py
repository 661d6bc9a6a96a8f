"""Chat: how does a text continuer become an assistant?"""

from dataclasses import replace
from time import monotonic

from markupsafe import Markup

from core.chat import Answer, Turn, answers
from core.errors import InputError
from core.network.model import Model
from core.sampling import Sampler
from explorer.runtime.jobs import compute
from explorer.runtime.writer import after_reading
from explorer.session import run
from explorer.ui import controls, forms, models, reference
from explorer.ui.component import message, show
from explorer.ui.filling import filling
from explorer.ui.markup import NOTHING, h, join
from explorer.views.chat import commands, experiments, sample, talk
from explorer.views.chat import settings as s
from explorer.views.chat.state import Chat, locate

WRITING_SECONDS = 0.15  # each run writes for this long, and then asks for the next

here = run.here()
listing, obeyed = here[s.MODEL], here.requests(*commands.ALL)
for request in obeyed:
    rolling = Sampler(here[s.TEMPERATURE], seed=here[s.SEED])
    before = commands.Before(here[s.TALK], here[s.DRAFT], here[s.PICKED], rolling)
    changes, note = commands.outcome(request, before)
    if here.complete(request, changes) and note:
        here.note(note, s.DRAFT)
sampler = Sampler(here[s.TEMPERATURE], seed=here[s.SEED])


def current() -> Chat:
    model = models.model(listing)
    known, most = model.anatomy.vocabulary, model.vocabulary.limit
    turns = here.checked(
        s.TALK, lambda turns: all(id < known for t in turns for id in t.reply), s.TALK.expected
    )
    here.put(s.TALK.to(turns))
    limit = here.checked(s.CONTEXT, lambda size: size <= most, f"at most {most:,}") or most
    return Chat(model, turns, here[s.SYSTEM], limit)


def written_on(chat: Chat) -> Chat:
    """The chat with a few more tokens of the reply that is being written."""
    reply, until = chat.reply, monotonic() + WRITING_SECONDS
    while not chat.is_over(reply) and len(chat.prompt + reply) < chat.limit:
        prediction = after_reading(chat.model, chat.prompt + reply).next
        reply += (prediction.draw(sampler, len(reply)).token_id,)
        if monotonic() > until:
            break
    here.put(s.TALK.to(turns := chat.with_reply(reply)))
    return replace(chat, turns=turns)


def with_pick(chat: Chat) -> Chat:
    picked = replace(chat, picked=locate(chat.turns, here[s.PICKED]))
    return picked if len(picked.ids) <= chat.model.vocabulary.limit else chat


def conversation() -> Markup:
    bubbles, system, ready = talk.waiting(here[s.TALK]), NOTHING, False
    try:
        chat, ready = current(), True
        bubbles = talk.bubbles(chat)
        system = talk.system_box(chat.model.vocabulary, chat.system, here.problem(s.SYSTEM))
        if chat.is_writing and not obeyed:  # a message appears before the model reads it
            chat = written_on(chat)
        tick = h("x-tick", ms=20) if chat.is_writing else None
        chat = with_pick(chat)
        bubbles, text = talk.bubbles(chat), talk.long_text(chat)
        if chat.picked:
            prediction = after_reading(chat.model, chat.ids).next
            beside = join(text, talk.alternatives(chat, prediction))
            finding = join(talk.picked_finding(chat, prediction), tick)
        else:
            beside, finding = join(text, talk.filling(chat)), join(talk.finding(chat), tick)
    except InputError as error:
        beside, finding = message(error), NOTHING
    rare = forms.folded("More settings", s.TEMPERATURE, s.SEED, s.CONTEXT)
    box = talk.composer(here[s.DRAFT], here[s.TALK], rare, here.problem(s.DRAFT), ready)
    return join(talk.screen(bubbles, box, join(system, beside)), finding)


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
        show(conversation())
    case "four":
        show(forms.sentence(s.QUESTION))
        show(four_answers())
    case "invent":
        again = s.SEED.to(sampler.reseeded(experiments.ROLLS).seed)
        show(forms.sentence(s.INVENTED, controls.button("Roll again", again)))
        model = models.model(listing)
        with filling(lambda part: experiments.rolls(model, part)):
            found = rolled(model)
        show(experiments.rolls(model, found), experiments.rolls_finding(model, found))
    case "code":
        show(controls.toolbar(forms.control(s.SAMPLE)))
        reference.code(*code())
