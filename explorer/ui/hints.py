"""Help that appears only where students stumble."""

from markupsafe import Markup

from core.text.tokens import Tokens
from explorer.ui.markup import NOTHING
from explorer.ui.words import hint


def token_hints(*texts: Tokens) -> Markup:
    """Help for what this text has that students stumble on."""
    hints, kinds = NOTHING, {kind for tokens in texts for kind in tokens.kinds}
    if any(len(tokens) > 1 and not tokens.labels[-1].strip("␣") for tokens in texts):
        hints += hint(
            "**Your text ends with a space**, which became a token of its own. Most words carry "
            "their space in front, so they hardly fit any more, and the guesses look odd."
        )
    if "partial" in kinds:
        hints += hint(
            "**Some tokens are pieces of a character.** The tokenizer has spelled that character "
            "in bytes: [1/3] marks the first of three pieces."
        )
    if "unknown" in kinds:
        hints += hint(
            "**Some of this text is not in the vocabulary.** Each such word becomes the one "
            "unknown token, so the model cannot tell them apart."
        )
    return hints


def first_token_hint() -> Markup:
    return hint(
        "**Why so much on the first token?** A row must sum to 1 even when a head has nothing to "
        "fetch. Models learn to park the spare weight on the first token, which all can see."
    )
