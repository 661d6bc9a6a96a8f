"""The one place where a pretrained model is run and recorded.

The model's code stays in transformers. It calls the attention function registered here, which
reads what to do from the current pass, so a request never has to change the shared model.
"""

from collections.abc import Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import sdpa_mask

from core.errors import InputError
from core.network.cache import Cache, Filler
from core.network.heads import Heads, mask_rule, shareable
from core.network.keeper import new_block
from core.network.model import Model
from core.pauses import pause

ATTENTION = "gpt_explorer"
Mask = Literal["causal", "bidirectional", "zero"]
"""`zero` is the causal mask done wrong: it writes 0 over the future, not minus infinity."""


@dataclass
class Pass:
    """What one pass is asked to do, and what it has recorded."""

    mask: Mask | None = None  # None: the model's own
    off: frozenset[tuple[int, int]] = frozenset()  # (layer, head)s whose output is set to zero
    record: Sequence[int] = ()  # the layers whose queries and keys are kept
    watch: Tensor | None = None  # of the positions that run, those whose every vector is kept
    heads: list[list[Heads]] = field(default_factory=list)  # [recorded layer][sequence]
    fillers: Sequence[Filler] = ()  # one for each sequence, in a pass that `extend`s caches
    # By (name, layer): one vector for each watched position.
    activations: dict[tuple[str, int], Tensor] = field(default_factory=dict)
    layer: int = -1  # the layer whose attention ran last
    layers: int = 0  # how many the model has
    blocks: dict[Hashable, Tensor] = field(default_factory=dict)  # each (layer, …)

    def recorded(self, name: str, tensor: Tensor) -> Tensor:
        """A copy of this layer's `tensor`, in the block of that `name`."""
        return self._copy(tensor, name, self.record.index(self.layer), len(self.record))

    def keep_watched(self, name: str, layer: int, vectors: Tensor) -> None:
        """Of `vectors`, (position, …), keep the watched positions in `activations`."""
        if self.watch is not None:
            rows = vectors.index_select(0, self.watch)
            self.activations[name, layer] = self._copy(rows, (name, rows.shape), layer, self.layers)

    def _copy(self, tensor: Tensor, block: Hashable, slot: int, slots: int) -> Tensor:
        tensor = shareable(tensor)
        if block not in self.blocks:
            self.blocks[block] = new_block(tensor, slots, *tensor.shape)
        return self.blocks[block][slot].copy_(tensor)


current_pass: ContextVar[Pass] = ContextVar("current")


@torch.inference_mode()
def run(model: Model, ids: Sequence[int], this_pass: Pass | None = None) -> Tensor:
    """Run the token `ids` of one sequence, and return the final vectors, (position, width).

    `this_pass` says which mask to use and what to record, and receives the records.
    """
    this_pass = this_pass or Pass()
    if this_pass.mask not in (None, *get_args(Mask)):
        raise InputError("The mask must be None, 'causal', 'bidirectional' or 'zero'.")
    layers, heads = model.anatomy.layers, model.anatomy.heads
    if not all(layer in range(layers) and head in range(heads) for layer, head in this_pass.off):
        raise InputError(
            f"A layer must be from 0 to {layers - 1}, and a head from 0 to {heads - 1}."
        )
    return _run(model, this_pass, input_ids=torch.tensor([ids], device=model.device))[0]


@torch.inference_mode()
def run_batch(model: Model, texts: Sequence[Sequence[int]]) -> Tensor:
    """Run several sequences of token ids, all of one length: (sequence, position, width)."""
    return _run(model, Pass(), input_ids=torch.tensor(texts, device=model.device))


@torch.inference_mode()
def extend(model: Model, caches: Sequence[Cache], count: int, this_pass: Pass) -> Tensor:
    """Run the last `count` tokens of each of the `caches`, which read the rest from that cache.

    It fills their empty slots, and returns the final vectors, (sequence, count, width). A layer
    that `this_pass` does not record still leaves there the attention of the newest position.
    """
    this_pass.fillers = [Filler(cache) for cache in caches]
    ids = [cache.ids[-count:] for cache in caches]
    positions = [range(cache.length - count, cache.length) for cache in caches]
    input_ids, position_ids = torch.tensor([ids, positions], device=model.device)
    vectors = _run(model, this_pass, input_ids=input_ids, position_ids=position_ids)
    for filler in this_pass.fillers:
        filler.finish()
    return vectors


@torch.inference_mode()
def logits(model: Model, vectors: Tensor) -> Tensor:
    """Apply the output head to final `vectors`: (row, width) to logits, (row, vocabulary)."""
    result: Tensor = model.head(inputs_embeds=vectors[None]).logits[0]
    return result


def _run(model: Model, this_pass: Pass, **inputs: Tensor) -> Tensor:
    this_pass.layers = model.anatomy.layers
    token = current_pass.set(this_pass)
    try:
        return shareable(model.body(**inputs, use_cache=False).last_hidden_state)
    finally:
        current_pass.reset(token)


def _attention(
    module: nn.Module,
    query: Tensor,  # (sequence, head, position, d)
    key: Tensor,  # (sequence, kv head, position, d)
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Attention as transformers calls it. It returns (sequence, position, head, d)."""
    pause()
    this_pass = current_pass.get()
    this_pass.layer += 1
    if any(options.get(name) is not None for name in ("softcap", "s_aux", "position_bias")):
        raise InputError("its attention scores are more than a scaled product of query and key")
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    if this_pass.fillers:
        window = None if attention_mask is None else int(attention_mask)  # see `_mask`
        mixed = _read_caches(this_pass, query, key, value, scale, window)
    else:
        causal = bool(getattr(module, "is_causal", True))
        nearby = None if attention_mask is None else attention_mask[0, 0]
        mixed = _read_sequence(this_pass, query, key, value, scale, nearby, causal)
    for layer, head in this_pass.off:
        if layer == this_pass.layer:
            mixed[:, head] = 0
    if this_pass.watch is not None:
        this_pass.keep_watched("mixed", this_pass.layer, mixed[0].transpose(0, 1))
    return mixed.transpose(1, 2).contiguous(), None


def _mask(local_size: int | None = None, **sizes: Any) -> Tensor | None:
    """The mask that transformers hands to `_attention`.

    It cannot see the cached positions. So with caches, this holds only a layer's window, if any.
    """
    if current_pass.get().fillers:
        return None if local_size is None else torch.tensor(local_size).view(1, 1, 1, 1)
    mask: Tensor | None = sdpa_mask(local_size=local_size, **sizes)
    return mask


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

    if this_pass.layer in this_pass.record:
        queries, keys = this_pass.recorded("queries", query[0]), this_pass.recorded("keys", key[0])
        rule = None if nearby is None else shareable(nearby)
        this_pass.heads.append([replace(heads, queries=queries, keys=keys, nearby=rule)])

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
    """Each sequence's newest tokens read its own cache, so their lengths need not agree."""
    layer, count, mixed, recorded = this_pass.layer, query.shape[2], [], []
    if layer in this_pass.record:
        kept = this_pass.recorded("queries", query)
    else:  # a view would keep all of the projection in memory
        kept = shareable(query[:, :, -1:].clone())
    parts = (tensor.split(1) if len(tensor) > 1 else [tensor] for tensor in (query, key, value))
    for filler, queries, q, k, v in zip(this_pass.fillers, kept.unbind(), *parts, strict=True):
        keys, values = filler.write(layer, k, v)
        recorded.append(Heads(queries, shareable(keys[0]), scale, causal=True, window=window))
        length, allowed = keys.shape[2], None
        if 1 < count < length or length > (window or length):  # fused attention lacks this mask
            rule = mask_rule(length, True, slice(-count, None), window)
            allowed = torch.from_numpy(rule).to(q.device)
        whole = allowed is None and count > 1
        mixed.append(
            scaled_dot_product_attention(
                q, keys, values, allowed, is_causal=whole, scale=scale, enable_gqa=True
            )
        )
    this_pass.heads.append(recorded)
    return torch.cat(mixed) if len(mixed) > 1 else mixed[0]


AttentionInterface.register(ATTENTION, _attention)
AttentionMaskInterface.register(ATTENTION, _mask)
