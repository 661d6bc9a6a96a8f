"""Loading a pretrained model, tuning it, and proving that the tuned one tells the truth."""

import copy
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions
from transformers.models.auto import modeling_auto

from core.catalog import CATALOG, full_name
from core.errors import DamagedError, InputError, ModelError
from core.loading import hub
from core.network import forward, kernels
from core.network.anatomy import examine
from core.network.cache import Cache
from core.network.model import Model
from core.network.parts import Parts
from core.text.tokens import Vocabulary

_PROBE = "The robot lifted the heavy ball"
_PROBE_TOLERANCE = 0.02  # Pythia's huge scores round by 0.004; another design differs by far more


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else a GPU if there is one."""
    found = torch.accelerator.current_accelerator(check_available=True)
    try:
        device = torch.device(name or found or "cpu")
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"There is no device named {name} here. Try cpu.") from error
    return device


def load_config(name: str) -> tuple[Any, bool]:
    """A model's config, and whether it is causal."""
    source, title = _identify(name)
    folder = hub.fetch_config(source)
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except OSError as error:
        raise DamagedError(f"{title}'s config is damaged. Download the model again.") from error
    except Exception as error:
        raise _refusal(title, "transformers cannot read its config without outside code") from error
    masked = config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    causal = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    if config.is_encoder_decoder:
        raise _refusal(title, "it is an encoder and a decoder, joined by cross-attention")
    if not (masked or causal):
        raise _refusal(title, "it is not a language model")
    if not getattr(config, "num_attention_heads", None):
        raise _refusal(title, "it has no attention heads")
    return config, not masked or bool(getattr(config, "is_decoder", False))


def load_vocabulary(name: str, limit: int | None = None) -> Vocabulary:
    """A model's tokenizer, ready long before its weights. It refuses over `limit` tokens."""
    source, title = _identify(name)
    config, _ = load_config(name)
    try:
        tokenizer = AutoTokenizer.from_pretrained(hub.fetch_config(source), trust_remote_code=False)
        context = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
        return Vocabulary(title, tokenizer, min(context, tokenizer.model_max_length), limit)
    except Exception as error:
        raise DamagedError(f"{title}'s tokenizer is damaged. Download the model again.") from error


def estimate_bytes(name: str) -> int:
    """The memory that a model will take, from its config. A tied output matrix is packed apart."""
    config, causal = load_config(name)
    with torch.device("meta"):
        network = _auto_class(causal).from_config(config, trust_remote_code=False)
    return 4 * sum(p.numel() for _, p in network.named_parameters(remove_duplicate=False))


def _auto_class(causal: bool) -> Any:
    return AutoModelForCausalLM if causal else AutoModelForMaskedLM


def load_model(name: str, device: str | None = None, vocabulary: Vocabulary | None = None) -> Model:
    """A causal or masked language model, from a hub id or a folder, in float32."""
    source, title = _identify(name)
    target = choose_device(device)
    _, causal = load_config(name)
    vocabulary = vocabulary or load_vocabulary(name)
    network = _read_weights(hub.fetch_weights(source), title, causal)
    try:
        anatomy = examine(network, vocabulary.context)
        ids = vocabulary.tokenize(_PROBE).ids
        with torch.inference_mode():
            plain = network(torch.tensor([ids]), output_attentions=True)
        network.set_attn_implementation(forward.ATTENTION)
        kernels.tune(network, target)
        parts = Parts.of(network)
        forward.install_watchers(parts)
        ends = getattr(network, "generation_config", network.config).eos_token_id if causal else []
        model = Model(
            title=title,
            causal=causal,
            config=network.config,
            vocabulary=vocabulary,
            anatomy=anatomy,
            end_ids=frozenset([ends] if isinstance(ends, int) else ends or []),
            device=target,
            body=network.base_model,
            head=_head_of(network),
            final_norm=parts.final_norm,
        )
        _compare(model, ids, plain)
    except InputError as error:
        raise _refusal(title, str(error)) from error
    except (AttributeError, IndexError, LookupError, TypeError, ValueError) as error:
        raise _refusal(title, "its layers are not laid out as GPT's or BERT's are") from error
    return model


def _identify(name: str) -> tuple[str, str]:
    if Path(name).is_dir():
        return str(name), Path(name).resolve().name
    source = full_name(name)
    return source, CATALOG[source].title if source in CATALOG else Path(source).name


def _refusal(title: str, reason: str) -> ModelError:
    return ModelError(f"{title} cannot be shown truthfully: {reason}. Choose another model.")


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
        raise DamagedError(f"{title}'s file is damaged. Download the model again.") from error
    if report["missing_keys"]:
        raise _refusal(title, "its file lacks some parameters, so they would be random numbers")
    return network.eval().requires_grad_(False)


class _FinishedBody(nn.Module):
    """Stands in for a network's body, and hands over vectors that are already final."""

    def forward(self, *_: Any, inputs_embeds: Tensor, **__: Any) -> Any:
        return BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)


def _head_of(network: Any) -> Any:
    """All that the network does after its body, whatever that is, on the same weights."""
    head = copy.copy(network)
    head._modules = {**network._modules, network.base_model_prefix: _FinishedBody()}
    return head


def _compare(model: Model, ids: tuple[int, ...], plain: Any) -> None:
    """Refuse a model whose recorded pass differs from plain transformers."""
    this_pass = forward.Pass(record=True)
    vectors = forward.run(model, ids, this_pass)
    if len(this_pass.heads) != model.anatomy.layers:
        raise InputError("not every layer uses attention that transformers lets us record")
    pairs = [(forward.logits(model, vectors).softmax(-1), plain.logits[0].softmax(-1))]
    for (heads,), weights in zip(this_pass.heads, plain.attentions, strict=True):
        pairs.append((torch.from_numpy(heads.weights(None)), weights[0]))
    if model.causal:
        cache = Cache.for_prompt(len(ids) - 1)
        forward.run(model, ids[:-1], forward.Pass(caches=[cache]))
        last = forward.step(model, ids[-1:], forward.Pass(caches=[cache.grown()]))
        pairs.append((forward.logits(model, last)[0].softmax(-1), plain.logits[0, -1].softmax(-1)))
    if not all((ours.cpu() - theirs).abs().max() < _PROBE_TOLERANCE for ours, theirs in pairs):
        raise InputError("its numbers here would differ from those of plain transformers")
