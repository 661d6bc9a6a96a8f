"""The KV-cache page's settings."""

from core.kv.config import MAX_CONFIG_BYTES, MAX_LAYERS
from core.kv_memory import DTYPE_BYTES, PRESETS
from core.limits import Range
from explorer.session.declared import Address
from explorer.session.settings import Choice, Example, Index, Number, Sentence, Text
from explorer.ui.settings import tabs

PANEL = tabs(size="One model", compare="Compare", fill="Watch it fill", race="Race without it")
_SIZING = PANEL, ["size", "compare"]

SOURCE = Choice(
    "source",
    "preset",
    "Model to size",
    options={"preset": "A known model", "custom": "Custom sizes", "config": "A config.json"},
    used_if=_SIZING,
)
_PRESETS = {name: name for name in PRESETS}
PRESET = Choice(
    "preset", "Llama-3.1-8B", "Model", options=_PRESETS, menu=True, used_if=(SOURCE, ["preset"])
)
CONFIG = Text(
    "config",
    "",
    "Paste a model's config.json, or upload it",
    limit=MAX_CONFIG_BYTES,
    used_if=(SOURCE, ["config"]),
)

_CUSTOM = SOURCE, ["custom"]
LAYERS = Number("layers", 32, "[[Layers]]", range=Range(1, MAX_LAYERS), used_if=_CUSTOM)
HEADS = Number("heads", 32, "[[Heads]]", range=Range(1, 4_096), used_if=_CUSTOM)
KV_HEADS = Number("kv_heads", 8, "Key/value heads", range=HEADS.range, used_if=_CUSTOM)
HEAD_SIZE = Number("head_size", 128, "Head size", range=Range(1, 65_536), used_if=_CUSTOM)
WINDOW = Number(
    "window", 0, "[[Window]]", range=Range(0, 10**8), names={0: "none"}, used_if=_CUSTOM
)
SIZES = LAYERS, HEADS, KV_HEADS, HEAD_SIZE, WINDOW

TOKENS = Number("tokens", 8_192, "[[Tokens]]", range=Range(1, 10**8), used_if=_SIZING)
BATCH = Number("batch", 1, "Conversations", range=Range(1, 10**6), used_if=_SIZING)
DTYPE = Choice(
    "dtype",
    "float16",
    "Precision",
    options={name: name for name in DTYPE_BYTES},
    menu=True,
    used_if=_SIZING,
)
GPU = Number("gpu", 80, "GPU, in GiB", range=Range(1, 10**6), used_if=_SIZING)


def _versus(name: str, default: str, label: str) -> Choice:
    options = {"none": "none"} | _PRESETS
    return Choice(name, default, label, options=options, menu=True, used_if=(PANEL, ["compare"]))


VERSUS_A = _versus("versus_a", "GPT-3 175B", "Compare with")
VERSUS_B = _versus("versus_b", "Mistral-7B-v0.1", "and with")
VERSUS_C = _versus("versus_c", "DeepSeek-V3", "and also")
VERSUS = VERSUS_A, VERSUS_B, VERSUS_C

EXAMPLES = (
    Example("A fact", "The capital of France is"),
    Example("A story", "Once upon a time, there was a"),
)
TEXT = Sentence(
    "text",
    EXAMPLES[0].text,
    "Type any text",
    examples=EXAMPLES,
    used_if=(PANEL, ["fill", "race", "code"]),
)
WRITTEN = Index("at", label="New tokens", used_if=(PANEL, ["fill"]))


def upgrade(address: Address) -> Address:
    """An address that names a model to compare with opens the comparison."""
    if any(setting.name in address for setting in VERSUS):
        address.setdefault(PANEL.name, "compare")
    return address
