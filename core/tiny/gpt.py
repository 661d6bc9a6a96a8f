"""A whole GPT, small enough to train in seconds. Its tokens are single characters.

B is the number of sequences in a batch, T their length, D the width, H the number of heads and
V the size of the vocabulary.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


@dataclass(frozen=True)
class TinyConfig:
    """The sizes of a model."""

    vocabulary: int
    layers: int = 2
    heads: int = 4
    width: int = 64
    context: int = 32
    masked: bool = True  # the only difference between the twins


class Block(nn.Module):
    """One layer: attention, then feed-forward. Each adds its result to what it was given."""

    def __init__(self, config: TinyConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.norm_1, self.norm_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def queries_keys_values(self, x: Tensor) -> Tensor:
        """For vectors (B, T, D), each head's queries, keys and values."""
        split = self.qkv(self.norm_1(x)).unflatten(-1, (3, self.config.heads, -1))
        stacked: Tensor = split.permute(2, 0, 3, 1, 4)  # (3, B, H, T, D/H)
        return stacked

    def forward(self, x: Tensor) -> Tensor:
        """From vectors (B, T, D) to new ones of the same shape."""
        q, k, v = self.queries_keys_values(x)
        # softmax(q·k / √(D/H)) · v, with the scores of later positions at −∞ if masked
        mixed = scaled_dot_product_attention(q, k, v, is_causal=self.config.masked)
        x = x + self.merge(mixed.transpose(1, 2).flatten(2))  # (B, T, D)
        output: Tensor = x + self.feed_forward(self.norm_2(x))  # (B, T, D)
        return output


class TinyGPT(nn.Module):
    """From token ids to logits: embeddings, the layers, and the output head."""

    def __init__(self, config: TinyConfig) -> None:
        super().__init__()
        self.config = config
        self.token = nn.Embedding(config.vocabulary, config.width)
        self.position = nn.Embedding(config.context, config.width)
        self.blocks = nn.Sequential(*(Block(config) for _ in range(config.layers)))
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, config.vocabulary)

    def embed(self, ids: Tensor) -> Tensor:
        """For ids (B, T), each token's vector plus its position's."""
        x: Tensor = self.token(ids) + self.position(torch.arange(ids.shape[1]))  # (B, T, D)
        return x

    def forward(self, ids: Tensor) -> Tensor:
        """For ids (B, T), every position's scores for the next token."""
        logits: Tensor = self.head(self.norm(self.blocks(self.embed(ids))))  # (B, T, V)
        return logits
