"""Asking the tiny model what it would write, and where it looks, in the real models' forms."""

from dataclasses import dataclass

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
    """The model's prediction after `ids`, of which it reads as many of the newest as fit."""
    read = ids[-model.config.context :]
    return Distribution(array(model(torch.tensor([read]))[0, -1]), tuple(read))


def write(model: TinyGPT, prompt: list[int], sampler: Sampler, length: int) -> list[int]:
    """The `length` ids that the model writes after the ids of `prompt`."""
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


@dataclass(frozen=True, eq=False, repr=False)
class Reply:
    """What the model makes of a prompt."""

    next: Distribution  # of the first character that it writes
    written: list[int]
    attention: Attention  # over the prompt

    def __repr__(self) -> str:
        return f"Reply({len(self.written)} characters after {len(self.next.ids)})"


def reply(model: TinyGPT, corpus: Corpus, ids: list[int], sampler: Sampler, length: int) -> Reply:
    """Prompt the model with `ids` of its `corpus`, and have it write `length` more."""
    return Reply(
        next_character(model, ids),
        write(model, ids, sampler, length),
        attend_tiny(model, corpus, ids),
    )


def peeking_head(attention: Attention) -> tuple[int, int, float]:
    """The layer and head with most weight on the next position, the answer, and that weight."""
    shares = np.array([h.weights(None).diagonal(1, 1, 2).mean(-1) for h in attention.layers])
    layer, head = np.unravel_index(shares.argmax(), shares.shape)
    return int(layer), int(head), float(shares.max())
