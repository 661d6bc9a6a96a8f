"""Measures of a chat: the text that the model reads, and what it answers."""

import re
from dataclasses import replace

from core.chat import Turn, answers, plain_ids
from core.network.model import Model
from core.sampling import Sampler
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import Measured, after, argument, best_choice
from explorer.runtime.jobs import compute
from explorer.runtime.writer import after_reading
from explorer.ui import models
from explorer.views.chat import experiments
from explorer.views.chat import settings as s
from explorer.views.chat.state import Chat


def _model(stop: Stop) -> Model:
    return models.model(after(stop, s.MODEL))


def _at_the_last_message(stop: Stop) -> Chat:
    """The reveal's conversation, with all of its replies written but the last."""
    model, turns = _model(stop), after(stop, s.TALK)
    if s.SEND.name in stop.do:
        turns += (Turn(argument(stop, s.SEND), open=True),)
    chat = Chat(model, turns, after(stop, s.SYSTEM), model.vocabulary.limit)
    while chat.at < len(turns) - 1:
        chat = _answered(stop, chat)
    return chat


def _answered(stop: Stop, chat: Chat) -> Chat:
    """The chat with the reply in view written to its end."""
    sampler, reply = Sampler(after(stop, s.TEMPERATURE), seed=after(stop, s.SEED)), chat.reply
    while not chat.is_over(reply):
        guesses = after_reading(chat.model, chat.prompt + reply).next
        reply += (guesses.draw(sampler, len(reply)).token_id,)
    return replace(chat, turns=chat.with_reply(reply))


def chat_text(stop: Stop) -> Measured:
    """Whether the model has {read} only the last `message`, or `more`, when it replies."""
    chat = _at_the_last_message(stop)
    typed = plain_ids(chat.model.vocabulary, chat.turns[-1].message)
    return "more" if len(chat.prompt) > len(typed) else "message", {"read": len(chat.prompt)}


def reply(stop: Stop) -> Measured:
    """The choice that has the largest share of its words in the last reply."""
    chat = _answered(stop, _at_the_last_message(stop))
    written = _words(chat.model.vocabulary.text(chat.reply))
    right = best_choice(stop, lambda says: len(_words(says) & written) / max(1, len(_words(says))))
    return right, {"read": len(chat.prompt)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def base_model(stop: Stop) -> Measured:
    """Whether the base model, in the template, `stops` by itself or `rambles` for all {steps}."""
    tuned, question, base = _model(stop), after(stop, s.QUESTION), after(stop, s.MODEL).base
    if base is None:
        raise LookupError("It has no base model.")
    asks = experiments.bare_and_templated(tuned, question)
    _, templated = compute(answers, models.model(base), asks, experiments.STEPS, slow=True)
    return "stops" if templated.ended else "rambles", {"steps": len(templated.ids)}


def invention(stop: Stop) -> Measured:
    """Whether the rolls name `different` numbers, the `same` one, or `none`."""
    model = _model(stop)
    asks = experiments.rerolled(model, after(stop, s.INVENTED), after(stop, s.SEED))
    rolls = compute(answers, model, asks, experiments.STEPS, slow=True)
    texts = (model.vocabulary.text(roll.ids) for roll in rolls)
    numbers = dict.fromkeys(found[0] for text in texts if (found := re.search(r"\d+", text)))
    right = "different" if len(numbers) > 1 else "same" if numbers else "none"
    return right, {"numbers": ", ".join(numbers)}
