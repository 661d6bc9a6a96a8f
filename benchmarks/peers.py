"""ONNX Runtime and llama.cpp, running GPT-2 small in float32 on as many threads as torch has.

A peer that is not installed gives None, and one line says how to install it. Each needs the model
in its own format: that file is written once, into the Hugging Face cache.
"""

import json
import shutil
import subprocess
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from huggingface_hub import cached_assets_path
from torch import Tensor, nn

from benchmarks.measure import plain, vocabulary
from core.catalog import GPT2

PROMPT_TOKENS, STEPS, CLASS_SIZE = 11, 32, 30
_EXTRA = '`python -m pip install -e ".[peers]"`, with the Python in .venv'
_GGUF_NAMES = {
    "transformer.wte": "token_embd",
    "transformer.wpe": "position_embd",
    "transformer.ln_f": "output_norm",
    "transformer.h": "blk",
    "ln_1": "attn_norm",
    "attn.c_attn": "attn_qkv",
    "attn.c_proj": "attn_output",
    "ln_2": "ffn_norm",
    "mlp.c_fc": "ffn_up",
    "mlp.c_proj": "ffn_down",
}


@cache
def onnx_pass() -> Callable[[str], list[Any]] | None:
    """ONNX Runtime's whole pass: from a text to all its logits, then each layer's attention."""
    if not (find_spec("onnxruntime") and find_spec("onnx")):
        print(f"\nONNX Runtime's rows are skipped. To add them: {_EXTRA}.")
        return None
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    file = _exported("gpt2.onnx", _write_onnx)
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def whole_pass(text: str) -> list[Any]:
        ids = np.array([vocabulary(GPT2.name).read(text).ids], np.int64)
        return list(session.run(None, {"ids": ids, "mask": _causal_mask(ids.size).numpy()}))

    return whole_pass


@cache
def llama_token_ms() -> float | None:
    """The milliseconds that llama.cpp takes to decode one token of one text."""
    speed = llama_speed(1, runs=3)
    return speed and 1e3 / speed


@cache
def llama_class_speed() -> float | None:
    """The tokens a second that llama.cpp decodes for CLASS_SIZE texts, in one batch."""
    return llama_speed(CLASS_SIZE, runs=1)


def llama_speed(sequences: int, runs: int = 1) -> float | None:
    """llama.cpp's median tokens a second, over STEPS steps after prompts of PROMPT_TOKENS.

    Its cache is left at its default of 16 bits, with which it is fastest.
    """
    if not (program := _llama_program()):
        return None
    settings = {
        "--model": _exported("gpt2.gguf", _write_gguf),
        "--threads": torch.get_num_threads(),
        "--n-gpu-layers": 0,
        "--ctx-size": 256 * sequences,
        "--output-format": "jsonl",
        "-npp": PROMPT_TOKENS,
        "-ntg": STEPS,
        "-npl": f"{sequences}," * runs + "1",  # a spare run: the last line is sometimes lost
    }
    command = [program, *(str(part) for pair in settings.items() for part in pair)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    results = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return median(float(result["speed_tg"]) for result in results[:runs])


@cache
def _llama_program() -> str | None:
    program = shutil.which("llama-batched-bench")
    if program and find_spec("gguf"):
        return program
    print(
        "\nllama.cpp's rows are skipped. To add them, put its `llama-batched-bench` on PATH "
        f"(conda-forge has it, as `llama.cpp=*=cpu*`), and run {_EXTRA}."
    )
    return None


def _exported(name: str, write: Callable[[Path], None]) -> Path:
    file = cached_assets_path("gpt-explorer", "benchmarks") / name
    if not file.exists():
        unfinished = file.with_suffix(".part")
        write(unfinished)
        unfinished.replace(file)
    return file


def _causal_mask(length: int) -> Tensor:
    return torch.full((1, 1, length, length), torch.finfo(torch.float32).min).triu_(1)


class _WholePass(nn.Module):
    """GPT-2 as the exporter needs it: the mask is an input, and the outputs are plain tensors."""

    def __init__(self) -> None:
        super().__init__()
        self.network = plain(GPT2.name, "cpu")

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        output = self.network(ids, attention_mask=mask, output_attentions=True, use_cache=False)
        return output.logits, *output.attentions


def _write_onnx(file: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _WholePass().eval(),
            (torch.arange(PROMPT_TOKENS)[None], _causal_mask(PROMPT_TOKENS)),
            file,
            input_names=["ids", "mask"],
            dynamic_axes={"ids": {1: "tokens"}, "mask": {2: "tokens", 3: "tokens"}},
            dynamo=False,
        )


def _write_gguf(file: Path) -> None:
    import gguf

    network = plain(GPT2.name, "cpu")
    config, writer = network.config, gguf.GGUFWriter(file, "gpt2")
    writer.add_block_count(config.n_layer)
    writer.add_context_length(config.n_positions)
    writer.add_embedding_length(config.n_embd)
    writer.add_feed_forward_length(4 * config.n_embd)
    writer.add_head_count(config.n_head)
    writer.add_layer_norm_eps(config.layer_norm_epsilon)
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")  # its benchmark feeds random ids
    for name, tensor in network.named_parameters():
        for theirs, in_gguf in _GGUF_NAMES.items():
            name = name.replace(theirs, in_gguf)
        is_matrix = name.startswith("blk") and tensor.ndim == 2  # GPT-2 stores these as (in, out)
        writer.add_tensor(name, (tensor.T if is_matrix else tensor).contiguous().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
