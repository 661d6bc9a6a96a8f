"""The KV-cache page's experiments, on a real model: watch its cache fill, and race without it."""

from core.decoding_checks import fill_cache, race_cache
from core.kv_memory import CacheLayout, cache_layout
from core.network.model import Model
from explorer.figures.chart import chart
from explorer.figures.lines import Line, lines
from explorer.figures.cache import cache_slots
from explorer.runtime import jobs
from explorer.runtime.memo import remembered
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.markup import columns, h, stat, stats
from explorer.ui.words import caption, count, say, small, verdict

EXAMPLES = {"A fact": "The capital of France is", "A story": "Once upon a time, there was a"}
_COLUMNS = 24


@remembered
def layout_of(model: Model) -> CacheLayout:
    return cache_layout(model.config.to_dict())


def _prompt(about: str) -> tuple[Model, str]:
    text, box = controls.sentence(EXAMPLES, extra=h("div.pickers", picker.select("model")))
    ui.show(caption(about, title=picker.chosen().title), box)
    return models.gpt(), text


def fill() -> None:
    model, text = _prompt(
        "{title} writes greedily. Each cell is one token's [[keys]] and [[values]] in one layer."
    )
    found = jobs.compute(fill_cache, model, text, slow=True)
    last = len(found.measured_bytes) - 1
    step = state.number("at", min(1, last), 0, last)
    length = found.prompt_length + step
    fresh, first = 1 if step else length, max(0, len(found.tokens) - _COLUMNS)
    slots = cache_slots(
        found.tokens.labels[first:],
        found.key_lengths[:, first:],
        length - first,
        min(fresh, length - first),
    )
    measured, formula = found.measured_bytes[step], layout_of(model).bytes(length, 1, "float32")
    work = (
        "This step computes **1 token** (outlined) through every layer, and reuses {reused}."
        if step
        else "The prompt's {all} go through in one pass, and nothing is reused yet."
    )
    agreement = (
        "The formula is right to the byte."
        if measured == formula
        else "The formula gives the least that is needed; this cache holds more."
    )
    side = [
        controls.slider("at", "New tokens", step, (0, last, 1), step),
        stats(
            stat(f"{measured:,}", "bytes, measured"),
            stat(f"{formula:,}", "bytes, by the formula"),
        ),
        verdict(
            say(
                work,
                reused=f"the keys and values of {count(length - 1, 'token')}",
                all=count(length, "token"),
            ),
            agreement,
        ),
    ]
    ui.show(columns(chart(slots, "medium slots"), side, style="decoding"))


def race() -> None:
    model, text = _prompt(
        "{title} takes each greedy step twice: with its cache, and by reading the whole text again."
    )
    found = jobs.compute(race_cache, model, text, slow=True)
    timings = (
        ("no cache", found.uncached_seconds, "future", "dot"),
        ("with the cache", found.cached_seconds, "past-2", "solid"),
    )
    drawn = [
        Line(name, found.lengths, [s * 1e3 for s in seconds], colour, dash)
        for name, seconds, colour, dash in timings
    ]
    cached, uncached, steps = (
        sum(found.cached_seconds),
        sum(found.uncached_seconds),
        len(found.lengths),
    )
    speed = (
        "**The cache is {times:.1f} times as fast**."
        if uncached > 1.1 * cached
        else "**The cache gains nothing here.**"
    )
    same = (
        " Both choose the same token at {same} of {steps}, and probabilities differ by {gap} at "
        "most"
    )
    finding = say(
        speed + same + (": that is [[rounding]]." if found.largest_gap else "."),
        times=uncached / cached,
        same=found.same_tokens,
        steps=count(steps, "step"),
        gap=small(found.largest_gap),
    )
    figures = stats(
        stat(f"{cached:.2f} s", "with the cache"),
        stat(f"{uncached:.2f} s", "no cache"),
    )
    figure = lines("Time for each token", drawn, "tokens in the text", "milliseconds")
    ui.show(columns(chart(figure, "medium"), [figures, verdict(finding)], style="decoding"))
