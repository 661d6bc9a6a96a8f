"""The parallel page's settings."""

from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Position, Sentence
from explorer.ui.settings import tabs

PANEL = tabs(
    guesses="Guesses",
    compare="Two texts",
    passes="One pass or many",
    shift="Targets",
    table="Table",
)
_COMPARING = PANEL, ["compare"]
AT = Position("at", None, "Position")
SECOND_AT = Position("second_at", None, "Position in the second text", used_if=_COMPARING)
SECOND = Sentence(
    "second",
    "The quick brown fox jumps over the lazy dog",
    "Type a second text",
    travels=False,
    used_if=_COMPARING,
)
MASK = Choice(
    "mask",
    "causal",
    "Mask",
    options={"causal": "With the mask", "bidirectional": "With the mask lifted"},
    used_if=(PANEL, ["passes"]),
)

EXAMPLES = (
    Example(
        "The cat",
        "The cat sat on the mat and looked out the window",
        "The model read this text once, and made a guess after every token.",
        PANEL.reset() | AT.reset(),
    ),
    Example(
        "Counting",
        "Monday, Tuesday, Wednesday, Thursday, Friday",
        "The more of the list a position has read, the more it has to go on.",
        PANEL.reset() | AT.to(7),
    ),
    Example(
        "A paragraph",
        "The lighthouse keeper climbed the stairs every evening to light the lamp. One night a "
        "storm broke the window, and a small wet penguin walked in. The keeper gave the penguin a "
        "cup of tea, and together they kept the lamp burning until the morning.",
        "The penguin is a surprise the first time. Click it when it comes again.",
        PANEL.reset() | AT.to(24),
    ),
    Example(
        "A repeated word",
        "The cat sleeps sleeps sleeps sleeps sleeps sleeps.",
        "Repeats get easy to guess. Does that make this text likely?",
        PANEL.to("compare") | SECOND.to("The cat sleeps.") | AT.to(5) | SECOND_AT.reset(),
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES)


def upgrade(address: Address) -> Address:
    """`compare=1` is another way to write `panel=compare`."""
    if address.get("compare") in ("0", "1") and address.pop("compare") == "1":
        address.setdefault(PANEL.name, "compare")
    return address
