"""BERT vs GPT: what really differs between a reader and a writer?"""

from collections.abc import Callable

from markupsafe import Markup

from core.blanks import fill_blank, typed_blanks, with_ending, words
from core.catalog import GPT2
from core.errors import InputError
from core.growth import growth
from core.network.model import Model
from explorer.runtime.jobs import compute
from explorer.session import run
from explorer.ui import controls, forms, models, reference
from explorer.ui.component import message, show
from explorer.ui.filling import meanwhile
from explorer.ui.markup import columns, join, picture, to_come
from explorer.ui.settings import BERT_MODEL, GPT_MODEL
from explorer.views.bert_vs_gpt import blanks, comparison, ledger, sample, scaling
from explorer.views.bert_vs_gpt import settings as s

here = run.here()
text = here[s.TEXT]


def chosen_blank() -> blanks.Blank:
    """If the text has typed blanks, only those can be chosen."""
    spans, typed = words(text), typed_blanks(text)
    choices = [at for at, span in enumerate(spans) if span in typed]
    default = choices[0] if choices else 5 if text == s.PARIS.text else len(spans) // 2
    choices = choices or list(range(len(spans)))
    at = here.position(s.BLANK, text, spans, default)
    if at not in choices:
        at = default
    # Once shown, the default stays on its word. A first word is only a sentence being begun.
    if at != here[s.BLANK] and (at or typed):
        here.put(s.BLANK.to(at) | s.RIGHT.to(here[s.RIGHT]))
        here.position(s.BLANK, text, spans, default)
    return blanks.Blank(text, spans, at, choices)


def ask(model: Model, blank: blanks.Blank, ending: str) -> blanks.Answer:
    filled = compute(fill_blank, model, text, *blank.span)
    if not ending:
        return blanks.Answer(model, filled)
    edited = with_ending(text, blank.span[1], ending)
    try:
        return blanks.Answer(model, filled, compute(fill_blank, model, edited, *blank.span))
    except InputError as error:
        here.note(str(error), s.RIGHT)
        return blanks.Answer(model, filled)


def ask_both(
    blank: blanks.Blank, draw: Callable[[blanks.Answer, float], Markup], ending: str = ""
) -> tuple[Markup, list[blanks.Answer]]:
    """The two halves of the picture, and their answers. A fault in one half leaves the other."""
    both = models.bert(), models.gpt()
    answers: list[blanks.Answer] = []
    drawn = {model: to_come("Its guess") for model in both}

    def halves() -> Markup:
        drawn.update({x.model: draw(x, blanks.longest_bar(answers)) for x in answers})
        return columns(*(blanks.task(model, blank) + drawn[model] for model in both), style="tasks")

    for model in both:
        try:
            with meanwhile(lambda: picture(halves())):
                answers.append(ask(model, blank, ending))
        except InputError as error:
            drawn[model] = message(error)
    return halves(), answers


def side_by_side() -> Markup:
    designs = comparison.designs(models.bert(), models.gpt())
    try:
        blank = chosen_blank()
    except InputError as error:  # the table needs no text
        return picture(message(error), designs)
    tasks, answers = ask_both(blank, blanks.mask_and_guesses)
    return join(picture(tasks, designs), blanks.top_guesses(answers), blanks.hints(blank, answers))


def blank_a_word() -> None:
    blank, ending = chosen_blank(), here[s.RIGHT]
    if ending == s.SUGGESTED:
        ending = s.OTHER_ENDINGS.get((text, blank.at), "")
    show(controls.toolbar(controls.control(s.RIGHT, ending), id="ending"))
    tasks, answers = ask_both(blank, blanks.guesses_and_rank, ending)
    problem = controls.problem_note(here.problem(s.RIGHT))
    show(problem, picture(tasks), blanks.finding(answers), blanks.hints(blank, answers))


match here[s.PANEL]:
    case "table":
        show(forms.sentence(s.TEXT))
        show(side_by_side())
    case "blank":
        show(forms.sentence(s.TEXT))
        blank_a_word()
    case "ledger":
        show(controls.toolbar(forms.control(s.PART)))
        show(ledger.ledgers(models.bert(), models.gpt(), s.PART.options[here[s.PART]]))
    case "scaling":
        show(scaling.scaling(growth(models.model(GPT2))))
    case "code":
        counts = models.gpt().anatomy.parameters, models.bert().anatomy.parameters
        reference.code(*sample.sample(here[GPT_MODEL], here[BERT_MODEL], *counts))
