"""The mask page's settings and commands."""

import re
from dataclasses import dataclass

from explorer.session.commands import Command
from explorer.session.declared import Address
from explorer.session.settings import (
    Choice,
    Example,
    Flag,
    Index,
    Position,
    Sentence,
    Setting,
    Text,
)
from explorer.ui.settings import BERT_MODEL, GPT_MODEL, ModelChoice, names_a_bert, tabs


@dataclass(frozen=True, eq=False)
class Head(Setting[int | None]):
    """A head's number. None, which is written "mean", is the average of the layer's heads."""

    @property
    def expected(self) -> str:
        return "a whole number from 0 up, or “mean”"

    def parse(self, raw: str) -> int | None:
        return None if raw == "mean" else Index(self.name).parse(raw)

    def write(self, value: int | None) -> str:
        return "mean" if value is None else str(value)


@dataclass(frozen=True, eq=False)
class Pair(Setting[tuple[int, int]]):
    """A token that reads and a token that is read, each given as one of its characters' places.

    Unlike token numbers, these mean the same to every model.
    """

    @property
    def expected(self) -> str:
        return "two whole numbers, such as 12,4"

    def parse(self, raw: str) -> tuple[int, int]:
        reader, read = map(int, raw.split(","))
        return reader, read

    def write(self, value: tuple[int, int]) -> str:
        return f"{value[0]},{value[1]}"


@dataclass(frozen=True, eq=False)
class HeadList(Setting[tuple[tuple[int, int], ...]]):
    """Heads, each as layer.head: `5.5_6.9`."""

    @property
    def expected(self) -> str:
        return "a list of this model's heads, such as 5.5_6.9"

    def parse(self, raw: str) -> tuple[tuple[int, int], ...]:
        if not re.fullmatch(r"(\d{1,3}\.\d{1,3}(_|$)){0,2000}", raw):
            raise ValueError(raw)
        return tuple(sorted({(int(a), int(b)) for a, b in re.findall(r"(\d+)\.(\d+)", raw)}))

    def write(self, value: tuple[tuple[int, int], ...]) -> str:
        return "_".join(f"{layer}.{head}" for layer, head in value)


PANEL = tabs(
    **{
        "grid": "Who reads whom",
        "heads": "What do heads do?",
        "leak": "Leak test",
        "break": "Break the mask",
    }
)
MODE = Choice(
    "mode", "gpt", "Model", options={"gpt": "GPT", "bert": "BERT", "both": "Side by side"}
)
STAGE = Choice(
    "stage",
    "rule",
    "Stage",
    options={"rule": "The rule", "scores": "1 Scores", "masked": "2 Mask", "weights": "3 Softmax"},
    used_if=(PANEL, ["grid"]),
)
WHOLE_ROW = Flag("whole_row", used_if=(PANEL, ["grid"]))  # shown in place of the grid

_GPT_SHOWN, _BERT_SHOWN = (MODE, ["gpt", "both"]), (MODE, ["bert", "both"])
LAYER = Index("layer", used_if=_GPT_SHOWN)
HEAD = Head("head", 0, used_if=_GPT_SHOWN)
ROW = Position("row", used_if=_GPT_SHOWN)
COLUMN = Position("column", used_if=_GPT_SHOWN)
BERT_LAYER = Index("bert_layer", used_if=_BERT_SHOWN)
BERT_HEAD = Head("bert_head", 0, used_if=_BERT_SHOWN)
BERT_ROW = Position("bert_row", used_if=_BERT_SHOWN, same_word_as=ROW)
BERT_COLUMN = Position("bert_column", used_if=_BERT_SHOWN, same_word_as=COLUMN)

_TESTING = PANEL, ["leak", "break"]
SWAP = Position("swap", label="The token to replace", used_if=_TESTING)
BERT_SWAP = Position("bert_swap", label=SWAP.label, used_if=_TESTING, same_word_as=SWAP)
NEW_WORD = Text("with", "box", "Replace it with", used_if=_TESTING)
BREAK = Choice(
    "break",
    "lift",
    "How to break it",
    options={
        "lift": "Lift it from GPT",
        "zero": "Fill it with 0, not −∞",
        "bert": "Put it on BERT",
    },
    used_if=(PANEL, ["break"]),
)
EFFECT = Choice(
    "effect",
    "",  # the one that makes the point of this way of breaking
    "What to look at",
    options={"grid": "The grid", "leak": "Does it leak?", "cheat": "Does it cheat?"},
    reset_by=(BREAK,),
    used_if=(PANEL, ["break"]),
)

QUESTION = Choice(
    "question",
    "jobs",
    "What to ask",
    options={"jobs": "Their jobs", "link": "Which link two words?", "off": "Switch some off"},
    used_if=(PANEL, ["heads"]),
)
ONE_WORD = Position("one_word", used_if=(QUESTION, ["link"]))
OTHER_WORD = Position("other_word", used_if=(QUESTION, ["link"]))
OFF = HeadList("off", (), "Heads that are off", reset_by=(GPT_MODEL,), used_if=(QUESTION, ["off"]))
SAMPLE = Choice(
    "sample",
    "row",
    "Code for",
    options={"row": "One row of attention", "heads": "Finding a head, and switching it off"},
    used_if=(PANEL, ["code"]),
)

FIND_HEAD = Command("find_head", Pair("pair", (0, 0)))  # the one that links this pair most


def _linking(label: str, text: str, reader: str, read: str, point: str) -> Example:
    """An example that opens on the head in which the last `reader` most reads the first `read`."""
    pair = text.rindex(reader) + len(reader) - 1, text.index(read) + len(read) - 1
    return Example(label, text, point, PANEL.reset() | WHOLE_ROW.reset() | FIND_HEAD(pair))


EXAMPLES = (
    Example(
        "The robot",
        "The robot lifted the heavy ball",
        "In GPT, a token may read itself and the tokens before it, but none that come after it.",
        PANEL.reset()
        | MODE.reset()
        | STAGE.reset()
        | WHOLE_ROW.reset()
        | ROW.reset()
        | COLUMN.reset(),
    ),
    _linking(
        "The cat",
        "The cat sat on the mat and looked out the window",
        "looked",
        "cat",
        "Who looked? This example finds the head in which “looked” pays most attention to “cat”.",
    ),
    _linking(
        "A pronoun",
        "The trophy did not fit because it was too big",
        "it",
        "trophy",
        "What was too big? This example finds the head in which “it” pays most attention to "
        "“trophy”.",
    ),
    _linking(
        "Repeats",
        "one two three one two three",
        "two",
        "three",
        "What came next last time? This example finds the head in which the second “two” pays "
        "most attention to the first “three”.",
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES)


@dataclass(frozen=True, eq=False)
class Side:
    """GPT or BERT, with the settings that each has for itself."""

    name: str  # also that of its colour
    model: ModelChoice
    layer: Index
    head: Head
    row: Position
    column: Position
    swap: Position


GPT = Side("gpt", GPT_MODEL, LAYER, HEAD, ROW, COLUMN, SWAP)
BERT = Side("bert", BERT_MODEL, BERT_LAYER, BERT_HEAD, BERT_ROW, BERT_COLUMN, BERT_SWAP)
SIDES = {"gpt": [GPT], "bert": [BERT], "both": [GPT, BERT]}  # by mode


def upgrade(address: Address) -> Address:
    """Where BERT is shown alone, an address may leave the `bert_` off its settings' names."""
    if names_a_bert(address):
        address.setdefault(MODE.name, "bert")
    if address.get(MODE.name) == "bert":
        for short, full in (LAYER, BERT_LAYER), (HEAD, BERT_HEAD), (ROW, BERT_ROW):
            if short.name in address:
                address[full.name] = address.pop(short.name)
    breaks_bert = (address.get(PANEL.name), address.get(BREAK.name)) == ("break", "bert")
    if breaks_bert and SWAP.name in address:
        address.setdefault(BERT_SWAP.name, address.pop(SWAP.name))
    return address
