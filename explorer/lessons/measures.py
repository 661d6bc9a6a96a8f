"""The lesson's answers, measured on the live models: which choice is right, and the numbers."""

from collections.abc import Callable
from typing import Any

from core.attention import Attention, attend
from core.catalog import BERT, CATALOG, GPT2
from core.decoding import Context, spellings
from core.decoding_checks import phrases, sample_many, shrink_window
from core.kv_memory import custom_layout
from core.leaks import counterpart, leak_test
from core.network.model import Model
from core.parallel_checks import prefix_check, shift_check
from core.predictions import predict_all
from core.sampling import Sampler
from explorer.lessons.lesson import Stop
from explorer.runtime.jobs import compute
from explorer.runtime.writer import Writer
from explorer.ui import models
from explorer.ui.words import memory, named, ordinal, percent, shape, small

Measured = tuple[str, dict[str, Any]]
MEASURES: dict[str, Callable[[Stop], Measured]] = {}


def measure(stop: Stop) -> Measured:
    if stop.measure is None:
        assert stop.answer
        return stop.answer, {}
    return MEASURES[stop.measure](stop)


def _measure(function: Callable[[Stop], Measured]) -> Callable[[Stop], Measured]:
    """Let a lesson file name this function."""
    MEASURES[function.__name__] = function
    return function


def _gpt() -> Model:
    return models.model(GPT2)


def _after(text: str) -> Context:
    vocabulary = _gpt().vocabulary
    return Writer(_gpt(), vocabulary.tokenize(text).ids, vocabulary.context).context(())


def _token_after(context: Context, word: str) -> int:
    return spellings(_gpt(), context, word)[0].ids[0]


@_measure
def top_guess(stop: Stop) -> Measured:
    context = _after(stop.setup["text"])
    ranks = {
        name: context.next.rank(_token_after(context, said[0]))
        for name, said in stop.choices.items()
    }
    top = named(_gpt().vocabulary.label(context.next.order[0]))
    values = {
        "top": top,
        "share": percent(context.next.probs.max()),
        "paris": ordinal(ranks["paris"]),
    }
    return min(ranks, key=ranks.__getitem__), values


@_measure
def zero_fill(stop: Stop) -> Measured:
    share = compute(Attention.future_share, compute(attend, _gpt(), stop.setup["text"], "zero"))
    return "some" if share else "none", {"share": percent(share)}


@_measure
def most_read(stop: Stop) -> Measured:
    weights = _after(stop.setup["text"]).attended.mean(0)
    shares = {"first": weights[0], "neighbour": weights[-2], "self": weights[-1]}
    return max(shares, key=shares.__getitem__), {"share": percent(weights[0])}


@_measure
def leak(stop: Stop) -> Measured:
    text, bert = stop.setup["text"], models.model(BERT)
    tokens = _gpt().vocabulary.tokenize(text)
    causal = compute(leak_test, _gpt(), text, len(tokens) - 1, "box")
    twin = counterpart(tokens, len(tokens) - 1, bert.vocabulary.tokenize(text))
    masked = compute(leak_test, bert, text, twin, "box")
    moved = causal.moved[:-1].max()
    counts = {
        name: f"{x.earlier_moved} of {x.position}"
        for name, x in (("gpt", causal), ("bert", masked))
    }
    return "lot" if moved > 1 else "little" if moved else "zero", counts


@_measure
def lifted(stop: Stop) -> Measured:
    whole = compute(predict_all, _gpt(), stop.setup["text"])
    broken = compute(predict_all, _gpt(), stop.setup["text"], "bidirectional")
    before, after = (
        named(_gpt().vocabulary.label(x.top_ids[-1, 0])) + f" at {percent(x.top_probs[-1, 0])}"
        for x in (whole, broken)
    )
    changed = abs(whole.top_probs[-1] - broken.top_probs[-1]).max() > 1e-3
    return "yes" if changed else "no", {
        "before": before,
        "after": after,
        "loss": whole.loss,
        "lifted": broken.loss,
    }


@_measure
def scored(stop: Stop) -> Measured:
    found = compute(predict_all, _gpt(), stop.setup["text"])
    right = next(name for name, said in stop.choices.items() if said[0] == str(len(found.ranks)))
    return right, {
        "shape": shape(*found.logits_shape),
        "scored": len(found.ranks),
        "hits": found.hits(1),
    }


@_measure
def shift(stop: Stop) -> Measured:
    found = compute(shift_check, _gpt(), stop.setup["text"])
    return str(found.matching[0]), {"library": found.library_loss, "one": found.losses[1]}


@_measure
def prefixes(stop: Stop) -> Measured:
    found = compute(prefix_check, _gpt(), stop.setup["text"], None, slow=True)
    return "same" if found.only_rounding else "worse", {"gap": small(float(found.gaps.max()))}


@_measure
def loops(stop: Stop) -> Measured:
    (ids,) = compute(sample_many, _gpt(), stop.setup["text"], (Sampler(),), 40, slow=True)
    total, different = len(phrases(ids)), len(set(phrases(ids)))
    return "loop" if different < 0.75 * total else "fresh", {"all": total, "different": different}


@_measure
def temperature(stop: Stop) -> Measured:
    prediction, top_p = _after(stop.setup["text"]).next, stop.setup["top_p"]
    cold, hot = (
        prediction.draw(Sampler(s["temperature"], top_p=top_p), 0) for s in (stop.setup, stop.after)
    )
    leader = int(cold.probs.argmax())
    right = "set" if len(cold.kept) != len(hot.kept) else "neither"
    if hot.probs.argmax() != leader:
        right = "top"
    return right, {
        "cold": len(cold.kept),
        "hot": len(hot.kept),
        "top": named(_gpt().vocabulary.label(leader)),
    }


@_measure
def trailing_space(stop: Stop) -> Measured:
    plain, spaced = _after(stop.setup["text"]), _after(stop.after["text"])
    before, after = (context.next.probs[plain.next.order[0]] for context in (plain, spaced))
    return "gone" if after < before / 10 else "same", {
        "before": percent(before),
        "after": percent(after),
    }


@_measure
def forgetting(stop: Stop) -> Measured:
    text = stop.setup["text"]
    found = compute(shrink_window, _gpt(), text, stop.setup["answer_word"], slow=True)
    rest = len(found.tokens.covering(text.index(".") + 1, len(text)))
    before, after = found.probs[0], found.probs[found.windows.index(rest)]
    return "lost" if after < before / 10 else "kept", {
        "before": percent(before),
        "after": percent(after),
    }


def _parts(model: Model) -> dict[str, int]:
    return {entry.part: entry.counted for entry in model.anatomy.ledger}


@_measure
def attention_parameters(_: Stop) -> Measured:
    counts = {"bert": _parts(models.model(BERT))["Attention"], "gpt": _parts(_gpt())["Attention"]}
    larger = max(counts, key=counts.__getitem__)
    return "same" if counts["bert"] == counts["gpt"] else larger, counts


@_measure
def largest_part(_: Stop) -> Measured:
    parts, total = _parts(_gpt()), _gpt().anatomy.parameters
    part = max(parts, key=parts.__getitem__)
    return part.lower().split()[0], {
        "part": part,
        "share": percent(parts[part] / total),
        "total": total,
    }


@_measure
def tying(stop: Stop) -> Measured:
    trio = [models.model(listing) for listing in (BERT, GPT2, CATALOG[stop.after["model"]])]
    pattern = tuple(model.anatomy.tied for model in trio)
    choices: dict[tuple[bool, ...], str] = {
        (False, True, True): "causal",
        (True, True, False): "pair",
    }
    right = choices.get(pattern, "other")
    tied = " and ".join(model.title for model in trio if model.anatomy.tied)
    return right, {"tied": tied, "saved": _parts(_gpt())["Token embeddings"]}


@_measure
def more_heads(stop: Stop) -> Measured:
    sizes = stop.setup
    before, after = (
        custom_layout(sizes["layers"], heads, sizes["kv_heads"], sizes["head_size"]).bytes(
            sizes["tokens"]
        )
        for heads in (sizes["heads"], stop.after["heads"])
    )
    return "same" if before == after else "doubles", {
        "before": memory(before),
        "after": memory(after),
    }
