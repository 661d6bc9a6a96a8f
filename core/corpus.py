"""Texts to train the tiny model on, and their alphabets."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pydoc_data.topics import topics
from unicodedata import normalize

import numpy as np
import torch
from charset_normalizer import from_bytes

from core.errors import InputError
from core.limits import MAX_ALPHABET, MAX_TRAINING_BYTES, MAX_TRAINING_CHARS, MIN_TRAINING_CHARS
from core.text.labels import visible
from core.text.tokens import Tokens, check_length

# What Windows, macOS and editors save. Left to consider every encoding, the library can take
# Western text with few accents for Baltic or Turkish.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_BINARY = re.compile("[\0-\x08\ud800-\udfff]")
_TOO_LONG = f"This text is over the limit of {MAX_TRAINING_CHARS:,} characters. Shorten it."
_NOT_TEXT = "This is not a plain text file that can be read. Save it as text, in UTF-8."


@dataclass(frozen=True, eq=False)
class Corpus:
    alphabet: str
    ids: torch.Tensor  # (character,)

    @staticmethod
    def of(text: str) -> "Corpus":
        alphabet, ids = np.unique(
            np.frombuffer(text.encode("utf-32-le"), "<u4"), return_inverse=True
        )
        return Corpus("".join(map(chr, alphabet)), torch.from_numpy(ids.astype(np.int32)))

    def equals(self, other: "Corpus") -> bool:
        return self.alphabet == other.alphabet and np.array_equal(self.ids, other.ids)

    def encode(self, text: str) -> list[int]:
        if not text:
            raise InputError("Type a few characters to begin.")
        check_length(text)
        if unseen := sorted(set(text) - set(self.alphabet)):
            named = " ".join(map(visible, unseen[:12])) + " …" * (len(unseen) > 12)
            raise InputError(f"Your model has no token for what its text never held: {named}")
        return [self.alphabet.index(char) for char in text]

    def text(self, ids: list[int]) -> str:
        return "".join(self.alphabet[token] for token in ids)

    def spell(self, ids: list[int]) -> Tokens:
        labels = tuple(visible(self.alphabet[token]) for token in ids)
        return Tokens(tuple(ids), labels, ("text",) * len(ids))


def read_text(data: bytes) -> tuple[str, bool]:
    """An uploaded file's text, and whether that is a guess: older code pages all look alike."""
    if len(data) > MAX_TRAINING_BYTES:
        raise InputError(_TOO_LONG)
    found = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if found is None or _BINARY.search(text := str(found)):
        raise InputError(_NOT_TEXT)
    if text.startswith("{\\rtf"):
        raise InputError("This is rich text (RTF). Save it as plain text, then upload it again.")
    return text, found.encoding == "cp1252" and not text.isascii()


def read_corpus(text: str) -> Corpus:
    """A text, checked to be fit for training. How an editor ends lines or the file is no matter."""
    if _BINARY.search(text):
        raise InputError(_NOT_TEXT)
    text = re.sub("\r\n?", "\n", normalize("NFC", text.removeprefix("\ufeff").rstrip()))
    if len(text) > MAX_TRAINING_CHARS:
        raise InputError(_TOO_LONG)
    if not text:
        raise InputError(f"Paste or upload a text of at least {MIN_TRAINING_CHARS:,} characters.")
    if len(text) < MIN_TRAINING_CHARS:
        raise InputError(
            f"This text has {len(text):,} characters. Training needs at least "
            f"{MIN_TRAINING_CHARS:,}, so that some can be held out."
        )
    corpus = Corpus.of(text)
    if not 2 <= len(corpus.alphabet) <= MAX_ALPHABET:
        raise InputError(f"Training needs from 2 to {MAX_ALPHABET:,} different characters.")
    return corpus


def _stories() -> str:
    luck = random.Random(0)
    names = ["Ada", "Ben", "Cleo", "Dev", "Elif", "Finn", "Gus", "Hana"]
    looks = ["red", "small", "heavy", "quiet", "old", "shiny", "green", "sleepy"]
    things = ["ball", "robot", "cat", "book", "kite", "boat", "lamp", "horse", "apple", "drum"]
    deeds = ["found", "lifted", "painted", "lost", "followed", "carried", "wanted", "dropped"]
    places = ["in the garden", "by the river", "at school", "under the table", "on the hill"]
    return "".join(
        "{} {} the {} {} {}.\n".format(*map(luck.choice, (names, deeds, looks, things, places)))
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
    return Corpus.of(READY_TEXTS[name]())
