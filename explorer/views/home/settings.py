"""The home page's settings and commands."""

from explorer.session.commands import Command
from explorer.session.settings import Choice, Example, Index, Sentence
from explorer.ui.settings import GPT_MODEL
from explorer.views.decoding import settings as decoding
from explorer.views.steps import Steps

TEMPERATURE = decoding.TEMPERATURE
_GREEDY = TEMPERATURE.reset()
EXAMPLES = (
    Example("A language", "My sister lives in Italy, so she speaks fluent", action=_GREEDY),
    Example(
        "A landmark",
        "The Eiffel Tower is in the city of",
        "To name the city, the last token has to fetch the landmark from further back.",
        _GREEDY,
    ),
    Example(
        "Two names",
        "When Mary and John went to the shop, John gave a drink to",
        "Only one of the names makes sense here. Watch the guess change from layer to layer.",
        _GREEDY,
    ),
    Example(
        "A story",
        "Once upon a time, there was a",
        "Press Play. Above temperature 0, the next token is drawn by luck.",
        TEMPERATURE.to(decoding.WARM),
    ),
    Example(
        "Counting",
        "one, two, three,",
        "Every lane makes a guess of its own. Click an earlier token to see its guesses.",
        _GREEDY,
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES)

# For a first look, the layers are drawn as a closed box, or as their attention alone.
INSIDE = Choice("inside", "all", options=dict.fromkeys(("closed", "attention", "all"), ""))

_NEW_START = TEXT, GPT_MODEL
STEPS = Steps("steps", reset_by=_NEW_START)
AT = Index("at", label="The token to follow", reset_by=(*_NEW_START, STEPS))
LAYER = Index("layer", label="Layer", reset_by=_NEW_START)
HEAD = Index("head", label="Head", reset_by=_NEW_START)

STEP = Command("step", decoding.STEP.argument, cancelled_by=_NEW_START)
BACK = Command("back", cancelled_by=_NEW_START)
