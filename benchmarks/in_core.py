"""`core`, as a notebook calls it, beside plain transformers."""

from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import Any

import core
from benchmarks.measure import (
    FEATURE_LENGTHS,
    LENGTHS,
    MODELS,
    against,
    fresh_text,
    milliseconds,
    plain_generate,
    plain_pass,
    report,
)
from core import blanks, causes, decoding_checks, inside, leaks, meanings, parallel_checks
from core.decoding import read
from core.network.model import Model
from core.sampling import Sampler
from core.text import merges

_TARGETS = {11: 2.3, 64: 1.4, 256: 1.15, 1_024: 1.7}
_STEPS = 32
ROOM = 56  # a prompt leaves this much of the context, so that the window does not slide


def _why(model: Model, text: str) -> causes.Influence:
    """As the app asks it: by words or spans, once the text is long."""
    context = read(model, core.tokenize(model, text).ids)
    runs = causes.runs_for(model, context.ids)
    return causes.influence_on(model, context, int(context.next.order[0]), runs)


_EXPERIMENTS: dict[str, Callable[[Model, str], Any]] = {
    "Split, and replay a word": lambda m, text: merges.replay(merges.split(m.vocabulary, text), 3),
    "Neighbours": core.neighbours,
    "One word through the layers": lambda m, text: meanings.follow(m, text + " bank", "bank"),
    "Leak test": lambda m, text: leaks.leak_test(m, text, 5, "box"),
    "Break the mask": lambda m, text: core.attend(m, text, "bidirectional").future_share(),
    "Three temperatures": lambda m, text: decoding_checks.temperature_samples(
        m, text, Sampler(), (0.2, 0.8, 1.6)
    ),
    "Shrink the window": lambda m, text: decoding_checks.shrink_window(m, text, "the"),
    "One pass or many": parallel_checks.prefix_check,
    "Targets": parallel_checks.shift_check,
    "Blank a word": lambda m, text: blanks.fill_blank(m, text, *blanks.words(text)[3]),
    "Watch the cache fill": decoding_checks.fill_cache,
    "Race without it": decoding_checks.race_cache,
    "Why this token?": _why,
    "Find the heads' jobs": lambda m, _: core.find_heads(m),
    "Rank heads for two words": lambda m, text: core.attend(m, text).between(9, 4),
    "Switch heads off": lambda m, text: core.predict_all(m, text, off=[(5, 5), (6, 8)]),
    "Trace and logit lens": lambda m, text: inside.logit_lens(m, inside.trace(m, text)),
}
GENERATING = "Three temperatures", "Watch the cache fill", "Race without it"


def run(thorough: bool) -> None:
    for name in MODELS:
        model = core.load_model(name)
        rows = [row for length in LENGTHS for row in _passes(name, model, length)]
        rows.append(_decoding(name, model))
        if name != MODELS[0]:  # the targets are set for GPT-2
            rows = [{"What": row["What"], "Measured": row["Measured"]} for row in rows]
        report(f"core, {model.title}", rows)
        if thorough:
            report(
                f"core's experiments, {model.title}, ms by tokens",
                [_experiment(name, model, title) for title in _EXPERIMENTS],
            )


def _passes(name: str, model: Model, length: int) -> list[dict[str, Any]]:
    contenders: dict[str, Callable[[str], Any]] = {
        "plain": lambda text: plain_pass(name, text),
        "attend": lambda text: core.attend(model, text).weights(5, 1),
        "predict_all": lambda text: core.predict_all(model, text).loss,
    }
    times: dict[str, list[float]] = {who: [] for who in contenders}
    for _ in range(11 if length < 100 else 3):  # in turns, so that all meet the same noise
        for who, contender in contenders.items():
            times[who].append(milliseconds(contender, fresh_text(name, length)))
    theirs = median(times.pop("plain"))
    return [
        _ratio(f"`{who}`, {length:,} tokens", median(ms), theirs, _TARGETS[length])
        for who, ms in times.items()
    ]


def _decoding(name: str, model: Model) -> dict[str, Any]:
    ours, theirs = [], []
    for _ in range(5):
        prompt, start = fresh_text(name, 11), perf_counter()
        steps = list(core.decode(model, prompt, _STEPS))
        ours.append((perf_counter() - start) * 1e3 / len(steps))
        theirs.append(milliseconds(plain_generate, name, prompt, _STEPS) / _STEPS)
    return _ratio("`decode` against `generate`, a token", median(ours), median(theirs), 1.8)


def _ratio(what: str, ours: float, theirs: float, target: float) -> dict[str, Any]:
    measured = f"{theirs / ours:.1f}x ({ours:,.0f} against {theirs:,.0f} ms)"
    return against(what, measured, f"{target:g}x", theirs / ours >= target)


def prompt_length(title: str, length: int) -> int:
    return min(length, LENGTHS[-1] - ROOM) if title in GENERATING else length


def _experiment(name: str, model: Model, title: str) -> dict[str, Any]:
    texts = {length: fresh_text(name, prompt_length(title, length)) for length in FEATURE_LENGTHS}
    return {"What": title} | {
        f"{n:,}": milliseconds(_EXPERIMENTS[title], model, text) for n, text in texts.items()
    }
