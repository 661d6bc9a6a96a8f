"""The settings of the page that compares BERT with GPT."""

from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Position, Sentence, Text
from explorer.ui.settings import tabs

PANEL = tabs(
    table="Side by side",
    blank="Blank a word",
    ledger="Parameter ledger",
    scaling="From GPT-2 to GPT-3",
)
BLANK = Position("blank", None, "The word to blank")

PART = Choice(
    "part",
    "largest",
    "The part to mark",
    options={
        "largest": "The largest part",
        "embeddings": "Token embeddings",
        "attention": "Attention",
        "feed": "Feed-forward",
        "output": "Output head",
    },
    used_if=(PANEL, ["ledger"]),
)

BANK = Example(
    "The bank",
    "She went to the bank to deposit her money.",
    "The clues come after the blank, where only BERT may read. Click any word to blank it.",
    BLANK.to(4),
)
PARIS = Example(
    "Paris",
    "The capital of France is Paris.",
    "Only the full stop follows the blank. It tells BERT that one word must end the sentence.",
    BLANK.to(5),
)
EXAMPLES = (
    BANK,
    PARIS,
    Example(
        "A long word",
        "He was completely flabbergasted by the news.",
        "A rare word is cut into several tokens, and a model guesses them one at a time.",
        PANEL.to("blank") | BLANK.to(3),
    ),
    Example(
        "No full stop",
        "She poured the tea into a cup",
        "BERT can see that the text ends right after the blank. GPT cannot.",
        BLANK.to(6),
    ),
    Example(
        "Your own blank",
        "All night we heard the ___ barking.",
        "Type ___ or [MASK] anywhere in a sentence to leave a blank there.",
        BLANK.to(5),
    ),
)
TEXT = Sentence("text", BANK.text, "Type any text", examples=EXAMPLES)

SUGGESTED = "(suggested)"  # stands for the example's own other ending, if it has one
OTHER_ENDINGS = {(BANK.text, 4): "to borrow some books."}  # by text and blank
RIGHT = Text(
    "right",
    SUGGESTED,
    "Change what follows the blank to",
    placeholder="Type another ending",
    reset_by=(TEXT, BLANK),
    used_if=(PANEL, ["blank"]),
)


def upgrade(address: Address) -> Address:
    """`view` is another name for `panel`."""
    if "view" in address:
        address.setdefault(PANEL.name, address.pop("view"))
    return address
