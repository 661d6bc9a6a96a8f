"""What many tests use: real models, plain transformers as the oracle, and texts."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

import core
from core.catalog import BERT, CATALOG, GPT2
from core.loading import hub

ROOT = Path(__file__).parent.parent
SMOL = "HuggingFaceTB/SmolLM2-135M"
PYTHIA = "EleutherAI/pythia-70m"
MODERN = "answerdotai/ModernBERT-base"
DESIGNS = GPT2.name, PYTHIA, SMOL  # one GPT of each; test_models.py checks every model
ROBOT = "The robot lifted the heavy ball"
CAT = "The cat sat on the mat and looked out the window"
FRANCE = "The capital of France is"
TOO_LONG_FOR_A_LINK = "—" * 800
AWKWARD = json.loads((ROOT / "tests" / "awkward_inputs.json").read_bytes())
# A multimodal family's config.json, with its sizes at the top level.
MULTIMODAL = {
    "model_type": "step3p7",
    "num_hidden_layers": 45,
    "hidden_size": 4096,
    "num_attention_heads": 64,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "max_position_embeddings": 65536,
    "sliding_window": 512,
    "layer_types": ["sliding_attention" if n % 4 else "full_attention" for n in range(45)],
}

load = lru_cache(maxsize=5)(core.load_model)


def case(name, *values):
    """A test's parameters that start with a model's name. Most models make the test slow."""
    marks = () if name in (GPT2.name, BERT.name) else pytest.mark.slow
    return pytest.param(name, *values, marks=marks)


def cases(*names):
    return [case(name) for name in names]


@lru_cache(maxsize=3)
def plain(name=GPT2.name):
    auto = AutoModelForCausalLM if CATALOG[name].causal else AutoModelForMaskedLM
    network = auto.from_pretrained(
        hub.fetch_weights(name), dtype=torch.float32, attn_implementation="eager"
    )
    return network.requires_grad_(False)


@lru_cache
def tokenizer(name=GPT2.name):
    return AutoTokenizer.from_pretrained(hub.fetch_config(name))


def plain_pass(name, text, **options):
    ids = tokenizer(name)(text, return_tensors="pt").input_ids
    return plain(name)(ids, output_attentions=True, **options)


def text_of(length, name=GPT2.name):
    """A text that the model reads as exactly `length` tokens."""
    return " the" * (length - 2 * (name in (BERT.name, MODERN)))


@contextmanager
def tokens_run(model):
    """Yields a list that gets the number of tokens in each pass that `model` makes."""
    counts = []

    def count(_module, _args, inputs):
        counts.append(inputs["input_ids"].shape[1])

    with model.body.register_forward_pre_hook(count, with_kwargs=True):
        yield counts


def download_all():
    for name in CATALOG:
        hub.fetch_weights(name)


def awaited(coroutine):
    """`asyncio.run`, on a thread of its own: once a browser has started, it has this one's loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
