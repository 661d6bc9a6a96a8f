"""Two experiments: what makes an assistant, and what it says about things that do not exist."""

from collections.abc import Sequence
from itertools import takewhile

from markupsafe import Markup

from core.chat import Answer, Turn, plain_ids, prompt_ids
from core.errors import InputError
from core.network.model import Model
from core.sampling import Sampler
from core.text.tokens import Ids
from explorer.ui.markup import h, join, picture
from explorer.ui.words import caption, count, hint, say, verdict
from explorer.views.chat.text import role, running

STEPS = 32  # the longest answer
ROLLS = 4
TEMPERATURE = 0.7
_DARKEST_DOUBT = 0.9
Asks = tuple[tuple[Ids, Sampler], ...]  # each a prompt, and how to continue it


def bare_and_templated(tuned: Model, question: str) -> Asks:
    """The question as bare text, and in the template of the `tuned` model."""
    templated, bare = _asked(tuned, question), plain_ids(tuned.vocabulary, question, add_start=True)
    return (bare, Sampler()), (templated, Sampler())


def rerolled(model: Model, question: str, seed: int) -> Asks:
    """The question in its template, once for each roll."""
    prompt, warm = _asked(model, question), Sampler(TEMPERATURE, seed=seed)
    return tuple((prompt, warm.reseeded(n)) for n in range(ROLLS))


def _asked(model: Model, question: str) -> Ids:
    if not question.strip():
        raise InputError("Type a question to begin.")
    return prompt_ids(model, [Turn(question)])


def _is_unfinished(answer: Answer) -> bool:
    return not answer.ended and len(answer.ids) < STEPS


def _cell(model: Model, answer: Answer) -> Markup:
    text = running(model.vocabulary, answer.ids)
    writing = _is_unfinished(answer)
    if writing:
        outcome = f"It has written {count(len(answer.ids), 'token')} so far."
    elif not answer.ended:
        outcome = f"It had not stopped after {count(len(answer.ids), 'token')}."
    elif len(answer.ids) == 1:
        outcome = "It wrote its end token at once."
    else:
        outcome = f"It stopped by itself after {count(len(answer.ids), 'token')}."
    words = h("p.prose.unfinished" if writing else "p.prose", h("b", text), dir="auto", tabindex=0)
    return h("div.cell", words, h("p.caption", outcome))


def pair(model: Model, answers: Sequence[Answer]) -> Markup:
    """One model's row: its answer to the bare text, and to the template."""
    return join(_cell(model, answer) for answer in answers)


def four(base: Markup, tuned: Markup, titles: Sequence[str], answers: Sequence[Answer]) -> Markup:
    """`base` and `tuned` are the two rows, and `answers` those of the fine-tuned model."""
    bare, templated = (count(len(answer.prompt), "token") for answer in answers)
    grid = h(
        "div.four",
        h("span"),
        h("h2", "As bare text", h("small", bare)),
        h("h2", h("span", say("In the chat [[template]]")), h("small", templated)),
        h("h2.side", h("span", say("[[Base model]]")), h("small", titles[0])),
        base,
        h("h2.side", h("span", say("[[Fine-tuned]]")), h("small", titles[1])),
        tuned,
    )
    return picture(grid, style="chat")


def unasked() -> Markup:
    """The row of a model whose turn is still to come."""
    cell = h("div.cell", h("p.prose"), h("p.caption", "Still to come."))
    return cell + cell


def no_base(title: str) -> Markup:
    return h("div.message", h("p", f"This server does not know which model {title} came from."))


def four_finding(base: Sequence[Answer], tuned: Sequence[Answer]) -> Markup:
    names = [
        f"the {model} model {way}"
        for model, answers in (("base", base), ("fine-tuned", tuned))
        for way, answer in zip(("on bare text", "in the template"), answers, strict=False)
        if answer.ended and len(answer.ids) > 1
    ]
    total = len(base) + len(tuned)
    if not names:
        found = f"None of the {total} wrote something and then stopped within {STEPS} tokens."
    elif len(names) == total:
        found = f"All {total} wrote something and then stopped by themselves."
    else:
        found = f"Only {' and '.join(names)} wrote something and then stopped by "
        found += "itself." if len(names) == 1 else "themselves."
    if tuned[0].ended and len(tuned[0].ids) == 1:
        why = hint(
            "**Why nothing at all?** In the chats that it was fine-tuned on, an end token follows "
            "every message. The reply comes only after the [[role tokens]] that the template adds."
        )
    else:
        why = hint("Each answer takes the top guess at every step, so no luck is involved.")
    return join(verdict(found), why)


def _rolled(model: Model, number: int, answer: Answer) -> Markup:
    vocabulary = model.vocabulary
    kinds = vocabulary.spell(answer.ids).kinds
    pieces = zip(vocabulary.prose(answer.ids), kinds, answer.probs, strict=True)
    tokens = (
        h(
            "span.rated",
            h("bdi", role(piece) if kind == "special" else piece.replace("\n", "↵")),
            h("small", "<1" if p < 0.01 else ">99" if p > 0.99 else f"{100 * p:.0f}"),
            style=f"--shade:{(1 - p) * _DARKEST_DOUBT:.2f}",
        )
        for piece, kind, p in pieces
    )
    writing = _is_unfinished(answer)
    cut = None if answer.ended or writing else h("span.more", "…")
    words = h("p.unfinished" if writing else "p", tokens, cut, dir="auto")
    return h("div.roll", h("b", f"Roll {number}"), words)


def rolls(model: Model, answers: Sequence[Answer]) -> Markup:
    rows = (_rolled(model, number, answer) for number, answer in enumerate(answers, 1))
    listed = h("div.rolls.scroll", rows, tabindex=0, role="group", aria_label="The rolled answers")
    return picture(listed, key(), style="chat")


def key() -> Markup:
    return caption(
        "Each roll is at [[temperature]] {t}. Under each [[token]] is the model's probability for "
        "it, in percent. A stronger tint is less likely.",
        t=TEMPERATURE,
    )


def rolls_finding(model: Model, answers: Sequence[Answer]) -> Markup:
    different = len({answer.ids for answer in answers})
    columns = zip(*(answer.ids for answer in answers), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    if different == 1:
        template = "All {n} rolls gave the same answer."
    elif shared:
        template = "{n} rolls gave {different} different texts. They agree as far as “{start}”."
    else:
        template = "{n} rolls gave {different} different texts, which part at the very first token."
    start = h("b", h("bdi", model.vocabulary.text(shared)))
    sentence = say(template, n=len(answers), different=different, start=start)
    return join(verdict(sentence), _caution(model.anatomy.parameters))


def _caution(parameters: int) -> Markup:
    size = "**This model is tiny**, with" if parameters < 10**9 else "This model has"
    return hint(
        size + " {parameters}. Large chatbots know far more, but they make things up too. A "
        "probability says how well a token fits the text, not whether it is true.",
        parameters=say("{n} million [[parameters]]", n=f"{float(f'{parameters / 1e6:.3g}'):,g}"),
    )
