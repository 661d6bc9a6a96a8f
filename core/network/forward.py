"""The one place where a pretrained model is run and recorded.

The model's code stays in transformers. It calls the attention function registered here, which
reads what to do from the current pass, so a request never has to change the shared model.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import sdpa_mask

from core.errors import InputError
from core.network.cache import Cache
from core.network.heads import Heads
from core.network.kernels import LINEAR_LAYERS, PackedLinear
from core.network.model import Model
from core.network.parts import Parts, is_attention, is_norm
from core.pauses import pause

ATTENTION = "gpt_explorer"
Mask = Literal["causal", "bidirectional", "zero"]
"""`zero` is the causal mask done wrong: it writes 0 over the future, not minus infinity."""


@dataclass
class Pass:
    """What one pass is asked to do, and what it has recorded."""

    mask: Mask | None = None
    record: bool = False  # keep each layer's queries and keys
    caches: Sequence[Cache] = ()  # one for each sequence of the batch
    watch: Tensor | None = None  # positions whose every intermediate vector is kept
    heads: list[list[Heads]] = field(default_factory=list)  # [layer][sequence]
    values: list[Tensor] = field(default_factory=list)  # [layer]: (kv head, position, d)
    activations: dict[tuple[str, int], Tensor] = field(
        default_factory=dict
    )  # (what, layer): (watch, ·)
    layer: int = -1


_current: ContextVar[Pass] = ContextVar("current")


@torch.inference_mode()
def run(model: Model, ids: Sequence[int], this_pass: Pass | None = None) -> Tensor:
    """Each position's final vector, (position, width), for one sequence."""
    this_pass = this_pass or Pass()
    if this_pass.mask not in (None, *get_args(Mask)):
        raise InputError("The mask must be None, 'causal', 'bidirectional' or 'zero'.")
    return _run(model, this_pass, input_ids=torch.tensor([ids], device=model.device))[0]


@torch.inference_mode()
def step(model: Model, tokens: Sequence[int], this_pass: Pass) -> Tensor:
    """The final vector, (sequence, width), of one new token at the end of each of the caches."""
    return _run(
        model,
        this_pass,
        input_ids=torch.tensor(tokens, device=model.device)[:, None],
        position_ids=torch.tensor([[c.length - 1] for c in this_pass.caches], device=model.device),
    )[:, 0]


@torch.inference_mode()
def logits(model: Model, vectors: Tensor) -> Tensor:
    """The output head: (row, width) to (row, vocabulary)."""
    result: Tensor = model.head(inputs_embeds=vectors[None]).logits[0]
    return result


def _run(model: Model, this_pass: Pass, **inputs: Tensor) -> Tensor:
    token = _current.set(this_pass)
    try:
        vectors: Tensor = model.body(**inputs, use_cache=False).last_hidden_state
        return vectors
    finally:
        _current.reset(token)


def _attention(
    module: nn.Module,
    query: Tensor,  # (sequence, head, position, d)
    key: Tensor,  # (sequence, kv head, position, d)
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    pause()
    this_pass = _current.get()
    this_pass.layer += 1
    if any(options.get(name) is not None for name in ("softcap", "s_aux", "position_bias")):
        raise InputError("its attention scores are more than a scaled product of query and key")
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    if this_pass.caches and query.shape[2] == 1:
        mixed = _read_caches(this_pass, query, key, value, scale, options.get("sliding_window"))
    else:
        causal = bool(getattr(module, "is_causal", True))
        nearby = None if attention_mask is None else attention_mask[0, 0]
        mixed = _read_sequence(this_pass, query, key, value, scale, nearby, causal)
    if this_pass.watch is not None:
        this_pass.values.append(value[0].contiguous())
        this_pass.activations["mixed", this_pass.layer] = mixed[0, :, this_pass.watch].transpose(
            0, 1
        )
    return mixed.transpose(1, 2).contiguous(), None


def _read_sequence(
    this_pass: Pass,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    scale: float,
    nearby: Tensor | None,  # the model's own rule, in a layer that has a window
    causal: bool,
) -> Tensor:
    """Every position of one sequence reads the others at once."""
    if this_pass.mask is not None:
        causal = this_pass.mask != "bidirectional"
        if nearby is not None and not causal:
            nearby = nearby | nearby.T
    fill = 0.0 if this_pass.mask == "zero" else -torch.inf
    heads = Heads(query[0], key[0], scale, causal, nearby, fill)

    if this_pass.caches:  # decoding needs the attention of the newest position alone
        keys, _ = this_pass.caches[0].write(this_pass.layer, key, value)
        last = None if nearby is None else nearby[-1:].clone()
        this_pass.heads.append([Heads(query[0, :, -1:].clone(), keys[0], scale, nearby=last)])
    elif this_pass.record:  # a view would keep the values, and all of the projection, in memory
        kept = replace(heads, queries=query[0].contiguous(), keys=key[0].contiguous())
        this_pass.heads.append([kept])

    if this_pass.mask == "zero":  # fused attention can only add to a score, not overwrite it
        values = value.repeat_interleave(query.shape[1] // key.shape[1], dim=1)
        slabs = (torch.from_numpy(heads.weights(None, rows)) for rows in heads.slabs())
        return torch.cat([weights.to(query.device) @ values for weights in slabs], dim=2)
    return scaled_dot_product_attention(
        query,
        key,
        value,
        attn_mask=nearby.tril() if nearby is not None and causal else nearby,
        is_causal=causal and nearby is None,
        scale=scale,
        enable_gqa=True,
    )


def _read_caches(
    this_pass: Pass, query: Tensor, key: Tensor, value: Tensor, scale: float, window: int | None
) -> Tensor:
    """Each sequence's one new token reads its own cache, so their lengths need not agree."""
    mixed, heads = [], []
    for cache, q, k, v in zip(
        this_pass.caches, *(x.split(1) for x in (query, key, value)), strict=True
    ):
        keys, values = cache.write(this_pass.layer, k, v)
        nearby = None
        if window and cache.length > window:
            nearby = torch.arange(cache.length, device=q.device)[None] >= cache.length - window
        heads.append(Heads(q[0].clone(), keys[0], scale, nearby=nearby))
        mixed.append(
            scaled_dot_product_attention(q, keys, values, nearby, scale=scale, enable_gqa=True)
        )
    this_pass.heads.append(heads)
    return torch.cat(mixed)


def install_watchers(parts: Parts) -> None:
    """Name the vectors that a watching pass keeps. Done once, before the model is shared."""
    _watch(parts.embedding, 0, None, "token")
    if parts.positions:
        _watch(parts.positions, 0, None, "position")
    for layer, block in enumerate(parts.blocks):
        _watch(block, layer, "input", "output")
        norms = [child for child in block.children() if is_norm(child)]
        for name, norm in zip(("norm 1", "norm 2"), norms, strict=False):
            _watch(norm, layer, f"before {name}", name)
        for child in block.children():
            if is_attention(child):
                _watch(child, layer, None, "attention")
            elif "MLP" in type(child).__name__:
                _watch(child, layer, None, "feed-forward")
                for part in child.children():  # the last to run is given the activations
                    if isinstance(part, (*LINEAR_LAYERS, PackedLinear)):
                        _watch(part, layer, "hidden", None)


def _watch(module: nn.Module, layer: int, given: str | None, made: str | None) -> None:
    """Let passes that watch positions see what `module` is given and makes, under these names."""

    def keep(_: nn.Module, inputs: tuple[Tensor, ...], output: Any) -> None:
        this_pass = _current.get(None)
        if this_pass is None or this_pass.watch is None:
            return
        for name, found in ((given, inputs), (made, output)):
            if name and len(found):
                vectors = found[0] if isinstance(found, tuple) else found
                this_pass.activations[name, layer] = vectors.flatten(0, -2).index_select(
                    0, this_pass.watch
                )

    module.register_forward_hook(keep)


AttentionInterface.register(ATTENTION, _attention)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)
