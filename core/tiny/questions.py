"""Asking the tiny model what it would write, and where it looks, in the real models' forms."""

import numpy as np
import torch

from core.attention import Attention
from core.corpus import Corpus
from core.network.heads import Heads, array
from core.pauses import paced
from core.sampling import Distribution, Sampler
from core.tiny.gpt import Block, TinyGPT


@torch.inference_mode()
def next_character(model: TinyGPT, ids: list[int]) -> Distribution:
    return Distribution(array(model(torch.tensor([ids[-model.config.context :]]))[0, -1]))


def write(model: TinyGPT, prompt: list[int], sampler: Sampler, length: int) -> list[int]:
    ids = list(prompt)
    for step in paced(range(length)):
        ids.append(next_character(model, ids).draw(sampler, step).token_id)
    return ids[len(prompt) :]


@torch.inference_mode()
def attend_tiny(model: TinyGPT, corpus: Corpus, ids: list[int]) -> Attention:
    """The tiny model's attention over as much of `ids` as fits."""
    ids = ids[-model.config.context :]
    x, layers = model.embed(torch.tensor([ids])), []
    for block in model.blocks:
        assert isinstance(block, Block)
        q, k, _ = block.queries_keys_values(x)[:, 0]
        layers.append(Heads(q, k, q.shape[-1] ** -0.5, causal=model.config.masked))
        x = block(x)
    return Attention(corpus.spell(ids), tuple(layers), x[0])


def peeking_head(attention: Attention) -> tuple[int, int, float]:
    """The layer and head with most weight on the next position, the answer, and that weight."""
    shares = np.array([h.weights(None).diagonal(1, 1, 2).mean(-1) for h in attention.layers])
    layer, head = np.unravel_index(shares.argmax(), shares.shape)
    return int(layer), int(head), float(shares.max())
