"""Loading a pretrained model, tuning it, and proving that the tuned one tells the truth.

A model's `name` is a hub id, a catalogue model's short name such as "gpt2", or a folder's path.
"""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer
from transformers.models.auto import modeling_auto

from core.catalog import CATALOG, full_name
from core.errors import BusyError, DamagedError, InputError, ModelError, describe
from core.loading import hub, probe
from core.network import forward, kernels
from core.network.anatomy import Anatomy, examine
from core.network.model import Model
from core.network.output_head import output_head
from core.network.parts import Parts
from core.network.watchers import install_watchers
from core.text.tokens import Vocabulary


def choose_device(name: str | None = None) -> torch.device:
    """The device with this `name`; by default an NVIDIA GPU if there is one, or else the CPU.

    It puts nothing on the device, so any thread may call it.
    """
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    missing = InputError(f"There is no device named {name} here. Try cpu.")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise missing from None
    if device.type != "cpu":
        gpu = torch.accelerator.current_accelerator(check_available=True)
        if gpu is None or gpu.type != device.type:
            raise missing
        if (device.index or 0) >= torch.accelerator.device_count():
            raise missing
    return device


def load_config(name: str) -> tuple[Any, bool]:
    """The model's config, and whether the model is causal. It downloads no weights."""
    source, title = _identify(name)
    folder = hub.fetch_config(source)
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except OSError as error:
        raise _damaged(title, "config", error) from error
    except Exception as error:
        reason = "transformers cannot read its config without outside code"
        raise _refusal(title, reason, error) from error
    masked = config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    causal = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    if config.is_encoder_decoder:
        raise _refusal(title, "it is an encoder and a decoder, joined by cross-attention")
    if not (masked or causal):
        raise _refusal(title, "it is not a language model")
    if config.get_text_config() is not config:
        raise _refusal(title, "it is made to read images or sound as well as text")
    if config.is_heterogeneous:
        raise _refusal(title, "its layers differ from one another in size")
    if not getattr(config, "num_attention_heads", None):
        raise _refusal(title, "it has no attention heads")
    return config, not masked or bool(getattr(config, "is_decoder", False))


def load_vocabulary(name: str, limit: int | None = None) -> Vocabulary:
    """The model's tokenizer, ready long before its weights. It refuses over `limit` tokens."""
    source, title = _identify(name)
    config, causal = load_config(name)
    positions = _positions(config, causal)
    try:
        tokenizer = AutoTokenizer.from_pretrained(hub.fetch_config(source), trust_remote_code=False)
        context = min(positions or tokenizer.model_max_length, tokenizer.model_max_length)
        return Vocabulary(title, tokenizer, context, limit, _unchanged_up_to(config))
    except Exception as error:
        raise _damaged(title, "tokenizer", error) from error


def estimate_bytes(name: str) -> int:
    """The memory that the model will take, worked out from its config."""
    return 4 * sum(parameter.numel() for parameter in _skeleton(*load_config(name)).parameters())


def load_model(
    name: str,
    device: str | None = None,
    vocabulary: Vocabulary | None = None,
    on_device: Callable[[Callable[[], Model]], Model] = lambda work: work(),
) -> Model:
    """A causal or masked language model in float32, downloaded first if need be.

    `device` is as for `choose_device`. `vocabulary` saves loading the tokenizer again.
    `on_device` is given all the work that touches the device, and may run it on another thread.
    A model that cannot be read, or would not be shown truthfully, raises a ModelError.
    """
    source, title = _identify(name)
    target = choose_device(device)
    _, causal = load_config(name)
    vocabulary = vocabulary or load_vocabulary(name)
    network = _read_weights(hub.fetch_weights(source), title, causal)
    try:
        anatomy = examine(network, vocabulary.full_context)
        plain = probe.plain_probe(network, vocabulary)

        def finish() -> Model:
            model = _tuned(network, causal, vocabulary, anatomy, target)
            probe.compare(model, plain)
            return model

        return on_device(finish)
    except BusyError:
        raise
    except InputError as error:
        raise _refusal(title, str(error)) from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        reason = "its layers are not laid out as GPT's or BERT's are"
        raise _refusal(title, reason, error) from error


def _tuned(
    network: Any, causal: bool, vocabulary: Vocabulary, anatomy: Anatomy, device: torch.device
) -> Model:
    """Move `network` to the device, and give it our attention, fast layers and watchers."""
    network.set_attn_implementation(forward.ATTENTION)
    kernels.tune(network, device)
    parts = Parts.of(network)
    install_watchers(parts)
    end_ids = getattr(network, "generation_config", network.config).eos_token_id if causal else []
    return Model(
        title=vocabulary.title,
        causal=causal,
        config=network.config,
        vocabulary=vocabulary,
        anatomy=anatomy,
        end_ids=frozenset([end_ids] if isinstance(end_ids, int) else end_ids or []),
        device=device,
        body=network.base_model,
        head=output_head(network, device),
        final_norm=parts.final_norm,
    )


def _positions(config: Any, causal: bool) -> int | None:
    """How many positions the model has, if its config says."""
    rows: int | None = getattr(config, "max_position_embeddings", None)
    if rows and not causal:
        for name, table in _skeleton(config, causal).named_modules():
            # RoBERTa's first position is the row after that for padding.
            if "position" in name and getattr(table, "padding_idx", None) is not None:
                return int(rows - table.padding_idx - 1)
    return rows


def _unchanged_up_to(config: Any) -> int | None:
    """The length past which the model changes its rules in a way that our cache does not follow.

    Longrope then turns every earlier key by another angle. Chunked attention starts a new chunk.
    """
    rope = getattr(config, "rope_parameters", None) or {}
    ropes = [rope, *(by_layer for by_layer in rope.values() if isinstance(by_layer, dict))]
    lengths = [r["original_max_position_embeddings"] for r in ropes if "long_factor" in r]
    lengths.append(getattr(config, "attention_chunk_size", None))
    return min(filter(None, lengths), default=None)


def _skeleton(config: Any, causal: bool) -> Any:
    """The network with shapes but no numbers, which takes no memory."""
    with torch.device("meta"):
        return _auto_class(causal).from_config(config, trust_remote_code=False)


def _auto_class(causal: bool) -> Any:
    return AutoModelForCausalLM if causal else AutoModelForMaskedLM


def _identify(name: str) -> tuple[str, str]:
    """The model's source for `hub`, and its title, which never holds a path."""
    if Path(name).is_dir():
        return str(name), Path(name).resolve().name
    source = full_name(name)
    return source, CATALOG[source].title if source in CATALOG else Path(source).name


def _read_weights(folder: Path, title: str, causal: bool) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network, report = _auto_class(causal).from_pretrained(
            folder,
            dtype=torch.float32,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except Exception as error:
        raise _damaged(title, "file", error) from error
    if report["missing_keys"]:
        raise _refusal(title, "its file lacks some parameters, so they would be random numbers")
    if getattr(network.config, "output_router_logits", False):
        network.config.output_router_logits = False  # it adds a training penalty to the loss
    return network.eval().requires_grad_(False)


def _refusal(title: str, reason: str, cause: Exception | None = None) -> ModelError:
    if cause:
        logging.getLogger(__name__).warning("%s was refused: %s", title, describe(cause))
    return ModelError(f"{title} cannot be shown truthfully: {reason}. Choose another model.")


def _damaged(title: str, part: str, cause: Exception) -> DamagedError:
    logging.getLogger(__name__).warning("Reading %s failed: %s", title, describe(cause))
    return DamagedError(f"{title}'s {part} is damaged. Download the model again.")
