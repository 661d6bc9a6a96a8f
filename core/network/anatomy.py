"""What a model is made of: its sizes, its design choices, and where its parameters are."""

import re
from collections import Counter
from dataclasses import dataclass
from math import prod
from typing import Any

import torch
from torch import nn

from core.network.kernels import LINEAR_LAYERS
from core.network.parts import Parts, is_attention, is_norm
from core.results import short_repr

# Each part of the ledger, with the symbols that the sides of its tensors are read as, in order.
_SYMBOLS = {
    "Token embeddings": "VD",
    "Positions": "CD",
    "Segments": "D",
    "Attention": "DK",
    "Feed-forward": "DF",
    "LayerNorm": "D",
    "Output head": "DV",
}
_QUERY_NORM = re.compile(r"\.(q|qk|query)_(layer_?norm|norm|ln)$")
SYMBOL_MEANINGS = {
    "V": "vocabulary",
    "C": "context",
    "L": "layers",
    "D": "width",
    "F": "feed-forward width",
    "K": "key/value heads × head size",
}


@dataclass(frozen=True)
class Entry:
    """One line of the parameter ledger."""

    part: str
    formula: str  # such as "L·(4D² + 4D)"
    predicted: int  # the formula, worked with the model's sizes
    counted: int  # the elements of its tensors
    tensors: int


@short_repr
@dataclass(frozen=True)
class Anatomy:
    """A model's sizes and design choices, as found in its modules."""

    sizes: dict[str, int]  # by the symbols of SYMBOL_MEANINGS
    heads: int
    kv_heads: int  # fewer than `heads` if several heads share their keys and values
    learned_positions: bool  # a table of positions is added to the token embeddings
    rotary: bool  # queries and keys are turned by an angle that depends on position
    norm: str  # "LayerNorm" or "RMSNorm"
    norm_first: bool  # a block normalises before attention, not after it
    norm_scale: bool  # the norms multiply by a learned scale
    norm_shift: bool  # the norms add a learned shift
    qk_norm: bool  # queries and keys are normalised before they are multiplied
    gated: bool  # the feed-forward network multiplies two projections together
    experts: int  # feed-forward networks in a layer that is a mixture of experts; else 0
    segments: int  # rows in the table of segments: BERT has 2, RoBERTa 1, GPT none
    cross_attention: bool
    biased: bool  # attention's matrices each come with a bias
    tied: bool  # the output head uses the table of token embeddings as its matrix
    ledger: tuple[Entry, ...]
    parameters: int

    @property
    def layers(self) -> int:
        """The number of blocks."""
        return self.sizes["L"]

    @property
    def width(self) -> int:
        """The length of the vector that each token carries from block to block."""
        return self.sizes["D"]

    @property
    def inner_width(self) -> int:
        """The length of the hidden vector in a feed-forward network, or in one expert."""
        return self.sizes["F"]

    @property
    def vocabulary(self) -> int:
        """The number of logits that the model gives for a position."""
        return self.sizes["V"]


def examine(network: Any, context: int) -> Anatomy:
    """The anatomy of `network`, which reads at most `context` tokens.

    Give it the network as transformers loaded it, because packed layers are no longer parameters.
    """
    config, parts = network.config, Parts.of(network)
    width, heads = config.hidden_size, config.num_attention_heads
    kv_heads = getattr(config, "num_key_value_heads", None) or heads
    experts, matrices = _feed_forward(parts)
    sizes = {
        "V": config.vocab_size,
        "C": context,
        "L": len(parts.blocks),
        "D": width,
        "F": min(matrices) // width,
        "K": kv_heads * (getattr(config, "head_dim", None) or width // heads),
    }
    names = [name.lower() for name, _ in network.named_modules()]
    norm = [module for module in parts.blocks[-1].modules() if is_norm(module)][-1]
    tensors = _sort_tensors(network, parts)
    return Anatomy(
        sizes=sizes,
        heads=heads,
        kv_heads=kv_heads,
        learned_positions=parts.positions is not None,
        rotary=any("rotary" in name for name in names),
        norm="RMSNorm" if "RMS" in type(norm).__name__ else "LayerNorm",
        norm_first=_norm_comes_first(network, parts.blocks[-1]),
        norm_scale=getattr(norm, "weight", None) is not None,
        norm_shift=getattr(norm, "bias", None) is not None,
        qk_norm=any(
            is_norm(module) and _QUERY_NORM.search(name) for name, module in network.named_modules()
        ),
        gated=sum(matrices) == 3 * min(matrices),  # two matrices lead up, and one leads down
        experts=experts,
        segments=sum(shape[0] for _, shape in tensors["Segments"]),
        cross_attention=any("cross" in name for name in names),
        biased=any(len(shape) == 1 for _, shape in tensors["Attention"]),
        tied=network.get_output_embeddings().weight is parts.embedding.weight,
        ledger=tuple(_entry(part, found, sizes) for part, found in tensors.items()),
        parameters=network.num_parameters(),
    )


def _feed_forward(parts: Parts) -> tuple[int, list[int]]:
    """The count of experts, and the elements in each matrix of one feed-forward network."""
    for block in reversed(parts.blocks):
        stacks = [  # each holds one matrix of every expert: (expert, out, in)
            parameter
            for module in _outside_attention(block)
            for parameter in module.parameters(recurse=False)
            if parameter.ndim == 3 and not isinstance(module, nn.Conv1d)
        ]
        if stacks:
            return len(stacks[0]), [stack[0].numel() for stack in stacks]
    modules = _outside_attention(parts.blocks[-1])
    return 0, [module.weight.numel() for module in modules if isinstance(module, LINEAR_LAYERS)]


def _outside_attention(block: nn.Module) -> set[nn.Module]:
    return set(block.modules()) - _attention_modules(block)


def _attention_modules(root: nn.Module) -> set[nn.Module]:
    """The attention layers under `root`, and every module inside them."""
    return {module for top in filter(is_attention, root.modules()) for module in top.modules()}


def _norm_comes_first(network: Any, block: nn.Module) -> bool:
    """Whether a block normalises before its first matrix, seen by running it."""
    order: list[bool] = []
    hooks = [
        module.register_forward_pre_hook(lambda called, _: order.append(is_norm(called)))
        for module in block.modules()
        if is_norm(module) or isinstance(module, LINEAR_LAYERS)
    ]
    with torch.inference_mode():
        network.base_model(input_ids=torch.tensor([[1]]), use_cache=False)
    for hook in hooks:
        hook.remove()
    return order[0]


def _sort_tensors(network: Any, parts: Parts) -> dict[str, list[tuple[int | None, torch.Size]]]:
    """The layer and shape of every parameter, by part. A tied tensor is counted where first met."""
    layer_of = {
        module: layer for layer, block in enumerate(parts.blocks) for module in block.modules()
    }
    in_attention = _attention_modules(network)
    found: dict[str, list[tuple[int | None, torch.Size]]] = {part: [] for part in _SYMBOLS}
    for name, tensor in network.named_parameters():
        module = network.get_submodule(name.rpartition(".")[0])
        if module is parts.embedding:
            part = "Token embeddings"
        elif isinstance(module, nn.Embedding):
            part = "Positions" if module is parts.positions else "Segments"
        elif not name.startswith(network.base_model_prefix + "."):
            part = "Output head"
        elif is_norm(module):
            part = "LayerNorm"
        elif module in layer_of:
            part = "Attention" if module in in_attention else "Feed-forward"
        else:
            part = "Token embeddings"  # a projection between the table and the blocks
        found[part].append((layer_of.get(module), tensor.shape))
    return found


def _entry(part: str, tensors: list[tuple[int | None, torch.Size]], sizes: dict[str, int]) -> Entry:
    """Write the tensors' shapes as a polynomial in the model's sizes, such as L·(4D² + 4D)."""
    terms: dict[int | None, Counter[str]] = {layer: Counter() for layer in range(sizes["L"])}
    terms[None] = Counter()
    for layer, shape in tensors:
        # In the table of positions, rows are C and columns are D even if the two are equal.
        symbols = _SYMBOLS[part] if part == "Positions" else [_SYMBOLS[part]] * len(shape)
        sides = [_as_symbol(side, s, sizes) for side, s in zip(shape, symbols, strict=True)]
        monomial = "".join(sorted(symbol for _, symbol in sides))
        terms[layer][monomial] += prod(times for times, _ in sides)
    every_layer = terms[sizes["L"] - 1]
    once = sum(terms.values(), Counter[str]())  # what is left after L copies of the last layer
    once.subtract({symbols: times * sizes["L"] for symbols, times in every_layer.items()})

    def value(polynomial: Counter[str]) -> int:
        return sum(n * prod(sizes[s] for s in symbols) for symbols, n in polynomial.items())

    written = filter(None, [f"L·({_write(every_layer)})" if every_layer else "", _write(once)])
    predicted = sizes["L"] * value(every_layer) + value(once)
    counted = sum(shape.numel() for _, shape in tensors)
    formula = " + ".join(written).replace("+ -", "− ") or "none"
    return Entry(part, formula, predicted, counted, len(tensors))


def _as_symbol(side: int, symbols: str, sizes: dict[str, int]) -> tuple[int, str]:
    """A tensor's side as a small multiple of a size: 2,304 is (3, "D"). Else it stays a number."""
    matches = ((times, s) for times in (1, 2, 3) for s in symbols if times * sizes[s] == side)
    return next(matches, (side, ""))


def _write(polynomial: Counter[str]) -> str:
    ordered = sorted(polynomial.items(), key=lambda term: (-len(term[0]), term[0]))
    return " + ".join(_write_term(times, symbols) for symbols, times in ordered if times)


def _write_term(times: int, symbols: str) -> str:
    product = "·".join(symbols).replace("D·D", "D²")
    return product if times == 1 and product else f"{times}{product}"
