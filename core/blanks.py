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
from core.results import short_repr
from core.text.spans import Span
from core.text.tokens import Tokens

MAX_PIECES = 12
_TYPED_BLANK = re.compile(r"\[MASK]|<mask>|_{3,}", re.IGNORECASE)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character counts as a word
_LETTERS = rf"(?:(?!___)[^\W{_UNSPACED}]|[\u0300-\u036f])+"
_WORD = re.compile(
    rf"{_TYPED_BLANK.pattern}|[{_UNSPACED}]|{_LETTERS}(?:['’]{_LETTERS})*", re.IGNORECASE
)


def words(text: str) -> list[Span]:
    """The start and end of each word of `text` that can be blanked. A typed blank is one too."""
    spans = [match.span() for match in _WORD.finditer(text)]
    if not spans:
        raise InputError("This text has no word to blank. Type one.")
    return spans


def typed_blanks(text: str) -> list[Span]:
    """The start and end of each blank that is typed into `text`, as `[MASK]` or `___`."""
    return [match.span() for match in _TYPED_BLANK.finditer(text)]


def with_ending(text: str, end: int, ending: str) -> str:
    """`text` up to character `end`, and then `ending`, after a space if that starts with a word."""
    return text[:end] + (" " if re.match(r"\w", ending) else "") + ending


@short_repr
@dataclass(frozen=True, eq=False)
class Filled:
    """A model's guesses for a blank."""

    tokens: Tokens
    pieces: list[int]  # the positions that hold the word, or the typed blank
    guesses: Guesses | None  # a row for each piece, given those before it; None for a typed blank
    first: Array  # (vocabulary,): the probabilities for the first piece
    guesser: int  # the position whose output gives them
    allowed: Array  # (query, key): what the mask of the first layer let each position read

    @property
    def probability(self) -> float | None:
        """Of the whole word: the product over its pieces. A typed blank hides no word: None."""
        if self.guesses is None:
            return None
        return float(np.exp(self.guesses.log_probs.sum(dtype=np.float64)))

    def top(self, count: int) -> list[int]:
        """The ids of the `count` likeliest tokens for the first piece, the likeliest first."""
        return torch.from_numpy(self.first).topk(count).indices.tolist()

    def shift_from(self, other: "Filled") -> float:
        """The share of probability that sits on other tokens than in `other`: 0 none, 1 all."""
        return float(np.abs(self.first - other.first).sum() / 2)


def fill_blank(model: Model, text: str, start: int, end: int) -> Filled:
    """Guess the word, or fill the typed blank, at characters `start` to `end` of `text`.

    A masked model gets one blank for each of the word's tokens, which tells it their number.
    A causal model is given the whole text too: only its mask keeps the word and the rest from it.
    """
    typed = (start, end) in typed_blanks(text)
    if not model.causal:
        text, start, end = _with_mask_tokens(model, text, start, end)
    tokens = tokenize(model, text)
    pieces = tokens.covering(start, end)
    if not pieces or (len(pieces) > MAX_PIECES and not typed):
        raise InputError(f"A blank can hide 1 to {MAX_PIECES} tokens. Choose another word.")
    first_pass = forward.Pass(record=[0])
    if model.causal:
        if pieces[0] == 0:
            raise InputError(
                f"{model.title} has nothing on the left to guess a first word from. "
                "Choose a later word."
            )
        guesser = pieces[0] - 1
        vectors = forward.run(model, tokens.ids, first_pass)[[at - 1 for at in pieces]]
    else:
        guesser, rows, blank = pieces[0], [], _mask_id(model)
        for at in paced(pieces):
            ids = [blank if at <= i <= pieces[-1] else token for i, token in enumerate(tokens.ids)]
            rows.append(forward.run(model, ids, first_pass if at == guesser else None)[at])
        vectors = torch.stack(rows)
    first = array(forward.logits(model, vectors[:1])[0].softmax(-1))
    guesses = None if typed else guess(model, vectors, [tokens.ids[at] for at in pieces])
    return Filled(tokens, pieces, guesses, first, guesser, first_pass.heads[0][0].allowed())


def _mask_id(model: Model) -> int:
    if model.vocabulary.mask_id is None:
        raise InputError(f"{model.title}'s tokenizer has no token for a blank.")
    return model.vocabulary.mask_id


def _with_mask_tokens(model: Model, text: str, start: int, end: int) -> tuple[str, int, int]:
    """The text with each typed blank spelled as the model's own, and where the span is then."""
    spelling = model.vocabulary.label(_mask_id(model))
    before, word, after = (
        _TYPED_BLANK.sub(lambda _: spelling, part)
        for part in (text[:start], text[start:end], text[end:])
    )
    return before + word + after, len(before), len(before + word)
