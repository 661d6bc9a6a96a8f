"""What all the benchmarks share: fresh text, the yardstick, and the report."""

import random
import re
from collections.abc import Callable
from functools import cache
from pydoc_data.topics import topics
from statistics import median
from time import perf_counter
from typing import Any

import pandas as pd
import torch
from transformers import AutoModelForCausalLM

from core.catalog import GPT2
from core.loading import hub
from core.loading.loader import choose_device, load_vocabulary

MODELS = GPT2.name, "HuggingFaceTB/SmolLM2-135M"
DEVICE = choose_device()
LENGTHS = 11, 64, 256, 1_000
FEATURE_LENGTHS = 10, 100, 1_000
SENTENCE = "The cat sat on the mat and looked out the window"
_WORDS = re.findall(r"[A-Za-z]+[.,]?", " ".join(topics.values()))
vocabulary = cache(load_vocabulary)


def fresh_text(name: str, length: int) -> str:
    """English of exactly `length` tokens, from a random place, so that no cache has seen it."""
    while True:
        start = random.randrange(len(_WORDS) - length)
        ids = vocabulary(name).word(" ".join(_WORDS[start : start + length])).ids[:length]
        text = vocabulary(name).text(ids)
        if len(vocabulary(name).word(text)) == length:
            return text


@cache
def plain(name: str, device: str = DEVICE.type) -> Any:
    folder = hub.fetch_weights(name)
    network = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    return network.requires_grad_(False).to(device)


def ids_of(name: str, text: str) -> torch.Tensor:
    return torch.tensor([vocabulary(name).tokenize(text).ids], device=DEVICE)


@torch.inference_mode()
def plain_pass(name: str, text: str) -> Any:
    return plain(name)(ids_of(name, text), output_attentions=True)


def plain_generate(name: str, text: str, steps: int) -> Any:
    """`generate` as a user would call it, with transformers' default attention."""
    network = plain(name)
    network.set_attn_implementation("sdpa")
    try:
        return network.generate(
            ids_of(name, text), max_new_tokens=steps, min_new_tokens=steps, do_sample=False
        )
    finally:
        network.set_attn_implementation("eager")


def milliseconds(function: Callable[..., Any], *args: Any) -> float:
    start = perf_counter()
    function(*args)
    if DEVICE.type != "cpu":
        torch.accelerator.synchronize()
    return (perf_counter() - start) * 1e3


@cache
def yardstick() -> float:
    """S: one pass of plain eager transformers over the 11-token sentence, in milliseconds."""
    return median(milliseconds(plain_pass, GPT2.name, SENTENCE) for _ in range(15))


def report(title: str, rows: list[dict[str, Any]]) -> None:
    """Print a Markdown table."""
    frame = pd.DataFrame(rows).map(lambda x: f"{x:,.0f}" if isinstance(x, float) else str(x))
    lines = [list(map(str, frame.columns)), ["---"] * frame.shape[1], *frame.to_numpy().tolist()]
    print(
        f"\n### {title}\n",
        *("| " + " | ".join(line) + " |" for line in lines),
        sep="\n",
        flush=True,
    )


def against(what: str, measured: str, target: str, met: bool) -> dict[str, Any]:
    return {"What": what, "Measured": measured, "Target": target, "Met": "yes" if met else "**no**"}


def in_yardsticks(what: str, ms: float, limit: float) -> dict[str, Any]:
    share = ms / yardstick()
    return against(what, f"{ms:,.0f} ms = {share:.2f} S", f"{limit:g} S", share <= limit)
