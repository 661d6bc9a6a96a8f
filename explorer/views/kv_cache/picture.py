"""The KV-cache calculator: the formula with its numbers, and what fits on a GPU."""

from markupsafe import Markup

from core.errors import InputError
from core.kv_memory import DTYPE_BYTES, CacheLayout
from explorer.session import state
from explorer.ui.markup import NOTHING, columns, h, heading, join, meter, stat, stats
from explorer.ui.words import count, hint, memory, say, verdict
from explorer.views.kv_growth import growth
from explorer.views.kv_inputs import GIB, Load, Subject


def picture(subject: Subject, load: Load, boxes: Markup) -> Markup:
    layout = subject.layout
    total = layout.bytes(load.tokens, load.batch, load.dtype)
    per_token = layout.bytes_per_token(load.dtype)
    windowed = any(group.window for group in layout.groups)
    exact = f"in all: {total:,} bytes" + f", or {total / 1e9:,.2f} GB" * (total >= 10**7)
    each = f"a token: {per_token:,} bytes" + ", until a window fills" * windowed
    figures = stats(stat(memory(total), exact), stat(memory(per_token), each), style="large")
    left = [
        boxes,
        heading(f"{subject.title}: {layout.kind}"),
        _formula(layout, load),
        figures,
        _beside_parameters(subject, load, total),
    ]
    return join(
        columns(left, growth(subject, load)), _verdict(subject, load, total), _hints(layout, load)
    )


def _formula(layout: CacheLayout, load: Load) -> Markup:
    terms = layout.terms(load.tokens, load.batch, load.dtype)
    rows = (
        h(
            "div.product",
            (
                h("span", h("span.times", "×" if at else "+" * bool(row)), stat(f"{n:,}", label))
                for at, (n, label) in enumerate(term)
            ),
        )
        for row, term in enumerate(terms)
    )
    return h("div.formula", rows) if terms else h("p", "No layer keeps anything for each token.")


def _parameter_bytes(subject: Subject, load: Load) -> int:
    return (subject.parameters or 0) * DTYPE_BYTES[load.dtype]


def _beside_parameters(subject: Subject, load: Load, total: int) -> Markup:
    fixed = (subject.layout.state_bytes(load.dtype) or 0) * load.batch
    sizes = {
        "cache": total,
        "fixed state": fixed,
        "parameters": _parameter_bytes(subject, load),
        "GPU": load.gpu_gib * GIB,
    }
    return join(
        meter(
            join(name),
            size / max(sizes.values()),
            "≈ " * (name == "parameters") + memory(size),
            "past" if name == "cache" else "rest",
        )
        for name, size in sizes.items()
        if size or name == "cache"
    )


def _verdict(subject: Subject, load: Load, total: int) -> Markup:
    taken = _parameter_bytes(subject, load)
    size = say(
        "{what} **{total}** of cache.",
        what=(
            f"{count(load.batch, 'conversation')} of {count(load.tokens, 'token')} "
            f"need{'s' * (load.batch == 1)}"
        ),
        total=memory(total),
    )
    try:
        fit = subject.layout.conversations(load.gpu_gib * GIB, load.tokens, load.dtype, taken)
    except InputError as error:
        return verdict(size, str(error))
    if taken > load.gpu_gib * GIB:
        template = "In {dtype}, the [[parameters]] alone do not fit in {gpu:,} GiB."
    elif fit is None:
        template = "Memory sets no limit on their number."
    elif taken:
        template = "Beside the [[parameters]] in {dtype}, at most **{fit:,}** fit in {gpu:,} GiB."
    else:
        template = (
            "At most **{fit:,}** fit in {gpu:,} GiB, not counting the [[parameters]], whose number "
            "is unknown."
        )
    return verdict(size, say(template, fit=fit, gpu=load.gpu_gib, dtype=load.dtype))


def _hints(layout: CacheLayout, load: Load) -> Markup:
    found = NOTHING
    if layout.context and load.tokens > layout.context:
        found += hint(
            "**That is past this model's [[context]]** of {n:,} tokens. It was not built to read "
            "so many.",
            n=layout.context,
        )
    if layout.assumed and state.text("source") == "config":
        found += hint(
            "The config leaves out some fields, so its family's defaults apply: {assumed}.",
            assumed=", ".join(f"{name} = {value:,}" for name, value in layout.assumed),
        )
    return found
