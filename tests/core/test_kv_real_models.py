"""Cache sizes against the caches that real models fill on the `meta` device."""

import copy
import os
import re
from functools import partial
from importlib import import_module
from itertools import islice

import pytest
import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import CONFIG_MAPPING, AutoConfig, DynamicCache
from transformers.models.auto import modeling_auto

from core.errors import InputError
from core.kv.family import FAMILIES, KV_DATA
from core.kv.fields import declares
from core.kv_memory import cache_layout

CAUSAL = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
MULTIMODAL = modeling_auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES
GENERATIVE = sorted({*CAUSAL, *MULTIMODAL})
SIZED = [name for name in GENERATIVE if name in FAMILIES["decoders"] + FAMILIES["wrappers"]]
# One family for each rule. KV_SWEEP=all checks every family, which takes a few minutes.
SAMPLE = [
    *("bert", "dbrx", "deepseek_v3", "falcon", "falcon_h1", "gemma3", "gemma3n_text"),
    *("gemma4_text", "gpt2", "gpt_bigcode", "hy_v4", "inkling_text", "jamba", "kimi_linear"),
    *("lfm3", "llama", "llama4_text", "mamba2", "mimo_v2_flash", "mistral", "mllama"),
    *("nemotron_h", "qwen2", "qwen3_next", "recurrent_gemma"),
]
QUICK = "gpt2", "mistral"
TOKENS = 11
DIMENSIONS = ("num_hidden_layers", "num_attention_heads", "hidden_size")
SCALED = re.compile(
    "hidden_size|num_attention_heads|num_key_value_heads|kv_lora_rank|(v|index|swa)_head_dim"
    "|linear_(conv_kernel_dim|value_head_dim|head_dim|num_value_heads)|conv_(kernel|L_cache)"
    "|mamba_(d_state|d_conv|n_heads|n_?groups)|(ssm_)?state_size|n_groups|num_heads|d_model|index_n_heads"
)
FLAGS = re.compile("multi_query|new_decoder|k_eq_v|use_mem_rope|alibi|parallel_attn|use_sliding")
CHANGES = {
    "head size": {"head_dim": 48},
    "one kv head": {"num_key_value_heads": 1},
    "window": {"sliding_window": 5},
    "window on": {"sliding_window": 5, "use_sliding_window": True, "max_window_layers": 2},
    "chunks": {"attention_chunk_size": 4},
}
# These wrappers need an image or an optional library, so their text model is run by itself.
TEXT_ALONE = {
    "aya_vision": "Cohere2Model",
    "blip-2": "OPTModel",
    "emu3": "Emu3TextModel",
    "fast_vlm": "Qwen2Model",
    "gemma3n": "Gemma3nTextModel",
    "granite4_vision": "Granite4VisionTextModel",
    "instructblip": "OPTModel",
    "instructblipvideo": "OPTModel",
    "kosmos-2": "Kosmos2TextModel",
    "perception_lm": "LlamaModel",
    "qwen2_5_omni": "Qwen2_5OmniThinkerTextModel",
    "qwen3_omni_moe": "Qwen3OmniMoeThinkerTextModel",
}
WIDTH_TIED_TO_A_TOWER = {
    *("dots3_note", "fun_asr_nano", "granite_docling"),
    *("inkling2", "llava_onevision1_5", "muse_spark"),
}
ROPE = {"rope_type": "default", "rope_theta": 1e4}
# What a family's defaults lack to make a model that runs, or to use each kind of layer.
NEEDS = {
    "bamba": {"attn_layer_indices": [1, 4]},
    "chameleon": {"vocabulary_map": {"<image>": 3}},
    "cohere_compass_text": {"rope_parameters": {"full_attention": ROPE, "sliding_attention": ROPE}},
    "dbrx": {"attn_config": {"kv_n_heads": 4, "rope_theta": 1e4, "clip_qkv": 8}},
    "deepseek_ocr2_text": {"mlp_layer_types": ["dense"] * 7, "num_hidden_layers": 7},
    "deepseek_v2": {"num_experts_per_tok": 2},
    "dots1": {"n_routed_experts": 4, "n_shared_experts": 1, "num_experts_per_tok": 2},
    "glm4v_moe_text": {"head_dim": 128},
    "glm4v_text": {"rope_parameters": ROPE | {"partial_rotary_factor": 0.5}},
    "granitemoehybrid": {"layer_types": ["mamba"] * 6 + ["attention"], "num_hidden_layers": 7},
    "hunyuan_v1_dense": {"head_dim": 128},
    "hunyuan_v1_moe": {"head_dim": 128},
    "hunyuan_vl_text": {"head_dim": 128, "rope_parameters": ROPE | {"mrope_section": [16] * 4}},
    "lfm2_moe": {"layer_types": ["conv"] * 6 + ["full_attention"], "num_hidden_layers": 7},
    "minimax_m3_vl_text": {
        "layer_types": ["full_attention"] * 3 + ["indexed_attention"] * 4,
        "num_hidden_layers": 7,
    },
    "ministral": {"head_dim": 128},
    "nemotron": {"num_key_value_heads": 8},
    "nemotron_h": {"hybrid_override_pattern": "ME*-M*M", "num_hidden_layers": 7},
    "qwen3_omni_moe_text": {"head_dim": 128},
    "step3p5": {"sliding_window": 8},
    "xmod": {"default_language": "en_XX"},
}
# What must change with the number of layers.
SHALLOW = {
    "gemma3n_text": {"num_kv_shared_layers": 2},
    "gemma4_text": {"num_hidden_layers": 9, "num_kv_shared_layers": 3},
    "gpt_neo": {"attention_types": [[["global"], 3], [["local"], 4]]},
    "longcat_flash": {"num_hidden_layers": 8},
    "zamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "zamba2": {"layers_block_type": ["mamba"] * 5 + ["hybrid"] * 2},
}


class WithoutValues(TorchDispatchMode):
    """Meta tensors hold no values, so a model that asks for one is told zero."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func is torch.ops.aten._local_scalar_dense.default and args[0].is_meta:
            return torch.zeros((), dtype=args[0].dtype, device="cpu").item()
        if func is torch.ops.aten.nonzero.default:
            return args[0].new_zeros(0, args[0].dim(), dtype=torch.long)
        return func(*args, **(kwargs or {}))


def tensors(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def route_to_first_expert(gate, hidden):
    order = torch.zeros(len(hidden) * gate.top_k, dtype=torch.long)
    sizes = [len(order)] + [0] * (gate.num_experts - 1)
    return order, order, order.to(hidden.dtype), sizes, None


def measure(fields):
    """The bytes of cache and of fixed state that the real model holds after TOKENS tokens."""
    config = AutoConfig.for_model(**copy.deepcopy(fields))
    config._attn_implementation, config._experts_implementation = "eager", "batched_mm"
    family = fields["model_type"]
    name = CAUSAL.get(family) if config.get_text_config() is config else None
    model_class = getattr(transformers, name or MULTIMODAL.get(family) or CAUSAL[family])
    if family in TEXT_ALONE:
        config = config.get_text_config()
        module = import_module(type(config).__module__.replace("configuration_", "modeling_"))
        model_class = getattr(module, TEXT_ALONE[family])
    with torch.device("meta"), WithoutValues(), torch.no_grad():
        model = model_class(config).to(torch.bfloat16).eval()
        inputs = {"input_ids": torch.zeros(1, TOKENS, dtype=torch.long), "use_cache": True}
        if family in ("granite4_vision", "recurrent_gemma"):  # these leave it to the caller
            inputs["cache"] = DynamicCache(config=config)
        for block in model.modules():
            if type(block).__name__ == "JetMoeTopKGating":  # its routing needs values
                block.forward = partial(route_to_first_expert, block)
            if type(block).__name__ == "XmodOutput":  # so does its choice of language
                block.lang_adapter = lambda languages, hidden: hidden
        output = dict(model(**inputs))
    cache = (inputs | output).get("cache")
    cached = state = 0
    for layer in getattr(getattr(cache, "self_attention_cache", cache), "layers", []):
        for held in tensors([getattr(layer, name, None) for name in ("keys", "values")]):
            if held.numel():
                # A full window keeps one token fewer than it needs while it attends.
                full = held.shape[-2] == getattr(layer, "sliding_window", 0) - 1 < TOKENS
                cached += held.numel() + full * held.numel() // held.shape[-2]
        cached += sum(held.numel() for held in tensors(getattr(layer, "compressed_states", None)))
        fixed = [getattr(layer, name, None) for name in ("conv_states", "recurrent_states")]
        state += sum(held.nbytes for held in tensors(fixed))
    return 2 * cached, state


def variants(family):
    """The family's default config, then copies with other dimensions and with stray fields."""
    outer = CONFIG_MAPPING[family]()
    text = outer.get_text_config(decoder=True)
    layer = text.per_layer_config[0]
    base = {name: getattr(layer, name) for name in DIMENSIONS if hasattr(layer, name)}
    if getattr(layer, "num_key_value_heads", None) and declares(layer, "num_key_value_heads"):
        base["num_key_value_heads"] = layer.num_key_value_heads
    base |= {"is_decoder": True} if hasattr(text, "is_decoder") else {}
    base |= NEEDS.get(text.model_type, {})
    yield "default", base
    base = base | {"num_hidden_layers": 7} | SHALLOW.get(text.model_type, {})
    scaled = {
        name: 2 * value
        for name, value in (vars(text) | base).items()
        if type(value) is int and SCALED.fullmatch(name) and declares(text, name)
    }
    if family in WIDTH_TIED_TO_A_TOWER:
        scaled = {name: value for name, value in scaled.items() if name not in DIMENSIONS}
        scaled["num_key_value_heads"] = base["num_attention_heads"]
    yield "scaled", base | scaled
    if text is not outer and text.model_type in CAUSAL:
        return
    size = getattr(layer, "head_dim", None) or base["hidden_size"] // base.get(DIMENSIONS[1], 1)
    size = base.get("head_dim", size)
    yield "wider, same head size", base | {"hidden_size": 2 * base["hidden_size"], "head_dim": size}
    for name, change in CHANGES.items():
        yield name, base | change
    for name, value in vars(text).items():
        if type(value) is bool and FLAGS.search(name):
            yield f"{name}={not value}", base | {name: not value}


def wrapped(family, fields):
    outer = CONFIG_MAPPING[family]()
    text = outer.get_text_config(decoder=True)
    if text is not outer:
        fields = {"text_config": {"model_type": text.model_type} | fields}
        fields = {"thinker_config": fields} if hasattr(outer, "thinker_config") else fields
    return {"model_type": family} | fields


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "family",
    [
        pytest.param(family, marks=() if family in QUICK else pytest.mark.slow)
        for family in (SIZED if os.environ.get("KV_SWEEP") == "all" else SAMPLE)
    ],
)
def test_sizes_match_the_real_model(family):
    for name, fields in variants(family):
        config = wrapped(family, fields)
        try:
            layout = cache_layout(config)
            cached, state = measure(config)
        except Exception as error:
            # Any family can be scaled, but not every other change leaves a model that runs.
            if name in ("default", "scaled"):
                raise AssertionError(name) from error
            continue
        assert layout.bytes(TOKENS) == cached, name
        assert layout.state_bytes() in (state, None), name


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_no_multimodal_family_overrides_sizes_given_at_the_top_level():
    for family in FAMILIES["wrappers"]:
        for name, fields in islice(variants(family), 2):
            nested = cache_layout(wrapped(family, fields))
            flat = cache_layout({"model_type": family} | fields)
            assert (flat.groups, flat.state) == (nested.groups, nested.state), (family, name)


def test_every_generative_family_is_sized_or_refused_for_a_stated_cause():
    refused = {name for names in KV_DATA["refused"].values() for name in names}
    assert not refused.intersection(SIZED)
    for family in sorted({*GENERATIVE} - {*SIZED} - refused):
        with pytest.raises(InputError, match="encoder-decoder"):
            cache_layout({"model_type": family})
