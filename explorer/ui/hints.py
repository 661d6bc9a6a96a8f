"""Help that appears only where students stumble."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from core.text.tokens import Tokens
from explorer.ui.markup import NOTHING
from explorer.ui.words import hint


def token_hints(*texts: Tokens) -> Markup:
    """Help for what this text has that students stumble on."""
    hints = NOTHING
    if any(len(tokens) > 1 and not tokens.labels[-1].strip("␣") for tokens in texts):
        hints += hint(
            "**Your text ends with a space**, which became a [[token]] of its own. Most words "
            "bring their own space in front, so none of them fits here, and the guesses look odd."
        )
    return hints + spelling_hints(*texts)


def spelling_hints(*texts: Tokens) -> Markup:
    """Help for tokens that are not whole pieces of the text."""
    hints, kinds = NOTHING, {kind for tokens in texts for kind in tokens.kinds}
    if "partial" in kinds:
        hints += hint(
            "**Some [[tokens]] are pieces of a character.** The model has no token for the whole "
            "character, so it is spelled in parts. [1/3] marks the first of three."
        )
    if "unknown" in kinds:
        hints += hint(
            "**Some of this text is not in the [[vocabulary]].** Every such word becomes the "
            "same “unknown” token, so the model cannot tell them apart."
        )
    return hints


def first_token_hint() -> Markup:
    return hint(
        "**Why so much on the first token?** A [[head]] must hand out all of its attention, even "
        "when it has nothing to look for. Models learn to park the rest on the first token."
    )


def byte_hint(guesses: Iterable[str]) -> Markup:
    """Help if the label of one of these guesses is a bare byte, such as ‹D8›."""
    byte = re.search("‹[0-9A-F]{2}›", " ".join(guesses))
    if byte is None:
        return NOTHING
    return hint(
        "**{byte} is one byte, only part of a character.** This model learned mostly English, so "
        "it has few tokens for other scripts and symbols, and spells them a byte at a time.",
        byte=byte[0],
    )
