"""Measures of size: a model's parameters, and its cache."""

from core.kv_memory import custom_layout
from core.network.model import Model
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import Measured, after, before, bert, gpt
from explorer.ui import models
from explorer.ui.settings import GPT_MODEL
from explorer.ui.words import memory, percent
from explorer.views.kv_cache import settings as s


def _parts(model: Model) -> dict[str, int]:
    return {entry.part: entry.counted for entry in model.anatomy.ledger}


def largest_part(stop: Stop) -> Measured:
    """The first word of the part with most parameters: `attention`, `feed-forward` or `token`."""
    parts, total = _parts(gpt(stop)), gpt(stop).anatomy.parameters
    part = max(parts, key=parts.__getitem__)
    fields = {"part": part, "share": percent(parts[part] / total), "total": f"{total:,}"}
    return part.lower().split()[0], fields


def attention_parameters(stop: Stop) -> Measured:
    """Whether `bert` or `gpt` has more parameters in its attention, or they have the `same`."""
    counts = {"bert": _parts(bert(stop))["Attention"], "gpt": _parts(gpt(stop))["Attention"]}
    right = "same" if counts["bert"] == counts["gpt"] else max(counts, key=counts.__getitem__)
    return right, {name: f"{count:,}" for name, count in counts.items()}


def tying(stop: Stop) -> Measured:
    """Which are tied: both `causal` models, the `pair` of BERT and the first, or some `other`."""
    trio = bert(stop), models.model(before(stop, GPT_MODEL)), gpt(stop)
    choices: dict[tuple[bool, ...], str] = {
        (False, True, True): "causal",
        (True, True, False): "pair",
    }
    right = choices.get(tuple(model.anatomy.tied for model in trio), "other")
    return right, {"saved": f"{_parts(trio[0])['Token embeddings']:,}"}


def more_heads(stop: Stop) -> Measured:
    """Whether the reveal's sizes leave the cache the `same`, or it `doubles`."""
    sizes = []
    for value in before, after:
        layers, heads, kv_heads, head_size, window = (value(stop, size) for size in s.SIZES)
        layout = custom_layout(layers, heads, kv_heads, head_size, window or None)
        tokens, batch = value(stop, s.TOKENS), value(stop, s.BATCH)
        sizes.append(layout.bytes(tokens, batch, value(stop, s.DTYPE)))
    was, now = sizes
    right = {was: "same", 2 * was: "doubles"}.get(now, "other")
    return right, {"before": memory(was), "after": memory(now)}
