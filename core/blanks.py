"""Hide a word, and ask each kind of model for it."""

import re
from dataclasses import dataclass

import numpy as np
import torch

from core.errors import InputError
from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import paced
from core.predictions import Guesses, guess
from core.text.tokens import Tokens

MAX_PIECES = 12
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character counts as a word
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f])+"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:['’]{_LETTERS})*")


def words(text: str) -> list[tuple[int, int]]:
    """The start and end of each word that can be blanked."""
    spans = [match.span() for match in _WORD.finditer(text)]
    if not spans:
        raise InputError("This text has no word to blank. Type one.")
    return spans


@dataclass(frozen=True, eq=False)
class Filled:
    tokens: Tokens
    pieces: list[int]  # the positions that hold the word
    guesses: Guesses  # a row for each piece, given the pieces before it
    first: Array  # (vocabulary,): the probabilities for the first piece

    @property
    def probability(self) -> float:
        """Of the whole word: the product over its pieces, from left to right."""
        return float(np.exp(self.guesses.log_probs.sum(dtype=np.float64)))

    def shift_from(self, other: "Filled") -> float:
        """The share of probability that sits on other tokens than it did: 0 none, 1 all."""
        return float(np.abs(self.first - other.first).sum() / 2)


def fill_blank(model: Model, text: str, start: int, end: int) -> Filled:
    """Guess the word at characters `start` to `end`.

    A masked model gets one blank for each of the word's tokens, which tells it their number.
    A causal model is given the whole text too: only its mask keeps the word and the rest from it.
    """
    tokens = tokenize(model, text)
    pieces = tokens.covering(start, end)
    if not 1 <= len(pieces) <= MAX_PIECES:
        raise InputError(f"A blank can hide 1 to {MAX_PIECES} tokens. Choose another word.")
    if model.causal:
        if pieces[0] == 0:
            raise InputError(f"{model.title} has nothing on the left to guess a first word from.")
        vectors = forward.run(model, tokens.ids)[[at - 1 for at in pieces]]
    else:
        blank, rows = model.vocabulary.mask_id, []
        if blank is None:
            raise InputError(f"{model.title}'s tokenizer has no token for a blank.")
        for at in paced(pieces):
            ids = [blank if at <= i <= pieces[-1] else token for i, token in enumerate(tokens.ids)]
            rows.append(forward.run(model, ids)[at])
        vectors = torch.stack(rows)
    first = array(forward.logits(model, vectors[:1])[0].softmax(-1))
    return Filled(tokens, pieces, guess(model, vectors, [tokens.ids[at] for at in pieces]), first)
