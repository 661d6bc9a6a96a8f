"""The leak test: replace one token, and see which positions notice."""

from dataclasses import dataclass

import torch
from torch import Tensor

from core.errors import InputError
from core.network import forward
from core.network.forward import Mask
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.text.spans import nearest
from core.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Leak:
    """What replacing the token at `position` did to the model's output for each token."""

    tokens: Tokens
    position: int
    replacement: Tokens  # only its first token goes in, so that the text keeps its length
    unchanged: bool  # the replacement is the token that was there
    moved: Array  # (position,): the distance between its final vectors before and after

    @property
    def earlier_moved(self) -> int:
        """How many positions before the replaced one moved at all."""
        return int((self.moved[: self.position] != 0).sum())

    def __repr__(self) -> str:
        swap = f"{self.tokens.labels[self.position]!r} to {self.replacement.labels[0]!r}"
        return f"Leak({swap}: {self.earlier_moved} of {self.position} earlier positions moved)"


@dataclass(frozen=True, eq=False)
class FirstPass:
    """The model's output for a text, before any token is replaced."""

    tokens: Tokens
    mask: Mask | None
    vectors: Tensor  # (position, width)


def first_pass(model: Model, text: str, mask: Mask | None = None) -> FirstPass:
    """Run all of `text`, with no cache. A reused start would not move, whatever the mask did."""
    tokens = tokenize(model, text)
    return FirstPass(tokens, mask, forward.run(model, tokens.ids, forward.Pass(mask)))


def leak_test(model: Model, text: str, position: int, word: str, mask: Mask | None = None) -> Leak:
    """Run `text` twice, the second time with `word` in place of the token at `position`.

    `mask` replaces the model's own, as in `attend`.
    """
    return leak_from(model, first_pass(model, text, mask), position, word)


def leak_from(model: Model, before: FirstPass, position: int, word: str) -> Leak:
    """The same test, when the first of the two passes is at hand as `before`."""
    tokens = before.tokens
    if not 0 <= position < len(tokens):
        raise InputError(f"The position must be from 0 to {len(tokens) - 1}.")
    spaced = model.vocabulary.text([tokens.ids[position]]).startswith(" ")
    needs_space = spaced and word[:1].strip()
    replacement = model.vocabulary.word(" " + word if needs_space else word)
    edited = list(tokens.ids)
    edited[position] = replacement.ids[0]
    after = forward.run(model, edited, forward.Pass(before.mask))
    moved = array(torch.linalg.vector_norm(after - before.vectors, dim=-1))
    return Leak(tokens, position, replacement, tuple(edited) == tokens.ids, moved)


def counterpart(tokens: Tokens, position: int, others: Tokens) -> int:
    """The position in `others`, from another tokenizer, of the word at `position` in `tokens`."""
    return nearest(tokens.spans[position], others.spans)
