"""Measures of tokens and their embeddings."""

from core.embeddings import in_a_sentence, nearest
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import Measured, after, best_choice, gpt, text
from explorer.runtime.jobs import compute
from explorer.ui import models
from explorer.ui.settings import GPT_MODEL
from explorer.ui.words import signed
from explorer.views.tokens.settings import WORD


def token_count(stop: Stop) -> Measured:
    """Whether the text has a token for each of its `words`, its `letters`, or is in `between`."""
    count = len(models.tokenizer(after(stop, GPT_MODEL)).tokenize(text(stop)))
    if count == len(text(stop).split()):
        return "words", {"count": count}
    return "letters" if count >= len(text(stop)) else "between", {"count": count}


def nearest_word(stop: Stop) -> Measured:
    """The choice whose embedding is most like that of the stop's `word`."""
    model = gpt(stop)
    word = in_a_sentence(model.vocabulary, after(stop, WORD))
    found = compute(nearest, model, word.ids, (), ())

    def cosine(says: str) -> float:
        return float(found.cosines[in_a_sentence(model.vocabulary, says).ids[0]])

    right = best_choice(stop, cosine)
    says = stop.choices[right].says
    return right, {"best": says, "cosine": signed(cosine(says))}
