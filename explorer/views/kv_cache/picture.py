"""One model's answer: the sum that gives its cache, and what that takes of a GPU."""

from markupsafe import Markup

from core.errors import InputError
from core.kv.layers import Factors
from core.kv_memory import Budget, CacheLayout, budget
from explorer.figures.cache import gpu_memory
from explorer.figures.chart import chart
from explorer.ui.markup import h, heading, join, picture, stat
from explorer.ui.words import count, hint, memory, say, term, verdict
from explorer.views.kv_cache.subjects import GIB, Load, Subject

_EXPLAINED = {
    "layers": "[[layers]]",
    "keys and values": "a [[key]] and a [[value]]",
    "key/value heads": "key/value [[heads]]",
    "head size": "numbers in each",
    "tokens": "[[tokens]]",
    "tokens in the window": "tokens in the [[window]]",
    "batch": "conversations",
}
_SINGULAR = {
    "layers": "[[layer]]",
    "key/value heads": "key/value [[head]]",
    "tokens": "[[token]]",
    "batch": "conversation",
    "bytes a number": "byte a number",
}


def answer(subject: Subject, load: Load) -> Markup:
    layout = subject.layout
    used = budget(layout, subject.parameters, load.gpu * GIB, load.tokens, load.batch, load.dtype)
    try:
        fit = layout.conversations(used.gpu, load.tokens, load.dtype, used.parameters)
        room = _room(used, load, fit)
    except InputError as error:
        fit, room = None, join(str(error))
    title = h("span", f"{subject.title}: its ", term("KV cache"))
    gpu = join(
        heading(f"On a GPU with {load.gpu:,} GiB of memory"),
        chart(gpu_memory(used, load.batch, fit), "gpu"),
    )
    return join(
        picture(
            heading(title, h("small", layout.kind)),
            h("div.sum", _formula(layout, load), _total(layout, load, used.cache)),
            gpu,
            style="sizing",
        ),
        verdict(needs(load, used.cache), room),
    )


def _formula(layout: CacheLayout, load: Load) -> Markup:
    terms = layout.terms(load.tokens, load.batch, load.dtype)
    if not terms:
        return h("p.formula", "None of its layers keeps anything for each token.")
    rows = (_product(factors, "+" if row else "") for row, factors in enumerate(terms))
    return h("div.formula", rows)


def _product(factors: Factors, lead: str) -> Markup:
    cells = []
    for at, (number, label) in enumerate(factors):
        words = (_EXPLAINED | _SINGULAR if number == 1 else _EXPLAINED).get(label, label)
        sign = h("span.times", "×" if at else lead)
        cells.append(h("div", sign, h("div", stat(f"{number:,}", say(words)), data_key=number)))
    return h("div.product", cells)


def _total(layout: CacheLayout, load: Load, total: int) -> Markup:
    exact = f"{total:,} bytes" + (f", or {total / 1e9:,.2f} GB" if total >= 10**7 else "")
    each = f"Each token adds {memory(layout.bytes_per_token(load.dtype))}"
    if any(group.window for group in layout.groups):
        each += ", until a window is full"
    return h(
        "div.total",
        h("b", f"= {memory(total)}", data_key=total),
        h("div", h("p", exact), h("p", f"{each}.") if total else None),
    )


def needs(load: Load, total: int) -> Markup:
    return say(
        "{batch} of {tokens} {need} **{total}** of cache.",
        batch="One conversation" if load.batch == 1 else count(load.batch, "conversation"),
        tokens=count(load.tokens, "token"),
        need="needs" if load.batch == 1 else "need",
        total=memory(total),
    )


def _room(used: Budget, load: Load, fit: int | None) -> Markup:
    if used.parameters > used.gpu:
        template = "The model's [[parameters]] take about {model}, so they alone overflow this GPU."
    elif fit is None:
        template = "Memory sets no limit on the number of conversations."
    elif used.parameters:
        template = (
            "The model takes about {model} of this {gpu:,} GiB GPU. The rest holds **{fit}**."
        )
    else:
        template = (
            "This {gpu:,} GiB GPU holds **{fit}**, not counting the model itself, whose size is "
            "not known here."
        )
    held = count(fit, "such conversation") if fit else "no such conversation"
    if fit and fit < load.batch:
        held = f"only {held}"
    return say(template, model=memory(used.parameters), gpu=load.gpu, fit=held)


def hints(layout: CacheLayout, load: Load, from_file: bool) -> Markup:
    found = []
    if layout.context and load.tokens > layout.context:
        found.append(
            hint(
                "**That is past this model's [[context]]** of {tokens}. It was not built to read "
                "so many.",
                tokens=count(layout.context, "token"),
            )
        )
    if from_file and layout.read_as:
        found.append(
            hint(
                "**This config was read as the {family} family**, which its other fields point to. "
                "If the model differs from that family, so may its cache.",
                family=layout.read_as,
            )
        )
    if from_file and layout.assumed:
        found.append(
            hint(
                "The config leaves out some fields, so its family's defaults apply: {assumed}.",
                assumed=", ".join(f"{name} = {value:,}" for name, value in layout.assumed),
            )
        )
    return join(found)
