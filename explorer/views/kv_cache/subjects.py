"""The KV-cache calculator's inputs: which model to size, and under what load."""

import json
from dataclasses import dataclass

from markupsafe import Markup

from core.kv.config import MAX_CONFIG_BYTES, read_config
from core.kv_memory import DTYPE_BYTES, PRESETS, CacheLayout, cache_layout, custom_layout
from explorer.runtime import jobs
from explorer.runtime.memo import remembered
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import h
from explorer.ui.uploads import paste_or_upload

GIB = 2**30
SOURCES = {"preset": "A known model", "custom": "Custom sizes", "config": "A config.json"}


@dataclass(frozen=True)
class Subject:
    title: str
    layout: CacheLayout
    parameters: int | None = None


@dataclass(frozen=True)
class Load:
    tokens: int
    batch: int
    dtype: str
    gpu_gib: int


@remembered
def preset(name: str) -> Subject:
    return Subject(name, cache_layout(PRESETS[name].config), PRESETS[name].parameters)


def _pasted(text: str) -> CacheLayout:
    return cache_layout(read_config(text))


def choose_subject() -> Subject:
    """Show the controls that say which model to size, and read them."""
    source, buttons = controls.choose("source", "Model to size", SOURCES)
    if source == "preset":
        name = state.choice("preset", PRESETS, "Llama-3.1-8B")
        ui.show(
            controls.toolbar(
                buttons, controls.select("preset", "Model", {n: n for n in PRESETS}, name, "inline")
            )
        )
        return preset(name)
    if source == "config":
        ui.show(controls.toolbar(buttons))
        text = paste_or_upload(
            "config",
            "a model's config.json",
            lambda data: json.dumps(read_config(data)),
            MAX_CONFIG_BYTES,
        )
        return Subject("Your config", jobs.compute(_pasted, text, slow=True))
    sizes, boxes = controls.whole_numbers(
        ("layers", "Layers", 32, 1, 1_024),
        ("heads", "Heads", 32, 1, 4_096),
        ("kv_heads", "Key/value heads", 8, 1, 4_096),
        ("head_size", "Head size", 128, 1, 65_536),
        ("window", "Window (0: none)", 0, 0, 10**8),
    )
    ui.show(controls.toolbar(buttons, boxes))
    layers, heads, kv_heads, head_size, window = sizes
    return Subject("Your model", custom_layout(layers, heads, kv_heads, head_size, window or None))


def choose_load() -> tuple[Load, Markup]:
    tokens, tokens_box = controls.whole_number("tokens", "Tokens", 8_192, 1, 10**8)
    batch, batch_box = controls.whole_number("batch", "Batch (conversations)", 1, 1, 10**6)
    dtype = state.choice("dtype", DTYPE_BYTES, "float16")
    gpu, gpu_box = controls.whole_number("gpu", "GPU memory, GiB", 80, 1, 10**6)
    precision = controls.select("dtype", "Precision", {name: name for name in DTYPE_BYTES}, dtype)
    return Load(tokens, batch, dtype, gpu), h(
        "div.fields", tokens_box, batch_box, precision, gpu_box
    )
