"""The KV-cache page's experiments, on a real model: watch its cache fill, and race without it."""

import numpy as np
from markupsafe import Markup

from core.decoding_checks import Filling, Race
from core.kv_memory import CacheLayout
from explorer.figures.cache import cache_slots
from explorer.figures.chart import chart
from explorer.figures.experiments import race_curves
from explorer.ui.controls import button
from explorer.ui.markup import h, join, picture, stat, stats
from explorer.ui.words import as_word, caption, count, say, small, verdict
from explorer.views.kv_cache.settings import WRITTEN

_COLUMNS = 24


def next_token(found: Filling, step: int) -> Markup:
    more = step + 1 < len(found.measured_bytes)
    action = WRITTEN.to(step + 1)
    return button("Next token", action, "primary", key="ArrowRight", enabled=more, id="step")


def fill(found: Filling, layout: CacheLayout, step: int) -> tuple[Markup, ...]:
    """The cache after `step` new tokens: its size, its cells, and the verdict."""
    length = found.prompt_length + step
    fresh, first = 1 if step else length, max(0, len(found.tokens) - _COLUMNS)
    labels = [as_word(label) if at < length else "" for at, label in enumerate(found.tokens.labels)]
    slots = cache_slots(
        labels[first:], found.key_lengths[:, first:], length - first, min(fresh, length - first)
    )
    measured, formula = found.measured_bytes[step], layout.bytes(length, 1, "float32")
    work = say(
        "This step computes **1 token**, the outlined one, through every layer. It reuses the "
        "keys and values of {reused}."
        if step
        else "Your text, {all}, goes through in one pass. Nothing is reused yet.",
        reused=count(length - 1, "token"),
        all=count(length, "token"),
    )
    agreement = (
        "The formula is right to the byte."
        if measured == formula
        else "The formula gives the least that is needed, and this cache holds more."
    )
    figures = (
        stat(f"{measured:,}", "bytes, measured"),
        stat(f"{formula:,}", "bytes, by the formula"),
    )
    intro = caption(
        "Each cell holds one token's [[keys]] and [[values]] in one [[layer]]. Once it is written, "
        "it never changes.{hidden}",
        hidden=" Earlier tokens lie off to the left." if first else "",
    )
    return (
        h("div.stats", figures, id="cache-bytes"),
        picture(intro, chart(slots), id="slots"),
        verdict(work, agreement, id="verdict"),
    )


def race(found: Race, whole: bool = True) -> Markup:
    cached, uncached = np.nansum(found.cached_seconds), np.nansum(found.uncached_seconds)
    intro = caption(
        "The model takes each step twice: once with its [[KV cache]], and once by reading the "
        "whole text again."
    )
    running = "" if whole else ", so far"
    figures = stats(
        stat(f"{cached:.2f} s", f"with the cache{running}"),
        stat(f"{uncached:.2f} s", f"no cache{running}"),
    )
    drawn = picture(intro, figures, chart(race_curves(found)))
    if not whole:
        return drawn
    speed = (
        "**With the cache, it writes {times:.1f} times as fast.**"
        if uncached > 1.1 * cached
        else "**The cache gains nothing here.**"
    )
    same = "Both ways choose the same token at {same} of {steps}."
    gap = (
        "Their probabilities differ by {gap} at most, which is [[rounding]]."
        if found.largest_gap
        else "Their probabilities are exactly the same."
    )
    finding = say(
        f"{speed} {same} {gap}",
        times=uncached / cached,
        same=found.same_tokens,
        steps=count(len(found.lengths), "step"),
        gap=small(found.largest_gap),
    )
    return join(drawn, verdict(finding))
