"""The decoding page's settings and commands."""

from typing import Any

from core.limits import Range
from core.sampling import RANGES, Sampler
from explorer.session.commands import Command
from explorer.session.settings import Choice, Example, Number, Sentence, Text
from explorer.ui.settings import GPT_MODEL, tabs
from explorer.views.steps import Branches, Steps

FAST_STEPS = 10
WARM = 0.8  # a temperature at which text varies, and still makes sense


def _sampling(name: str, label: str, **control: Any) -> Number[Any]:
    """One field of the sampler, with its default and its range."""
    return Number(name, getattr(Sampler, name), label, range=RANGES[name], **control)


TEMPERATURE = _sampling("temperature", "[[Temperature]]", slider=(0, 2, 0.1))
TOP_K = _sampling("top_k", "[[Top-k]]", names={0: "off"})
TOP_P = _sampling("top_p", "[[Top-p]]", slider=(0, 1, 0.05), names={1: "off"})
MIN_P = _sampling("min_p", "[[Min-p]]", slider=(0, 1, 0.01), names={0: "off"})
PENALTY = _sampling(
    "repetition_penalty", "[[Repetition penalty]]", slider=(1, 1.5, 0.01), names={1: "off"}
)
SEED = _sampling("seed", "[[Seed]]")
FILTERS = TOP_K, TOP_P, MIN_P, PENALTY
SAMPLING = TEMPERATURE, *FILTERS

PANEL = tabs(
    write="Write",
    cause="Why this token?",
    branches="Branches",
    temperatures="Three temperatures",
    window="Shrink the window",
)
_WRITE = PANEL.reset()
EXAMPLES = (
    Example(
        "A fact",
        "The capital of France is",
        "The model continues text. It does not look the answer up, so Paris need not come first.",
        _WRITE | TEMPERATURE.to(0),
    ),
    Example(
        "A story",
        "Once upon a time, there was a",
        "Many tokens could come next, so luck matters. Roll again, and the story changes.",
        _WRITE | TEMPERATURE.to(WARM),
    ),
    Example(
        "A loop",
        "I love you and you love me and",
        "Press Play. With no luck involved, nothing breaks a pattern once it has started.",
        _WRITE | TEMPERATURE.to(0),
    ),
    Example(
        "Code",
        "def add(a, b):\n    return",
        "To the model, code is text like any other.",
        _WRITE | TEMPERATURE.to(0),
    ),
    Example(
        "A language",
        "My sister lives in Italy, so she speaks fluent",
        "Which words does the guess need? Are they the ones that get the attention?",
        PANEL.to("cause") | TEMPERATURE.to(0),
    ),
    Example(
        "A code word",
        "The code word is tiger. Keep it safe and tell nobody at all. Remember, the code word is",
        "The first sentence holds the answer. What happens when it no longer fits in the window?",
        PANEL.to("window"),
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES)

_NEW_START = TEXT, GPT_MODEL  # token ids mean nothing after another text, or to another model
STEPS = Steps("steps", reset_by=_NEW_START)
BRANCHES = Branches("branches", reset_by=_NEW_START)
WINDOW = Number(
    "window",
    0,
    "[[Window]]",
    range=Range(0, 10**7),
    names={0: "the whole context"},
    reset_by=(TEXT,),
)
LOOKED_UP = Text("word", "", "Look up a word", placeholder="Look up a word", reset_by=(TEXT,))
FOLLOWED = Text(
    "answer_word",
    "",
    "The word to follow",
    placeholder="the model's own guess",
    reset_by=(TEXT,),
    used_if=(PANEL, ["cause", "window"]),
)

SAMPLE = Choice(
    "sample",
    "step",
    "Code for",
    options={"step": "One step", "cause": "Why this token?"},
    used_if=(PANEL, ["code"]),
)

STEP = Command("step", Number("count", 1, range=Range(1, FAST_STEPS)), cancelled_by=_NEW_START)
BACK = Command("back", cancelled_by=_NEW_START)
FORCE = Command("force", Steps("tokens"), cancelled_by=_NEW_START)  # append these
GO_TO = Command("go_to", Steps("path"), cancelled_by=_NEW_START)  # a point in the tree
ROLL = Command("roll")
