"""Faster float32 layers for the same sums. The only use of torch's private operators."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

LINEAR_LAYERS = (nn.Linear, Conv1D)
_ROUTERS = ("gate", "router", "wg")  # small, and some mixtures of experts read their `weight`
_TYPICAL_ROWS = 16  # oneDNN chooses a weight layout for this many rows; any number works with it
_FEW_ROWS = 16  # up to this many, an unpacked matrix is quicker as the left side of the product


class PackedLinear(nn.Module):
    """`x @ weight.T + bias`, with the weight laid out once in the order that oneDNN reads it."""

    def __init__(self, layer: nn.Linear | Conv1D) -> None:
        super().__init__()
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight  # (out, in)
        self.out_features, self.in_features = weight.shape
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _TYPICAL_ROWS)
        self.bias = None if layer.bias is None else layer.bias.detach().clone()
        self._multiply = torch.ops.mkldnn._linear_pointwise.default

    def forward(self, x: Tensor) -> Tensor:
        """(…, in) to (…, out)."""
        result: Tensor = self._multiply(x, self.packed, self.bias, "none", [], "")
        return result


class TiedLinear(nn.Module):
    """An output head that reads the table of token embeddings where it is.

    A packed copy would be a little faster for long texts, but would add a third to GPT-2's memory.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self._multiply = torch.ops.mkldnn._linear_pointwise.default

    def forward(self, x: Tensor) -> Tensor:
        """(…, width) to (…, vocabulary)."""
        rows = x.flatten(0, -2).contiguous()
        if len(rows) > _FEW_ROWS or self.bias is not None:
            result: Tensor = self._multiply(rows, self.weight, self.bias, "none", [], "")
        else:
            result = self._multiply(self.weight, rows, None, "none", [], "").T.contiguous()
        return result.view(*x.shape[:-1], -1)


def can_pack(device: torch.device) -> bool:
    """Whether layers on `device` can be packed: on x86, if torch has both private operators."""
    return (
        device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


def tune(network: Any, device: torch.device) -> None:
    """Move the network to `device`, and swap in the fast layers that exist there."""
    network.to(device)
    table = network.get_input_embeddings().weight
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, NewGELUActivation):
                parent.add_module(name, nn.GELU(approximate="tanh"))
            elif type(child) in LINEAR_LAYERS and name not in _ROUTERS and can_pack(device):
                fast = TiedLinear if child.weight is table else PackedLinear
                parent.add_module(name, fast(child))
    # What is left may still point into the mapped file, and would keep all of it in memory.
    for parameter in network.parameters():
        parameter.data = parameter.data.clone()
