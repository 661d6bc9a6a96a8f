"""The conversation of /chat: its commands, and writing the reply."""

from dataclasses import replace
from time import monotonic

from markupsafe import Markup

from core.errors import InputError
from core.sampling import Sampler
from explorer.runtime.writer import after_reading
from explorer.session.run import here
from explorer.ui import forms, models
from explorer.ui.component import message
from explorer.ui.markup import NOTHING, h, join
from explorer.views.chat import commands, talk
from explorer.views.chat import settings as s
from explorer.views.chat.state import Chat, locate

WRITING_SECONDS = 0.15  # each run writes for this long, and then asks for the next


def sampler() -> Sampler:
    return Sampler(here()[s.TEMPERATURE], seed=here()[s.SEED])


def obey() -> bool:
    """Carry out the commands that are waiting, and say whether there were any."""
    requests = here().requests(*commands.ALL)
    for request in requests:
        before = commands.Before(here()[s.TALK], here()[s.DRAFT], here()[s.PICKED], sampler())
        changes, note = commands.outcome(request, before)
        if here().complete(request, changes) and note:
            here().note(note, s.DRAFT)
    return bool(requests)


def current() -> Chat:
    model = models.model(here()[s.MODEL])
    known, most = model.anatomy.vocabulary, model.vocabulary.limit
    turns = here().checked(
        s.TALK, lambda turns: all(id < known for t in turns for id in t.reply), s.TALK.expected
    )
    here().put(s.TALK.to(turns))
    limit = here().checked(s.CONTEXT, lambda size: size <= most, f"at most {most:,}") or most
    return Chat(model, turns, here()[s.SYSTEM], limit)


def written_on(chat: Chat) -> Chat:
    """The chat with a few more tokens of the reply that is being written."""
    reply, by, until = chat.reply, sampler(), monotonic() + WRITING_SECONDS
    while not chat.is_over(reply) and len(chat.prompt + reply) < chat.limit:
        prediction = after_reading(chat.model, chat.prompt + reply).next
        reply += (prediction.draw(by, len(reply)).token_id,)
        if monotonic() > until:
            break
    here().put(s.TALK.to(turns := chat.with_reply(reply)))
    return replace(chat, turns=turns)


def with_pick(chat: Chat) -> Chat:
    picked = replace(chat, picked=locate(chat.turns, here()[s.PICKED]))
    return picked if len(picked.ids) <= chat.model.vocabulary.limit else chat


def conversation(*, may_write: bool) -> Markup:
    bubbles, system, ready = talk.waiting(here()[s.TALK]), NOTHING, False
    try:
        chat, ready = current(), True
        bubbles = talk.bubbles(chat)
        system = talk.system_box(chat.model.vocabulary, chat.system, here().problem(s.SYSTEM))
        if chat.is_writing and may_write:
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
    box = talk.composer(here()[s.DRAFT], here()[s.TALK], rare, here().problem(s.DRAFT), ready)
    return join(talk.screen(bubbles, box, join(system, beside)), finding)
