"""Hooks that let a pass keep the vectors between a block's parts, for the positions it watches."""

from typing import Any

from torch import Tensor, nn

from core.network.forward import current_pass
from core.network.kernels import LINEAR_LAYERS, PackedLinear
from core.network.parts import Parts, is_attention, is_norm


def install_watchers(parts: Parts) -> None:
    """Name the vectors that a watching pass keeps. Done once, before the model is shared."""
    _watch(parts.embedding, 0, output_name="token")
    if parts.positions is not None:
        _watch(parts.positions, 0, output_name="position")
    for layer, block in enumerate(parts.blocks):
        _watch(block, layer, "input", "output")
        norms = [child for child in block.children() if is_norm(child)]
        for name, norm in zip(("norm 1", "norm 2"), norms, strict=False):
            _watch(norm, layer, f"before {name}", name)
        # Of a feed-forward network's matrices, the last to run is given the hidden vector. Each
        # hook overwrites the one before it, so that is the vector that stays.
        for child in block.children():
            if is_attention(child):
                _watch(child, layer, output_name="attention")
            elif "MLP" in type(child).__name__:
                _watch(child, layer, output_name="feed-forward")
                for matrix in filter(_is_linear, child.children()):
                    _watch(matrix, layer, input_name="hidden")
            elif _is_linear(child):  # OPT puts the two matrices in the block itself
                _watch(child, layer, "hidden", "feed-forward")


def _is_linear(module: nn.Module) -> bool:
    return isinstance(module, (*LINEAR_LAYERS, PackedLinear))


def _watch(
    module: nn.Module, layer: int, input_name: str | None = None, output_name: str | None = None
) -> None:
    """Let passes that watch positions keep the input and output of `module`, under these names."""

    def keep(_: nn.Module, inputs: tuple[Tensor, ...], output: Any) -> None:
        this_pass = current_pass.get(None)
        if this_pass is None or this_pass.watch is None:
            return
        for name, found in ((input_name, inputs), (output_name, output)):
            if name and len(found):
                vectors = found[0] if isinstance(found, tuple) else found
                this_pass.keep_watched(name, layer, vectors.flatten(0, -2))

    module.register_forward_hook(keep)
