"""The training page's settings and commands."""

import re
from dataclasses import dataclass, replace
from typing import Any

from core.limits import MAX_TRAINING_CHARS, Range
from core.training import MAX_STEPS, RANGES, Recipe
from explorer.session.commands import Command
from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Index, Keep, Number, Sentence, Setting, Text
from explorer.ui.settings import tabs
from explorer.views.decoding import settings as decoding

STRETCH = 600  # the steps that one press of Start adds
MOST_REMEMBERED = 50

PANEL = tabs(
    train="Training",
    twins="The twins",
    step="One step, slowly",
    prompt="Prompt it",
    file="Its file",
)
_TRAINING = PANEL, ["train", "twins", "prompt"]
_STEPPING = PANEL, ["step"]
_PROMPTING = PANEL, ["prompt"]

SOURCE = Choice(
    "source",
    "stories",
    "Learn from",
    options={
        "stories": "Little stories",
        "manual": "Python's manual",
        "sums": "Sums",
        "own": "Your own text",
    },
    menu=True,
    used_if=_TRAINING,
)
CORPUS = Text(
    "corpus",
    "",
    "Paste a plain text, or upload one",
    limit=2 * MAX_TRAINING_CHARS,  # a line may end in two characters, which count as one
    keep=Keep.PRIVATE,
    used_if=(SOURCE, ["own"]),
)


def _recipe(field: str, label: str, name: str | None = None) -> Number[Any]:
    """One field of the recipe, with its default and its range."""
    default = getattr(Recipe, field)
    return Number(name or field, default, label, range=RANGES[field], used_if=_TRAINING)


LAYERS = _recipe("layers", "[[Layers]]")
HEADS = _recipe("heads", "[[Heads]]")
WIDTH = _recipe("width", "Width")
CONTEXT = _recipe("context", "[[Context]]")
RATE = _recipe("rate", "Learning rate")
RUN_SEED = _recipe("seed", "[[Seed]]", "run_seed")
RECIPE = LAYERS, HEADS, WIDTH, CONTEXT, RATE, RUN_SEED  # in the order of Recipe's fields
RATES = 0.0001, 0.001, Recipe.rate, 0.02, 0.1, 1.0  # on offer in the menu

TRAINED = Number(
    "trained", 0, range=Range(0, MAX_STEPS), reset_by=(SOURCE, CORPUS, *RECIPE), used_if=_TRAINING
)
TWINS_TRAINED = replace(TRAINED, name="twins_trained")


@dataclass(frozen=True, eq=False)
class StepsByRun(Setting[dict[str, int]]):
    """The steps of each run, by its fingerprint: `3fa9c01b2e-600.77d0e4a1c9-1`."""

    @property
    def expected(self) -> str:
        return "a list of runs"

    def parse(self, raw: str) -> dict[str, int]:
        runs = re.findall(r"([0-9a-f]{1,20})-([0-9]{1,9})", raw)[-MOST_REMEMBERED:]
        return {name: min(int(steps), MAX_STEPS) for name, steps in runs}

    def write(self, value: dict[str, int]) -> str:
        return ".".join(f"{name}-{steps}" for name, steps in value.items())


RUNS = StepsByRun("runs", {}, keep=Keep.TAB)  # so that earlier settings bring their model back

START = Command("start", Number("steps", STRETCH, range=Range(1, MAX_STEPS)), unfolds=True)
ONE_STEP = Command("step")
PAUSE = Command("pause")
RESET = Command("reset")
READ_AS = Command("read_as", Text("encoding", "", limit=20))  # with no encoding, drop the file

WORDS = (
    Example(
        "hello", "hello", "The letter l comes twice, with a different letter after it each time."
    ),
    Example(
        "banana", "banana", "Pairs of letters repeat here, so what helps one row helps another."
    ),
)
WORD = Sentence(
    "text",
    WORDS[0].text,
    "Type a word",
    examples=WORDS,
    travels=False,
    used_if=(PANEL, ["step", "code"]),
)
PHASE = Choice(
    "phase",
    "batch",
    "Part of the step",
    options={
        "batch": "1 Input",
        "targets": "2 Targets",
        "logits": "3 Guesses",
        "loss": "4 Loss",
        "update": "5 Update",
    },
    used_if=_STEPPING,
)
UPDATES = Number("updates", 1, range=Range(1, 50), reset_by=(WORD,), used_if=_STEPPING)

PROMPT = Sentence(  # while it is empty, a piece of the model's own text stands in
    "prompt", "", "Type a prompt", travels=False, reset_by=(SOURCE, CORPUS), used_if=_PROMPTING
)
TWIN = Choice(  # unless one is chosen, the page takes one that has been trained
    "twin",
    "",
    "Which model",
    options={"single": "Your model", "0": "Twin with the mask", "1": "Twin with no mask"},
    menu=True,
    used_if=_PROMPTING,
)
LAYER = Index("layer", label="[[Layer]]", used_if=_PROMPTING)
HEAD = Index("head", label="[[Head]]", used_if=_PROMPTING)
TEMPERATURE = replace(decoding.TEMPERATURE, default=decoding.WARM, used_if=_PROMPTING)
FILTERS = tuple(replace(setting, used_if=_PROMPTING) for setting in decoding.FILTERS)
SEED = replace(decoding.SEED, used_if=_PROMPTING)


def upgrade(address: Address) -> Address:
    """`view` is another name for a tab, and says whose model the prompt goes to."""
    view = address.pop("view", None)
    if view is None and address.keys() & {PHASE.name, UPDATES.name, WORD.name}:
        view = "step"
    if view == "train":
        address[TWIN.name] = "single"
    if view == "twins":
        address.setdefault(TWIN.name, "0")
    if view is not None:
        address.setdefault(PANEL.name, view)
    if address.get(PANEL.name) != "prompt":
        address.pop(TWIN.name, None)
    return address
