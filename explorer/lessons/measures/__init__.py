"""A stop's answer, measured on the live models: which choice is right, and the numbers.

A measure asks for the same results as the stop's page, so the two share them, and agree.
"""

from collections.abc import Callable

from explorer.lessons.lesson import Stop
from explorer.lessons.measures import attention, chat, guesses, learning, sizes, words
from explorer.lessons.measures.given import Measured

_ALL = (
    words.token_count,
    words.nearest_word,
    guesses.top_guess,
    guesses.continuation,
    guesses.loops,
    guesses.variety,
    guesses.temperature,
    guesses.trailing_space,
    guesses.forgetting,
    guesses.deciding_layer,
    attention.needed_word,
    attention.attended_word,
    attention.most_read,
    attention.zero_fill,
    attention.leak,
    attention.lifted,
    attention.head_job,
    attention.switched_off,
    learning.learned,
    learning.twins,
    learning.shift,
    learning.scored,
    learning.prefixes,
    sizes.largest_part,
    sizes.attention_parameters,
    sizes.tying,
    sizes.more_heads,
    chat.chat_text,
    chat.reply,
    chat.base_model,
    chat.invention,
)
MEASURES: dict[str, Callable[[Stop], Measured]] = {one.__name__: one for one in _ALL}


def measure(stop: Stop) -> Measured:
    if stop.measure is None:
        assert stop.answer
        return stop.answer, {}
    return MEASURES[stop.measure](stop)
