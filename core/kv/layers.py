"""What each layer of a model keeps: so much for every token, and so much for good."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from transformers import PreTrainedConfig
from transformers.cache_utils import get_layer_types_and_kwargs

from core.errors import InputError
from core.kv.config import MAX_LAYERS, whole_number
from core.kv.family import FAMILIES
from core.kv.fields import SPELLINGS, declares

Factors = tuple[tuple[int, str], ...]
Count = Callable[[str], int]

_RECURRENT = {"linear_attention", "conv", "recurrent", "hybrid", "hybrid_sliding"}
_NO_KEYS = {"linear_attention", "conv", "recurrent", "dummy"}
_ATTENTION = {  # layer type: its name in plain words, and the field that holds its window
    "full_attention": ("full attention", None),
    "hybrid": ("full attention", None),
    "indexed_attention": ("sparse attention", None),
    "sliding_attention": ("sliding-window attention", "sliding_window"),
    "hybrid_sliding": ("sliding-window attention", "sliding_window"),
    "local": ("sliding-window attention", "window_size"),
    "chunked_attention": ("chunked attention", "attention_chunk_size"),
}


@dataclass(frozen=True)
class LayerGroup:
    """Layers whose caches have the same shape."""

    layers: int
    name: str  # which tokens are attended to, such as "sliding-window attention"
    window: int | None  # the most tokens that a layer keeps
    kind: str  # how heads share keys and values, such as "grouped-query attention"
    per_token: Factors  # their product is the numbers that one layer keeps for one token


@dataclass(frozen=True)
class State:
    """The numbers that a sequence keeps however long it grows."""

    plain: int = 0  # held at the cache's precision
    float32: int = 0  # running sums, which need full precision


def head_group(heads: int, kv_heads: int, key: int, value: int) -> LayerGroup:
    """One layer of full attention, in which `heads` share `kv_heads` key/value heads.

    `key` and `value` are the lengths of one head's key and value vectors.
    """
    if heads % kv_heads:
        raise InputError(
            f"{heads:,} attention heads cannot be shared evenly among {kv_heads:,} key/value heads."
        )
    if kv_heads == heads:
        kind = "multi-head"
    elif kv_heads == 1:
        kind = "multi-query"
    else:
        kind = "grouped-query"
    per_token: Factors = (
        ((2, "keys and values"), (kv_heads, "key/value heads"), (key, "head size"))
        if key == value
        else ((kv_heads, "key/value heads"), (key + value, f"numbers ({key} key + {value} value)"))
    )
    return LayerGroup(1, "full attention", None, f"{kind} attention", per_token)


def read_layers(config: PreTrainedConfig) -> tuple[int, tuple[LayerGroup, ...], State | None]:
    """A decoder's count of layers, its groups that cache tokens, and its fixed state if known."""
    types = _layer_types(config)
    indexers = getattr(config, "indexer_types", None) or ["full"] * len(types)
    layer_configs, varies = config.per_layer_config, config.is_heterogeneous
    # Alike layers are read once.
    alike = Counter((kind, indexers[i], i if varies else 0) for i, kind in enumerate(types))
    groups: Counter[LayerGroup] = Counter()
    for (layer_type, indexer, index), layers in alike.items():
        if layer_type not in _NO_KEYS:
            groups[_attention(layer_configs[index], layer_type, indexer == "full")] += layers
    recurrent = sum(layer_type in _RECURRENT for layer_type in types)
    if not groups and not recurrent:
        raise InputError("No layer of this model keeps a cache of its own.")
    state = _layer_state(config) if recurrent else State()
    return (
        len(types),
        tuple(replace(group, layers=layers) for group, layers in groups.items()),
        state and State(state.plain * recurrent, state.float32 * recurrent),
    )


def _counter(config: PreTrainedConfig) -> Count:
    return lambda name: whole_number(name, getattr(config, name, None))


def _layer_types(config: PreTrainedConfig) -> list[str]:
    layers = _counter(config)("num_hidden_layers")
    if layers > MAX_LAYERS:
        raise InputError(f"The config claims more than {MAX_LAYERS:,} layers, which is the limit.")
    _check_strays(config, "layers", layers)
    family = config.model_type
    if config.is_heterogeneous and family not in FAMILIES["vary_by_layer"]:
        raise InputError(f"The {family} family does not follow a per_layer_config.")
    if _stray(config, "kv_sharing_modes") is not None:
        raise _not_read(config, "kv_sharing_modes")
    if _stray(config, "layer_types") is not None and (
        set(config.layer_types) != {"full_attention"} or getattr(config, "sliding_window", None)
    ):
        raise _not_read(config, "layer_types")
    if not getattr(config, "use_sliding_window", True) and _stray(config, "sliding_window"):
        config.sliding_window = None
    for layer_type in getattr(config, "layer_types", None) or ():
        usual = layer_type in ("full_attention", "sliding_attention")
        if not usual and family not in FAMILIES.get(f"with_{layer_type}", ()):
            raise InputError(f"The {family} family has no {layer_type[:40]} layers.")
    types = get_layer_types_and_kwargs(config)[0]
    for layer_type in set(types) & set(_ATTENTION):
        if (window := _ATTENTION[layer_type][1]) and _stray(config, window) is not None:
            raise _not_read(config, window)
    if family == "gpt_neo":
        types = ["local" if t == "local" else "full_attention" for t in config.attention_layers]
    elif family in ("rwkv", "xlstm"):
        types = ["recurrent"] * layers
    elif family == "mllama_text_model":  # its cross-attention layers cache the image, not the text
        types = ["dummy" if i in config.cross_attention_layers else t for i, t in enumerate(types)]
    if len(types) != layers:
        raise InputError(f"The config has {layers} layers but gives the type of {len(types)}.")
    return types


def _stray(config: PreTrainedConfig, name: str) -> object:
    """The value of a field that the config carries but that its family does not read."""
    if declares(config, name) or config.model_type in FAMILIES.get(f"also_read_{name}", ()):
        return None
    return getattr(config, name, None)


def _check_strays(config: PreTrainedConfig, size: str, used: int) -> None:
    """Refuse a config that gives a size in a spelling that its family ignores, unless it agrees."""
    for name in SPELLINGS[size]:
        if _stray(config, name) not in (None, used):
            raise _not_read(config, name)


def _not_read(config: PreTrainedConfig, name: str) -> InputError:
    return InputError(
        f"The config sets {name}, which the {config.model_type} family does not follow. "
        "Remove it, or correct the model_type."
    )


def _attention(config: PreTrainedConfig, layer_type: str, has_indexer: bool) -> LayerGroup:
    if getattr(config, "skip", None):
        raise _not_read(config, "skip")
    count = _counter(config)
    name, window_field = _ATTENTION[layer_type]
    indexed = layer_type == "indexed_attention"
    if declares(config, "kv_lora_rank"):
        parts = {
            "latent": count("kv_lora_rank"),
            "position": whole_number("qk_rope_head_dim", config.qk_rope_head_dim, least=0),
        }
        group = LayerGroup(1, name, None, "latent attention", ())
    elif _stray(config, "kv_lora_rank") is not None:
        raise _not_read(config, "kv_lora_rank")
    else:
        heads, kv_heads, key, value = _heads(config, windowed=window_field is not None)
        group = head_group(heads, kv_heads, key, value)
        parts = {"key": kv_heads * key, "value": kv_heads * value} if indexed else {}
    if indexed and has_indexer:  # one more key a token, used to pick the tokens to attend to
        parts["index"] = count("index_head_dim")
    if parts:
        label = " + ".join(f"{numbers} {part}" for part, numbers in parts.items())
        group = replace(group, per_token=((sum(parts.values()), f"numbers ({label})"),))
    return replace(group, name=name, window=count(window_field) if window_field else None)


def _heads(config: PreTrainedConfig, windowed: bool) -> tuple[int, int, int, int]:
    """Query heads, key/value heads, and the sizes of one head's key and value."""
    count, family = _counter(config), config.model_type
    if windowed and declares(config, "swa_head_dim"):
        size = count("swa_head_dim")
        return count("swa_num_attention_heads"), count("swa_num_key_value_heads"), size, size
    heads = kv_heads = count("num_attention_heads")
    if family == "mpt" and config.attn_config.attn_type != "multihead_attention":
        raise _not_read(config, "attn_type")
    if family == "falcon":
        single = config.multi_query and not config.new_decoder_architecture
        kv_heads = 1 if single else count("num_kv_heads")
    elif family == "gpt_bigcode":
        kv_heads = 1 if config.multi_query else heads
    elif family == "dbrx":
        kv_heads = _counter(config.attn_config)("kv_n_heads")
    elif declares(config, "num_key_value_heads") and config.num_key_value_heads is not None:
        kv_heads = count("num_key_value_heads")
    _check_strays(config, "kv_heads", kv_heads)
    if _stray(config, "multi_query") and kv_heads != 1:
        raise _not_read(config, "multi_query")

    if getattr(config, "head_dim", None) is not None and _stray(config, "head_dim") is None:
        size = count("head_dim")
    else:
        size, rest = divmod(count("hidden_size"), heads)
        if not size or (rest and family not in FAMILIES["round_head_size_down"]):
            raise InputError(f"A width of {config.hidden_size} does not split into {heads} heads.")
    _check_strays(config, "head_size", size)
    if family == "mimo_v2_flash":
        return heads, kv_heads * (2 if windowed else 1), size, count("v_head_dim")
    return heads, kv_heads, size, size


def _layer_state(config: PreTrainedConfig) -> State | None:
    """One recurrent layer's state: a short convolution's last inputs, and a running matrix."""
    count, family = _counter(config), config.model_type
    if declares(config, "linear_num_value_heads"):  # gated delta rule
        keys = count("linear_num_key_heads") * count("linear_key_head_dim")
        values = count("linear_num_value_heads") * count("linear_value_head_dim")
        inputs = (2 * keys + values) * count("linear_conv_kernel_dim")
        return State(inputs, values * count("linear_key_head_dim"))
    if family in ("bailing_hybrid", "kimi_linear"):
        width = count("linear_num_heads") * count("linear_head_dim")
        return State(3 * width * count("linear_conv_kernel_dim"), width * count("linear_head_dim"))
    if declares(config, "conv_L_cache"):
        return State(count("hidden_size") * count("conv_L_cache"))
    match family:
        case "mamba" | "falcon_mamba":
            return _mamba(count("intermediate_size"), count("state_size"), count("conv_kernel"), 0)
        case "mamba2":
            width = count("expand") * count("hidden_size")
            return _mamba(width, count("state_size"), count("conv_kernel"), count("n_groups"))
        case "nemotron_h":
            width = count("mamba_num_heads") * count("mamba_head_dim")
            return _mamba(width, count("ssm_state_size"), count("conv_kernel"), count("n_groups"))
        case "jamba" | "zamba":
            groups = 0
        case "zamba2":
            groups = count("mamba_ngroups")
        case "bamba" | "falcon_h1" | "granitemoehybrid":
            groups = count("mamba_n_groups")
        case _:
            return None
    if family == "falcon_h1" and config.mamba_d_ssm is not None:
        width = count("mamba_d_ssm")
    else:
        width = count("mamba_expand") * count("hidden_size")
    return _mamba(width, count("mamba_d_state"), count("mamba_d_conv"), groups)


def _mamba(width: int, state: int, kernel: int, groups: int) -> State:
    """Mamba-2 also convolves each group's two gates; Mamba-1 has no groups."""
    return State((width + 2 * groups * state) * kernel, width * state)
