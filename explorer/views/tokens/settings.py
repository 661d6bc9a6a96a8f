"""The tokens page's settings."""

from collections.abc import Iterable

from core.catalog import GPT2, Listing
from explorer.session.action import Action
from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Flag, Index, Position, Sentence, Text
from explorer.ui.settings import BERT_MODEL, GPT_MODEL, names_a_bert, tabs

# Models that use another's tokenizer. Knowing it in advance saves fetching the same files twice.
SHARED_TOKENIZERS = {
    "openai-community/gpt2-medium": GPT2.name,
    "distilbert/distilgpt2": GPT2.name,
    "HuggingFaceTB/SmolLM2-135M-Instruct": "HuggingFaceTB/SmolLM2-135M",
}

PANEL = tabs(
    split="Split",
    compare="Compare tokenizers",
    neighbours="Neighbours",
    map="Word map",
    context="Two meanings",
)
MODE = Choice("mode", "gpt", "Model", options={"gpt": "GPT", "bert": "BERT"})
_MODELS = MODE, GPT_MODEL, BERT_MODEL

AT = Position("at", label="The tokens. Choose one to see how it was made")
# For a first look, the tokens are drawn without the steps that made them.
PLAIN = Flag("plain", used_if=(PANEL, ["split"]))
_SPLIT = PANEL.reset() | AT.reset()
EXAMPLES = (
    Example(
        "Count the letters",
        'How many r\'s are in "strawberry"?',
        "The model gets tokens, not letters. To count the r's, it must remember their spelling.",
        _SPLIT,
    ),
    Example(
        "Long numbers",
        "1234567 + 7654321 = 8888888",
        "You group digits in thousands. See where the tokenizer cuts them, and try adding those.",
        _SPLIT,
    ),
    Example(
        "A leading space",
        "strawberry strawberry Strawberry STRAWBERRY",
        "One word, four ways. Does a space in front, or a capital letter, change its tokens?",
        _SPLIT,
    ),
    Example(
        "Four languages",
        "The cat is sleeping in the garden.\nDie Katze schläft im Garten.\n"
        "Η γάτα κοιμάται στον κήπο.\n猫は庭で寝ています。",  # noqa: RUF001 (it is Greek)
        "The same sentence in English, German, Greek and Japanese. Chatbots charge by the token.",
        _SPLIT,
    ),
    Example(
        "Code",
        "def add(a, b):\n        return a + b",
        "Look at the run of spaces, and add the other tokenizers. Some have one token for it.",
        PANEL.to("compare") | AT.reset(),
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES, pause_ms=80)
ALL_TOKENIZERS = Flag("all", used_if=(PANEL, ["compare", "code"]))


def _word(name: str, default: str, label: str, tab: str, limit: int = 100) -> Text:
    return Text(name, default, label, limit=limit, used_if=(PANEL, [tab, "code"]))


QUESTION = Choice(
    "ask",
    "word",
    "Question",
    options={"word": "One word", "arithmetic": "king − man + woman"},
    used_if=(PANEL, ["neighbours", "code"]),
)
WORD = _word("word", "cat", "Word", "neighbours")
# A neighbour that was clicked. Typing cannot name every token, such as one with no space in front.
TOKEN = Index("token", reset_by=(WORD, *_MODELS), used_if=(PANEL, ["neighbours", "code"]))
START = _word("start", "king", "Start from", "neighbours")
MINUS = _word("minus", "man", "Subtract", "neighbours")
PLUS = _word("plus", "woman", "Add", "neighbours")

MAPS = {
    "Kinds of thing": "cat dog horse king queen prince Paris London Rome Monday Friday Sunday",
    "Numbers": "one two three four five six seven eight nine ten",
    "Opposites": "hot cold big small good bad fast slow",
}
WORDS = _word("words", MAPS["Kinds of thing"], "Words, with spaces between", "map", 1_000)

MEANINGS = {
    "bank": (
        "He sat and watched the river from the bank",
        "She needed a loan and went to the bank",
        "The ducks left the water and climbed the bank",
    ),
    "bat": (
        "He hit the ball with a wooden bat",
        "Out of the dark cave flew a bat",
        "The baseball player swung his new bat",
    ),
    "bank, with its clue after it": (
        "The bank of the river was muddy",
        "The bank gave her a loan",
        "The bank of the stream was steep",
    ),
}
FOLLOWED = _word("follow", "bank", "Word to follow", "context")
FIRST = _word("first", MEANINGS["bank"][0], "Sentence A", "context", 10_000)
SECOND = _word("second", MEANINGS["bank"][1], "Sentence B, with another meaning", "context", 10_000)
THIRD = _word(
    "third", MEANINGS["bank"][2], "Sentence C, with the meaning of A (optional)", "context", 10_000
)

SAMPLE = Choice(
    "sample",
    "split",
    "Sample",
    options={
        "split": "Split",
        "steps": "One word's steps",
        "compare": "Compare",
        "neighbours": "Neighbours",
        "arithmetic": "Word arithmetic",
        "map": "Word map",
        "context": "Two meanings",
    },
    used_if=(PANEL, ["code"]),
)


def sums() -> dict[str, Action]:
    """Examples of word arithmetic, each with the action that sets it up."""
    examples = "king man woman", "Paris France Italy", "walked walk swim", "kitten cat dog"
    return {
        f"{start} − {minus} + {plus}": START.to(start) | MINUS.to(minus) | PLUS.to(plus)
        for start, minus, plus in map(str.split, examples)
    }


def meanings() -> dict[str, Action]:
    """Examples of a word with two meanings."""
    return {
        label: FOLLOWED.to(label.partition(",")[0]) | FIRST.to(a) | SECOND.to(b) | THIRD.to(c)
        for label, (a, b, c) in MEANINGS.items()
    }


def distinct(listings: Iterable[Listing]) -> list[Listing]:
    """The first of these models to use each tokenizer."""
    firsts: dict[str, Listing] = {}
    for listing in listings:
        firsts.setdefault(SHARED_TOKENIZERS.get(listing.name, listing.name), listing)
    return list(firsts.values())


def upgrade(address: Address) -> Address:
    """A link that gives a BERT as its model shows that BERT."""
    return {MODE.name: "bert"} | address if names_a_bert(address) else address
