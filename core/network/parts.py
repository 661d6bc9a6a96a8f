"""Finds a network's parts by their place and class, so that no model needs code of its own."""

from dataclasses import dataclass
from typing import Any

from torch import nn

from core.errors import InputError


def is_norm(module: nn.Module) -> bool:
    return "Norm" in type(module).__name__


def is_attention(module: nn.Module) -> bool:
    return "Attention" in type(module).__name__


@dataclass(frozen=True)
class Parts:
    embedding: nn.Module
    positions: nn.Embedding | None
    blocks: list[nn.Module]
    final_norm: nn.Module | None

    @staticmethod
    def of(network: Any) -> "Parts":
        named = list(network.base_model.named_modules())
        depth = network.config.num_hidden_layers
        stacks = [(n, m) for n, m in named if isinstance(m, nn.ModuleList) and len(m) == depth]
        if not stacks:
            raise InputError("it is not a plain stack of blocks")
        path, blocks = stacks[0]
        tables = [m for n, m in named if isinstance(m, nn.Embedding) and ("pos" in n or "wpe" in n)]
        siblings = network.base_model.get_submodule(path.rpartition(".")[0]).children()
        norms = [module for module in siblings if is_norm(module)]
        return Parts(
            network.get_input_embeddings(),
            tables[0] if tables else None,
            list(blocks),
            norms[-1] if norms else None,
        )
