"""From a token's bytes to a label that a person can read."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

SPACE = "␣"
_WHITESPACE = {" ": SPACE, "\n": "↵", "\t": "⇥", "\r": "␍"}
_LOOK_ALIKES = {*_WHITESPACE.values(), "\ufffd", "\u3164", "\u2800", "\uffa0", "\u115f", "\u1160"}


def visible(text: str) -> str:
    """The text with whitespace drawn, and what cannot be drawn given by its code point."""
    return "".join(_visible(char, alone=index == 0) for index, char in enumerate(text))


def _visible(char: str, alone: bool) -> str:
    if char in _WHITESPACE:
        return _WHITESPACE[char]
    if _is_stray_byte(char):
        return f"‹{ord(char) - 0xDC00:02X}›"
    category = unicodedata.category(char)[0]
    if category in "CZ" or (category == "M" and alone) or char in _LOOK_ALIKES:
        return f"‹U+{ord(char):04X}›"
    return char


def _is_stray_byte(char: str) -> bool:
    return "\udc80" <= char <= "\udcff"  # where `surrogateescape` puts bytes that are not UTF-8


def label_pieces(pieces: Sequence[bytes]) -> tuple[list[str], list[bool]]:
    """A label for each token's bytes in `pieces`, and whether it holds part of a character.

    A character that spans several tokens appears in each, numbered: `🍕[1/3]`. Bytes that make
    no character appear in hexadecimal: `‹F0›`.
    """
    labels, partial = [""] * len(pieces), [False] * len(pieces)
    for char, sharers in _characters(pieces):
        for part, owner in enumerate(sharers, 1):
            labels[owner] += _visible(char, alone=not labels[owner])
            if len(sharers) > 1:
                labels[owner] += f"[{part}/{len(sharers)}]"
            partial[owner] |= len(sharers) > 1 or _is_stray_byte(char)
    return labels, partial


def prose_pieces(pieces: Sequence[bytes]) -> list[str]:
    """Running text, cut into one string for each token's bytes in `pieces`.

    A character goes to the token that completes it, so a token may get the empty string. Spaces
    and line breaks stay themselves. Bytes that make no character appear in hexadecimal: `‹D8›`.
    """
    texts = [""] * len(pieces)
    for char, sharers in _characters(pieces):
        texts[sharers[-1]] += _visible(char, alone=False) if _needs_a_name(char) else char
    return texts


def _needs_a_name(char: str) -> bool:
    """Joiners and marks of direction are left alone: Persian, Hebrew and emoji are made of them."""
    is_control = unicodedata.category(char) == "Cc" and char not in "\n\r\t"
    return is_control or _is_stray_byte(char)


def _characters(pieces: Sequence[bytes]) -> Iterator[tuple[str, list[int]]]:
    """Each character that the pieces spell, with the indices of the pieces that hold its bytes."""
    owners = [index for index, piece in enumerate(pieces) for _ in piece]
    start = 0
    for char in b"".join(pieces).decode(errors="surrogateescape"):
        end = start + len(char.encode(errors="surrogateescape"))
        yield char, [owner for owner, _ in groupby(owners[start:end])]
        start = end


def readable(data: bytes) -> str:
    """UTF-8 `data` as running text. The bytes of an unfinished character appear in hexadecimal."""
    text = data.decode(errors="surrogateescape")
    return "".join(c if c in " \n\t" else _visible(c, alone=False) for c in text)
