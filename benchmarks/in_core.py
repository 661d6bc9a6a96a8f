"""`core`, as a notebook calls it, beside plain transformers, ONNX Runtime and llama.cpp."""

import random
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from time import perf_counter, sleep
from typing import Any

import core
from benchmarks import peers
from benchmarks.measure import (
    FEATURE_LENGTHS,
    LENGTHS,
    MODELS,
    against,
    fresh_text,
    in_yardsticks,
    milliseconds,
    plain_generate,
    plain_pass,
    report,
)
from benchmarks.peers import CLASS_SIZE, PROMPT_TOKENS, STEPS
from core import blanks, causes, decoding_checks, inside, leaks, meanings, parallel_checks
from core.decoding import advance, read
from core.network import prefixes
from core.network.model import Model
from core.sampling import Sampler
from core.text import merges

Row = dict[str, Any]
_OVER_PLAIN = {11: 2.3, 64: 1.4, 256: 1.15, 1_000: 1.7}
_EDITED, _TURN = 5, 20  # the tokens that an edit replaces, and that a chat's turn adds
_WARM = Sampler(temperature=0.8)
_LONGEST_PROMPT = 968  # it leaves room in GPT-2's context, so that the window does not slide
_SETTLE_SECONDS = 0.05  # a library's threads spin for a while, which would slow the next one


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
    for name in MODELS if thorough else MODELS[:1]:
        model, has_targets = core.load_model(name), name == MODELS[0]
        rows = [row for n in LENGTHS for row in _passes(name, model, n, has_targets)]
        rows += _decoding(name, model, has_targets)
        rows.append(_another_position(name, model))
        if not has_targets:
            rows = [{"What": row["What"], "Measured": row["Measured"]} for row in rows]
        report(f"core, {model.title}", rows)
        if thorough:
            report(
                f"core's experiments, {model.title}, ms by tokens",
                [_experiment(name, model, title) for title in _EXPERIMENTS],
            )


def _passes(name: str, model: Model, length: int, with_peers: bool) -> list[Row]:
    """A whole pass over a new text; and, if the text is long, a pass after its end has changed."""
    ours: dict[str, Callable[[str], Any]] = {
        "attend": lambda text: core.attend(model, text).weights(5, 1),
        "predict_all": lambda text: core.predict_all(model, text).loss,
    }
    theirs: dict[str, Callable[[str], Any]] = {"transformers": lambda text: plain_pass(name, text)}
    if with_peers and (onnx_pass := peers.onnx_pass()):
        theirs["ONNX Runtime"] = onnx_pass
    whole, resumed = defaultdict(list), defaultdict(list)
    for _ in range(11 if length < 100 else 3):  # in turns, so that all meet the same noise
        for who, contender in (theirs | ours).items():
            text = fresh_text(name, length)
            prefixes.forget()
            sleep(_SETTLE_SECONDS)
            whole[who].append(milliseconds(contender, text))
            if who in ours and length >= 256:
                ms = milliseconds(contender, _with_new_end(name, model, text))
                resumed[f"`{who}`, {length:,} tokens, the last {_EDITED} changed"].append(ms)
        if length >= 256:
            what = f"A chat turn of {_TURN} tokens, to make {length:,}"
            resumed[what].append(_next_turn(name, model, length))

    def row(what: str, times: list[float], peer: str, target: float) -> Row:
        return _ratio(f"{what}, against {peer}", median(times), median(whole[peer]), target)

    titles = {who: f"`{who}`, {length:,} tokens" for who in ours}
    rows = [row(titles[who], whole[who], "transformers", _OVER_PLAIN[length]) for who in ours]
    if "ONNX Runtime" in theirs:
        rows.append(row(titles["predict_all"], whole["predict_all"], "ONNX Runtime", 1))
        rows += [row(what, times, "ONNX Runtime", 5) for what, times in resumed.items()]
    return rows


def _with_new_end(name: str, model: Model, text: str) -> str:
    start = model.vocabulary.text(core.tokenize(model, text).ids[:-_EDITED])
    return start + model.vocabulary.text(_fresh_ids(name, model, _EDITED + 1)[1:])


def _next_turn(name: str, model: Model, length: int) -> float:
    """The milliseconds to read a message that follows a decoded reply, as the chat page does."""
    context = read(model, _fresh_ids(name, model, length - _TURN - STEPS))
    for step in range(STEPS):
        (context,) = advance(model, [(context, context.next.draw(_WARM, step).token_id)])
    return milliseconds(read, model, context.ids + _fresh_ids(name, model, _TURN))


def _another_position(name: str, model: Model) -> Row:
    length = LENGTHS[-1]
    ids = _fresh_ids(name, model, length)
    inside.record(model, ids, inside.span_around(length - 1, length))
    spans = [inside.span_around(at, length) for at in random.sample(range(length), 9)]
    ms = median(milliseconds(inside.record, model, ids, span) for span in spans)
    return in_yardsticks(f"Trace another position of {length:,} tokens", ms, 2)


def _decoding(name: str, model: Model, with_peers: bool) -> list[Row]:
    """A greedy token of one text, and a step for a whole class, drawn at a temperature."""
    ours, plain, llama = [], [], []
    for _ in range(5):
        ours.append(_step_ms(name, model, 1, Sampler()))
        plain.append(milliseconds(plain_generate, name, fresh_text(name, 1), STEPS) / STEPS)
        if with_peers and (speed := peers.llama_speed(1)):
            llama.append(1e3 / speed)
    rows = [_ratio("A decoded token, against `generate`", median(ours), median(plain), 1.8)]
    if llama and (speed := peers.llama_class_speed()):
        rows.append(_ratio("A decoded token, against llama.cpp", median(ours), median(llama), 1))
        what = f"A token for each of {CLASS_SIZE} texts, against llama.cpp's batch"
        step = _step_ms(name, model, CLASS_SIZE, _WARM)
        rows.append(_ratio(what, step, 1e3 * CLASS_SIZE / speed, 2))
    return rows


def _step_ms(name: str, model: Model, sequences: int, sampler: Sampler) -> float:
    """The mean milliseconds to draw a token for each sequence, and to read them all."""
    contexts = [read(model, _fresh_ids(name, model, PROMPT_TOKENS)) for _ in range(sequences)]
    start = perf_counter()
    for step in range(STEPS):
        contexts = advance(model, [(c, c.next.draw(sampler, step).token_id) for c in contexts])
    return (perf_counter() - start) * 1e3 / STEPS


def _fresh_ids(name: str, model: Model, length: int) -> tuple[int, ...]:
    return model.vocabulary.word(fresh_text(name, length)).ids


def _ratio(what: str, ours: float, theirs: float, target: float) -> Row:
    measured = f"{theirs / ours:.2f}x ({ours:,.0f} against {theirs:,.0f} ms)"
    return against(what, measured, f"{target:g}x", theirs / ours >= target)


def prompt_length(title: str, length: int) -> int:
    return min(length, _LONGEST_PROMPT) if title in GENERATING else length


def _experiment(name: str, model: Model, title: str) -> Row:
    prefixes.forget()
    texts = {length: fresh_text(name, prompt_length(title, length)) for length in FEATURE_LENGTHS}
    return {"What": title} | {
        f"{n:,}": milliseconds(_EXPERIMENTS[title], model, text) for n, text in texts.items()
    }
