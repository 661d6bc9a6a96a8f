"""The inside page's settings."""

from core.limits import Range
from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Flag, Index, Number, Position, Sentence
from explorer.ui.settings import tabs

PANEL = tabs(
    through="Follow a token",
    lens="Guess after each layer",
    position="What position adds",
    shapes="Shape calculator",
)
STAGE = Choice(
    "stage",
    "layer",
    options={
        "ids": "Ids",
        "embed": "Embed",
        "layer": "Layers",
        "norm": "Final norm",
        "head": "Output head",
        "probs": "Next token",
    },
)
PART = Choice(
    "part",
    "whole",
    "The part of the layer",
    options={
        "whole": "The whole layer",
        "norm": "Norm",
        "qkv": "Query, key, value",
        "scores": "Scores",
        "mask": "Mask",
        "softmax": "Softmax",
        "values": "Mix the values",
        "residual": "Add",
        "second_norm": "Norm",
        "feed": "Feed-forward",
        "output": "Add",
    },
    used_if=(STAGE, ["layer"]),
)
AT = Position("at", label="The token to follow")
LAYER = Index("layer", label="[[Layer]]")
HEAD = Index("head", label="[[Head]]")
OTHER = Position("other", label="The token that is read", used_if=(PART, ["scores"]))
MATHS = Flag("maths", label="Shapes and formulas")

_AFRESH = AT.reset() | LAYER.reset() | HEAD.reset() | OTHER.reset()
_LAYERS = PANEL.reset() | STAGE.reset() | _AFRESH
EXAMPLES = (
    Example(
        "A language",
        "My sister lives in Italy, so she speaks fluent",
        action=_LAYERS | PART.reset(),
    ),
    Example(
        "A landmark",
        "Tower Bridge and Big Ben are in central",
        "No word here names the city. It comes from the parameters, and surfaces layer by layer.",
        PANEL.to("lens") | _AFRESH,
    ),
    Example(
        "A pattern",
        "red, blue, red, blue, red,",
        "To go on with a pattern, a head has to look back at what came next last time.",
        _LAYERS | PART.to("softmax"),
    ),
    Example(
        "A split name",
        "Jessie ordered a",
        "The model never sees words, only the ids of tokens. A rarer word takes several.",
        PANEL.reset() | STAGE.to("ids") | _AFRESH,
    ),
)
TEXT = Sentence("text", EXAMPLES[0].text, "Type any text", examples=EXAMPLES)

_PLACES = Range(0, 511)
FIRST = Number("first", 1, "One position", range=_PLACES, used_if=(PANEL, ["position"]))
SECOND = Number("second_place", 20, "Another", range=_PLACES, used_if=(PANEL, ["position"]))


def _size(name: str, default: int, label: str) -> Number[int]:
    return Number(name, default, label, range=Range(1, 10**7), used_if=(PANEL, ["shapes"]))


BATCH = _size("b", 4, "B: texts in a batch")
TOKENS = _size("t", 8, "T: tokens in each")
WIDTH = _size("d", 24, "D: numbers in a [[vector]]")
VOCABULARY = _size("v", 30, "V: tokens in the [[vocabulary]]")


def upgrade(address: Address) -> Address:
    """A link that names a layer or a head, and not the other, means 0 for the other."""
    if LAYER.name in address or HEAD.name in address:
        return {LAYER.name: "0", HEAD.name: "0"} | address
    return address
