"""Tokens: what does the model actually read?"""

from markupsafe import Markup

from core.catalog import Listing
from core.embeddings import Nearest, WordMap, in_a_sentence, nearest, word_map
from core.errors import InputError
from core.meanings import Followed, follow
from core.text.merges import Replay, Split, replay, split
from core.text.tokens import Tokens
from explorer.options import OPTIONS
from explorer.runtime.jobs import compute
from explorer.session import run
from explorer.ui import controls, forms, models, reference
from explorer.ui.component import message, show
from explorer.ui.markup import h
from explorer.ui.settings import BERT_MODEL, GPT_MODEL
from explorer.views.samples import Sample
from explorer.views.tokens import meanings, neighbours, sample, splitting
from explorer.views.tokens import settings as s
from explorer.views.tokens import word_map as maps
from explorer.views.tokens.form import form

here = run.here()
text, listing = here[s.TEXT], here[GPT_MODEL if here[s.MODE] == "gpt" else BERT_MODEL]


def split_by(model: Listing) -> Split:
    return split(models.tokenizer(model), text)


def chosen_word() -> tuple[Split, Replay, int]:
    found = split_by(listing)
    at = here.position(s.AT, text, found.tokens.spans, found.longest_word(splitting.MOST_SHOWN))
    return found, replay(found, at), at


def compared() -> list[Listing]:
    others = OPTIONS.models.values() if here[s.ALL_TOKENIZERS] else ()
    return s.distinct([here[GPT_MODEL], here[BERT_MODEL], *others])


def split_or_reason(model: Listing) -> Split | Markup:
    try:
        return split_by(model)
    except InputError as error:
        return message(error)


def the_word() -> Tokens:
    vocabulary = models.model(listing).vocabulary
    clicked = here.index(s.TOKEN, vocabulary.size, default=-1)
    return vocabulary.spell([clicked]) if clicked >= 0 else in_a_sentence(vocabulary, here[s.WORD])


def the_sum() -> list[Tokens]:
    vocabulary = models.model(listing).vocabulary
    return [in_a_sentence(vocabulary, here[word]) for word in (s.START, s.MINUS, s.PLUS)]


def near(word: Tokens, *others: Tokens) -> Nearest:
    minus, plus = [other.ids for other in others] or ((), ())
    return compute(nearest, models.model(listing), word.ids, minus, plus)


def the_map() -> tuple[dict[str, Tokens], WordMap]:
    model = models.model(listing)
    words = maps.read(model.vocabulary, here[s.WORDS])
    return words, compute(word_map, model, tuple(word.ids for word in words.values()))


def followed() -> list[Followed]:
    sentences = [here[s.FIRST], here[s.SECOND], *filter(str.strip, [here[s.THIRD]])]
    return [compute(follow, models.model(listing), one, here[s.FOLLOWED]) for one in sentences]


def code(feature: str) -> Sample:
    match feature:
        case "split":
            return sample.split(listing, split_by(listing))
        case "steps":
            return sample.steps(listing, *chosen_word()[:2])
        case "compare":
            return sample.compared(text, {model: split_or_reason(model) for model in compared()})
        case "neighbours" | "arithmetic":
            words = the_sum() if feature == "arithmetic" else [the_word()]
            return sample.nearest(listing, words, near(*words))
        case "map":
            return sample.word_map(listing, *the_map())
    return sample.meanings(listing, [here[s.FIRST], here[s.SECOND]], *followed()[:2])


feature, switch = here[s.PANEL], forms.control(s.MODE)
if feature == "neighbours" and here[s.QUESTION] == "arithmetic":
    feature = "arithmetic"
if feature != "code":
    here.put(s.SAMPLE.to(feature))  # the Code tab opens on the sample for the last view

match feature:
    case "split":
        show(forms.sentence(s.TEXT, switch))
        found, steps, at = chosen_word()
        show(splitting.plain(found) if here[s.PLAIN] else splitting.split(found, steps, at))
    case "compare":
        everything = here[s.ALL_TOKENIZERS]
        label = "Only my two models" if everything else "Add the other tokenizers"
        show(forms.sentence(s.TEXT, controls.button(label, s.ALL_TOKENIZERS.to(not everything))))
        if not text:
            raise InputError("Type a few words to begin.")
        show(splitting.compared({model: split_or_reason(model) for model in compared()}))
    case "neighbours":
        show(form(forms.control(s.QUESTION, s.WORD), switch))
        word = the_word()
        show(neighbours.of_a_word(models.model(listing).vocabulary, word, near(word)))
    case "arithmetic":
        show(form(forms.control(s.QUESTION, s.START, s.MINUS, s.PLUS), switch, s.sums()))
        words, vocabulary = the_sum(), models.model(listing).vocabulary
        show(neighbours.of_a_sum(vocabulary, words, near(words[0]), near(*words)))
    case "map":
        examples = {label: s.WORDS.to(words) for label, words in s.MAPS.items()}
        show(form(forms.control(s.WORDS), switch, examples))
        show(maps.word_map(*the_map()))
    case "context":
        sentences = h("div.fields", forms.control(s.FIRST, s.SECOND, s.THIRD))
        show(form(forms.control(s.FOLLOWED), switch, s.meanings()), sentences)
        show(meanings.meanings(models.model(listing), followed()))
    case "code":
        show(controls.toolbar(forms.control(s.SAMPLE), switch))
        reference.code(*code(here[s.SAMPLE]))
