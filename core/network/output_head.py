"""A network's output head, made by running the network itself around a stand-in for its body.

Heads differ: some rescale the logits, and BERT's has a layer of its own. This way, each stays
exactly as transformers wrote it.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn


def output_head(network: Any, device: torch.device) -> Any:
    """All that `network` does after its body, on the same weights, which are on `device`.

    Call the result with `inputs_embeds`, final vectors of shape (batch, position, width).
    """
    head = copy.copy(network)
    head._modules = {**network._modules, network.base_model_prefix: _StandInBody(device)}
    return head


class _StandInBody(nn.Module):
    """Hands over vectors that are already final."""

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.device = device

    @property
    def decoder(self) -> nn.Module:
        """OPT's head calls its body's decoder, not the body."""
        return self

    def forward(self, *_: Any, inputs_embeds: Tensor, **__: Any) -> "_BodyOutput":
        return _BodyOutput(inputs_embeds.to(self.device))


class _BodyOutput:
    """The final vectors. Whatever else a head passes on, such as `router_logits`, is None."""

    def __init__(self, vectors: Tensor) -> None:
        self.last_hidden_state = vectors

    def __getitem__(self, index: int) -> Tensor:
        return (self.last_hidden_state,)[index]

    def __getattr__(self, name: str) -> None:
        return None
