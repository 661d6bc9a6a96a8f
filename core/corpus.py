"""Texts to train the tiny model on, and their alphabets."""

import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pydoc_data.topics import topics
from unicodedata import normalize

import numpy as np
import torch

from core.errors import InputError
from core.limits import MAX_ALPHABET, MAX_TRAINING_BYTES, MAX_TRAINING_CHARS, MIN_TRAINING_CHARS
from core.results import computed_once
from core.text.labels import visible
from core.text.tokens import Tokens, check_length

_BINARY = re.compile("[\0-\x08\ud800-\udfff]")
_TOO_LONG = f"This text is over the limit of {MAX_TRAINING_CHARS:,} characters. Shorten it."
_NOT_TEXT = "This is not a plain text file that can be read. Save it as text, in UTF-8."


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """A text as token ids. Each different character is one token."""

    alphabet: str  # the vocabulary: a character's id is its place here
    ids: torch.Tensor  # (character,)

    def __repr__(self) -> str:
        return f"Corpus({len(self.ids):,} characters, {len(self.alphabet):,} different)"

    @staticmethod
    def of(text: str) -> "Corpus":
        """The corpus of any `text`, unchecked."""
        alphabet, ids = np.unique(
            np.frombuffer(text.encode("utf-32-le"), "<u4"), return_inverse=True
        )
        return Corpus("".join(map(chr, alphabet)), torch.from_numpy(ids.astype(np.int32)))

    @computed_once
    def digest(self) -> str:
        """A short name that two corpora share only if their texts are the same."""
        return sha256(self.alphabet.encode() + self.ids.numpy().tobytes()).hexdigest()[:16]

    def encode(self, text: str) -> list[int]:
        """The ids of `text`. An InputError names any characters that are not in the alphabet."""
        if not text:
            raise InputError("Type a few characters to begin.")
        check_length(text)
        if unseen := sorted(set(text) - set(self.alphabet)):
            named = " ".join(map(visible, unseen[:12])) + (" …" if len(unseen) > 12 else "")
            raise InputError(f"Your model has no token for what its text never held: {named}")
        return [self.alphabet.index(char) for char in text]

    def text(self, ids: Sequence[int]) -> str:
        """The characters of these ids."""
        return "".join(self.alphabet[token] for token in ids)

    def spell(self, ids: Sequence[int]) -> Tokens:
        """These ids, each with a label in which spaces and line breaks can be seen."""
        labels = tuple(visible(self.alphabet[token]) for token in ids)
        return Tokens(tuple(ids), labels, ("text",) * len(ids))


def read_text(data: bytes, encoding: str | None = None) -> str:
    """The text of a file's `data`, checked to be fit for training.

    UTF-8, UTF-16 and UTF-32 need no `encoding`. Older encodings cannot be told apart by their
    bytes, so without one they raise a UnicodeDecodeError.
    """
    if len(data) > MAX_TRAINING_BYTES:
        raise InputError(_TOO_LONG)
    if data.startswith(b"{\\rtf"):
        raise InputError("This is rich text (RTF). Save it as plain text, then upload it again.")
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError:
        if b"\0" in data:  # no older encoding has this byte in a text
            raise InputError(_NOT_TEXT) from None
        raise
    if not text.strip():
        raise InputError("This file is empty.")
    read_corpus(text)
    return text


def read_corpus(text: str) -> Corpus:
    """The corpus of `text`, checked to be fit for training. All kinds of line ending are alike."""
    if _BINARY.search(text):
        raise InputError(_NOT_TEXT)
    text = re.sub("\r\n?", "\n", normalize("NFC", text.removeprefix("\ufeff").rstrip()))
    if len(text) > MAX_TRAINING_CHARS:
        raise InputError(_TOO_LONG)
    if not text:
        raise InputError(f"Paste or upload a text of at least {MIN_TRAINING_CHARS:,} characters.")
    if len(text) < MIN_TRAINING_CHARS:
        raise InputError(
            f"Training needs at least {MIN_TRAINING_CHARS:,} characters, so that some can be held "
            f"out. This text has {len(text):,}."
        )
    corpus = Corpus.of(text)
    if not 2 <= len(corpus.alphabet) <= MAX_ALPHABET:
        raise InputError(f"Training needs from 2 to {MAX_ALPHABET:,} different characters.")
    return corpus


def _stories() -> str:
    rng = random.Random(0)
    names = ["Ada", "Ben", "Cleo", "Dev", "Elif", "Finn", "Gus", "Hana"]
    looks = ["red", "small", "heavy", "quiet", "old", "shiny", "green", "sleepy"]
    things = ["ball", "robot", "cat", "book", "kite", "boat", "lamp", "horse", "apple", "drum"]
    deeds = ["found", "lifted", "painted", "lost", "followed", "carried", "wanted", "dropped"]
    places = ["in the garden", "by the river", "at school", "under the table", "on the hill"]
    return "".join(
        "{} {} the {} {} {}.\n".format(*map(rng.choice, (names, deeds, looks, things, places)))
        for _ in range(3_000)
    )


def _manual() -> str:
    prose = re.sub(r"[-=*+|~]{3,}|[^ -~\n]", "", " ".join(topics.values()))
    return re.sub(r"\s+", " ", prose)


def _sums() -> str:
    pairs = [(a, b) for a in range(50) for b in range(50)]
    random.Random(0).shuffle(pairs)
    return "".join(f"{a}+{b}={a + b}\n" for a, b in pairs)


READY_TEXTS: dict[str, Callable[[], str]] = {"stories": _stories, "manual": _manual, "sums": _sums}


@cache
def ready_corpus(name: str) -> Corpus:
    """One of READY_TEXTS, by its `name`."""
    return Corpus.of(READY_TEXTS[name]())
