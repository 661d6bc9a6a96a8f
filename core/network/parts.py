"""Finds a network's parts by their place and class, so that no model needs code of its own."""

from dataclasses import dataclass
from typing import Any

from torch import nn

from core.errors import InputError


def is_norm(module: nn.Module) -> bool:
    """Whether `module` is a LayerNorm, an RMSNorm or the like."""
    return "Norm" in type(module).__name__


def is_attention(module: nn.Module) -> bool:
    """Whether `module` is an attention layer, or a part that wraps one."""
    return "Attention" in type(module).__name__


@dataclass(frozen=True)
class Parts:
    """The main modules of a network, in the order that a token meets them."""

    embedding: nn.Module  # the table of tokens
    positions: nn.Embedding | None  # the table of positions, if there is one
    blocks: list[nn.Module]  # one for each layer
    final_norm: nn.Module | None

    @staticmethod
    def of(network: Any) -> "Parts":
        """Find the parts of `network`, a language model from transformers."""
        modules = dict(network.base_model.named_modules())
        depth = network.config.num_hidden_layers
        stacks = [
            (name, module)
            for name, module in modules.items()
            if isinstance(module, nn.ModuleList) and len(module) == depth
        ]
        if not stacks:
            raise InputError("it is not a plain stack of blocks")
        path, blocks = stacks[0]
        tables = [
            module
            for name, module in modules.items()
            if isinstance(module, nn.Embedding) and ("pos" in name or "wpe" in name)
        ]
        siblings = network.base_model.get_submodule(path.rpartition(".")[0]).children()
        norms = [module for module in siblings if is_norm(module)]
        return Parts(
            network.get_input_embeddings(),
            tables[0] if tables else None,
            list(blocks),
            norms[-1] if norms else None,
        )
