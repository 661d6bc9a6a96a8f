"""The KV-cache calculator: the formula with its numbers, growth with context, and what fits."""

import json
import math
from dataclasses import dataclass

from markupsafe import Markup

from core.errors import InputError
from core.kv_config import read_config
from core.kv_memory import DTYPE_BYTES, PRESETS, CacheLayout, cache_layout, custom_layout
from explorer import controls, jobs, state, ui
from explorer.figures.chart import chart
from explorer.figures.charts import Line, lines
from explorer.markup import columns, h, heading, join, meter, stat
from explorer.memo import remembered
from explorer.uploads import paste_or_upload
from explorer.words import count, hint, memory, say, verdict

SOURCES = {"preset": "A known model", "custom": "Custom sizes", "config": "A config.json"}
_COMPARED = "GPT-3 175B", "Mistral-7B-v0.1", "DeepSeek-V3"
_GIB = 2**30


@dataclass(frozen=True)
class Subject:
    title: str
    layout: CacheLayout
    parameters: int | None = None


@dataclass(frozen=True)
class Load:
    tokens: int
    batch: int
    dtype: str
    gpu_gib: int


@remembered
def preset(name: str) -> Subject:
    return Subject(name, cache_layout(PRESETS[name].config), PRESETS[name].parameters)


def _pasted(text: str) -> CacheLayout:
    return cache_layout(read_config(text))


def choose_subject() -> Subject:
    """Show the controls that say which model to size, and read them."""
    source, buttons = controls.choose("source", "Model to size", SOURCES)
    if source == "preset":
        name = state.choice("preset", PRESETS, "Llama-3.1-8B")
        ui.show(
            controls.toolbar(
                buttons, controls.select("preset", "Model", {n: n for n in PRESETS}, name, "inline")
            )
        )
        return preset(name)
    if source == "config":
        ui.show(controls.toolbar(buttons))
        text = paste_or_upload(
            "config", "a model's config.json", lambda data: json.dumps(read_config(data))
        )
        return Subject("Your config", jobs.compute(_pasted, text, slow=True))
    sizes, boxes = controls.whole_numbers(
        ("layers", "Layers", 32, 1, 1_024),
        ("heads", "Heads", 32, 1, 4_096),
        ("kv_heads", "Key/value heads", 8, 1, 4_096),
        ("head_size", "Head size", 128, 1, 65_536),
        ("window", "Window (0: none)", 0, 0, 10**8),
    )
    ui.show(controls.toolbar(buttons, boxes))
    layers, heads, kv_heads, head_size, window = sizes
    return Subject("Your model", custom_layout(layers, heads, kv_heads, head_size, window or None))


def choose_load() -> tuple[Load, Markup]:
    tokens, tokens_box = controls.whole_number("tokens", "Tokens", 8_192, 1, 10**8)
    batch, batch_box = controls.whole_number("batch", "Batch", 1, 1, 10**6)
    dtype = state.choice("dtype", DTYPE_BYTES, "float16")
    gpu, gpu_box = controls.whole_number("gpu", "GPU memory, GiB", 80, 1, 10**6)
    precision = controls.select("dtype", "Precision", {name: name for name in DTYPE_BYTES}, dtype)
    return Load(tokens, batch, dtype, gpu), h(
        "div.fields", tokens_box, batch_box, precision, gpu_box
    )


def picture(subject: Subject, load: Load, boxes: Markup) -> Markup:
    layout = subject.layout
    total = layout.bytes(load.tokens, load.batch, load.dtype)
    per_token = layout.bytes_per_token(load.dtype)
    windowed = any(group.window for group in layout.groups)
    stats = h(
        "div.stats.large",
        stat(
            memory(total),
            f"in all: {total:,} bytes, or {total / 1e9:,.3g} GB"
            if total < 1e12
            else f"in all: {total:,} bytes",
        ),
        stat(
            memory(per_token), f"a token: {per_token:,} bytes" + ", until a window fills" * windowed
        ),
    )
    left = [
        boxes,
        heading(f"{subject.title}: {layout.kind}"),
        _formula(layout, load),
        stats,
        _beside_weights(subject, load, total),
    ]
    return join(
        columns(left, _growth(subject, load)), _verdict(subject, load, total), _hints(layout, load)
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


def _weight_bytes(subject: Subject, load: Load) -> int:
    return (subject.parameters or 0) * DTYPE_BYTES[load.dtype]


def _beside_weights(subject: Subject, load: Load, total: int) -> Markup:
    fixed = (subject.layout.state_bytes(load.dtype) or 0) * load.batch
    sizes = {
        "cache": total,
        "fixed state": fixed,
        "weights": _weight_bytes(subject, load),
        "GPU": load.gpu_gib * _GIB,
    }
    return join(
        meter(
            join(name),
            size / max(sizes.values()),
            "≈ " * (name == "weights") + memory(size),
            "past" if name == "cache" else "rest",
        )
        for name, size in sizes.items()
        if size or name == "cache"
    )


def _verdict(subject: Subject, load: Load, total: int) -> Markup:
    weights = _weight_bytes(subject, load)
    size = say(
        "{what} **{total}** of cache.",
        what=(
            f"{count(load.batch, 'conversation')} of {count(load.tokens, 'token')} "
            f"need{'s' * (load.batch == 1)}"
        ),
        total=memory(total),
    )
    try:
        fit = subject.layout.conversations(load.gpu_gib * _GIB, load.tokens, load.dtype, weights)
    except InputError as error:
        return verdict(size, str(error))
    if weights > load.gpu_gib * _GIB:
        template = "In {dtype}, the weights alone do not fit in {gpu:,} GiB."
    elif fit is None:
        template = "Memory sets no limit on their number."
    elif weights:
        template = "Beside the weights in {dtype}, at most **{fit:,}** fit in {gpu:,} GiB."
    else:
        template = (
            "At most **{fit:,}** fit in {gpu:,} GiB, not counting the weights, whose size is "
            "unknown."
        )
    return verdict(size, say(template, fit=fit, gpu=load.gpu_gib, dtype=load.dtype))


def _hints(layout: CacheLayout, load: Load) -> Markup:
    past = layout.context and load.tokens > layout.context
    assumed = ", ".join(f"{name} = {value:,}" for name, value in layout.assumed)
    return join(
        (
            past
            and hint(
                "**That is past this model's [[context]]** of {n:,} tokens. It was not built to "
                "read so many.",
                n=layout.context,
            )
        )
        or None,
        (
            assumed
            and state.text("source")
            and hint(
                "The config leaves out some fields, so its family's defaults apply: {assumed}.",
                assumed=assumed,
            )
        )
        or None,
    )


def _growth(subject: Subject, load: Load) -> Markup:
    options = {"none": "none"} | {name: name for name in PRESETS}
    picked = {
        f"versus_{slot}": state.choice(f"versus_{slot}", options, name)
        for slot, name in zip("abc", _COMPARED, strict=True)
    }
    others = [
        preset(name)
        for name in dict.fromkeys(picked.values())
        if name not in ("none", subject.title)
    ]
    selects = (
        controls.select(name, "Compare with", options, value) for name, value in picked.items()
    )
    return join(h("div.fields", selects), _growth_chart((subject, *others), load))


@remembered
def _growth_chart(subjects: tuple[Subject, ...], load: Load) -> Markup:
    longest, drawn = max(131_072, load.tokens), []
    styles = [
        ("past-2", "solid"),
        ("series-1", "dash"),
        ("series-2", "dot"),
        ("series-3", "dashdot"),
    ]
    for subject, (colour, dash) in zip(subjects, styles, strict=False):
        end = min(subject.layout.context or longest, longest)
        end = max(end, load.tokens) if subject is subjects[0] else end
        corners = {group.window for group in subject.layout.groups if group.window}
        lengths = sorted(
            n
            for n in {*(2**power for power in range(7, 28)), *corners, load.tokens, end}
            if n <= end
        )
        sizes = [subject.layout.bytes(n, load.batch, load.dtype) / _GIB for n in lengths]
        drawn.append(Line(subject.title, lengths, sizes, colour, dash))
    total = subjects[0].layout.bytes(load.tokens, load.batch, load.dtype)
    ticks = [2.0**power for power in range(-30, 40, 2)]
    figure = lines(
        "Cache size against length",
        drawn,
        "tokens, up to each model's context (log scales)",
        "cache, GiB",
        x={"type": "log", "tickvals": [4**power for power in range(15)], "tickformat": ",d"},
        y={
            "type": "log",
            "tickvals": ticks,
            "ticktext": [memory(math.ceil(t * _GIB)) for t in ticks],
            "title": None,
        },
        mark=(load.tokens, total / _GIB) if total else None,
    )
    return chart(figure, "growth")
