"""One word in several sentences: how its vector changes from layer to layer."""

import re
from dataclasses import dataclass

import numpy as np
import torch

from core.errors import InputError
from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.results import short_repr
from core.text.tokens import Tokens


@short_repr
@dataclass(frozen=True, eq=False)
class Followed:
    """A word's vector at every stage of one pass. Of a word of several tokens, it is the last's."""

    tokens: Tokens  # of the whole sentence
    word: range  # the positions of the word's tokens
    # Each (width,): the token's embedding, what enters the first layer, and what leaves each
    # layer. The last is taken after the model's final norm, if it has one.
    vectors: tuple[Array, ...]

    @property
    def at(self) -> int:
        """The position of the token that is followed."""
        return self.word[-1]

    @property
    def token_id(self) -> int:
        """The id of that token."""
        return self.tokens.ids[self.at]

    def likeness(self, other: "Followed") -> Array:
        """The cosine between this word's vector and the `other`'s, at each stage."""
        pairs = zip(self.vectors, other.vectors, strict=True)
        norm = np.linalg.norm
        return np.array([a @ b / max(norm(a) * norm(b), 1e-12) for a, b in pairs])


def follow(model: Model, sentence: str, word: str) -> Followed:
    """Run `sentence`, and keep the vectors of `word` where it last appears, in capitals or not."""
    if not word.strip():
        raise InputError("Type a word to follow.")
    tokens, pattern = tokenize(model, sentence), re.escape(word.strip())
    # Only an English letter or digit may not touch it: Chinese puts no spaces round a word.
    found = list(re.finditer(rf"(?a:(?<!\w)){pattern}(?a:(?!\w))", sentence, re.IGNORECASE))
    covering = tokens.covering(*found[-1].span()) if found else []
    if not covering:
        raise InputError(f"“{word.strip()[:40]}” is not in the sentence “{_start_of(sentence)}”.")
    at = covering[-1]
    ids = tokens.ids[: at + 1] if model.causal else tokens.ids  # GPT cannot read what follows
    this_pass = forward.Pass(watch=torch.tensor([at], device=model.device))
    final = forward.run(model, ids, this_pass)[at]
    stages = [("token", 0), *(("input", layer) for layer in range(model.anatomy.layers))]
    vectors = [array(this_pass.activations[stage][0]) for stage in stages] + [array(final)]
    return Followed(tokens, range(covering[0], at + 1), tuple(vectors))


def _start_of(sentence: str) -> str:
    return sentence if len(sentence) <= 60 else sentence[:59] + "…"
