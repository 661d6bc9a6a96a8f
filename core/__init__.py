"""Real language models, and the maths to question them. Works in a notebook: no Streamlit here.

Names are imported on first use, so that the app can paint before torch has loaded.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "load_model": "loading.loader",
    "tokenize": "network.model",
    "neighbours": "embeddings",
    "attend": "attention",
    "predict_all": "predictions",
    "log_probability": "predictions",
    "decode": "decoding",
    "influence": "causes",
    "find_heads": "head_jobs",
    "chat_prompt": "chat",
    "kv_cache_bytes": "kv_memory",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(import_module(f"core.{_HOMES[name]}"), name)
