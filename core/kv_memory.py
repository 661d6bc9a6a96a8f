"""The size of a model's KV cache: the least that a server must hold for a conversation."""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from core.errors import InputError
from core.kv.config import MAX_LAYERS, read_config, whole_number
from core.kv.family import FAMILIES, KV_DATA, find_decoder
from core.kv.fields import UnknownFamilyError as UnknownFamilyError
from core.kv.layers import Factors, LayerGroup, State, head_group, read_layers

if TYPE_CHECKING:
    from core.network.model import Model

DTYPE_BYTES: Mapping[str, int] = MappingProxyType(
    {"float32": 4, "float16": 2, "bfloat16": 2, "float8": 1, "int8": 1}
)


@dataclass(frozen=True)
class Preset:
    """A published model: the fields that shape its cache, and its count of parameters.

    The count is exact, or the published round figure where it is a whole number of billions.
    """

    config: dict[str, Any]
    parameters: int | None


PRESETS: dict[str, Preset] = {name: Preset(**entry) for name, entry in KV_DATA["presets"].items()}


@dataclass(frozen=True)
class CacheLayout:
    """What a model keeps. Layers that cache no tokens count in `layers` but are in no group.

    In the methods, `tokens` is the length of a sequence, `batch` is the number of sequences, and
    `dtype` is the type of each cached number, a key of DTYPE_BYTES.
    """

    context: int | None  # the most tokens that the model reads, if its config says
    layers: int
    groups: tuple[LayerGroup, ...]
    state: State | None
    assumed: tuple[tuple[str, int], ...] = ()  # fields left out, with the family's default
    read_as: str | None = None  # the family that sized it, if that is not its model_type

    def __repr__(self) -> str:
        return (
            f"CacheLayout({self.layers} layers, {self.kind}, "
            f"{self.bytes_per_token():,} bytes a token in float16)"
        )

    @property
    def kind(self) -> str:
        """The kind of attention, in plain words."""
        if not self.groups:
            return "recurrent, with no attention"
        kind = " and ".join(dict.fromkeys(group.kind for group in self.groups))
        windowed = sum(group.window is not None for group in self.groups)
        if windowed:
            where = "every layer" if windowed == len(self.groups) else "some layers"
            kind += f", windowed in {where}"
        return kind if self.state == State() else f"hybrid of recurrent state and {kind}"

    def terms(self, tokens: int, batch: int = 1, dtype: str = "float16") -> tuple[Factors, ...]:
        """For each group, the labelled factors whose product is its bytes."""
        whole_number("The number of tokens", tokens)
        whole_number("The batch size", batch)
        size = _dtype_bytes(dtype)
        shared = (batch, "batch"), (size, "bytes a number")
        terms = []
        for group in self.groups:
            held = tokens, "tokens"
            if group.window is not None and group.window < tokens:
                held = group.window, "tokens in the window"
            terms.append(((group.layers, "layers"), *group.per_token, held, *shared))
        return tuple(terms)

    def bytes(self, tokens: int, batch: int = 1, dtype: str = "float16") -> int:
        """The cache of `batch` sequences of `tokens` tokens each, fixed state apart."""
        return sum(math.prod(n for n, _ in term) for term in self.terms(tokens, batch, dtype))

    def bytes_per_token(self, dtype: str = "float16") -> int:
        """What one more token costs while no window is full."""
        return self.bytes(1, 1, dtype)

    def state_bytes(self, dtype: str = "float16") -> int | None:
        """One sequence's fixed recurrent state: 0 if there is none, None if it is not sized."""
        size = _dtype_bytes(dtype)
        if self.state is None:
            return None
        return self.state.plain * size + self.state.float32 * DTYPE_BYTES["float32"]

    def conversations(
        self, memory_bytes: int, tokens: int, dtype: str = "float16", weight_bytes: int = 0
    ) -> int | None:
        """How many conversations of `tokens` fit in `memory_bytes`, beside `weight_bytes`.

        It is None if a conversation takes no memory.
        """
        free = whole_number("The memory in bytes", memory_bytes, least=0)
        free -= whole_number("The weights' size in bytes", weight_bytes, least=0)
        state = self.state_bytes(dtype)
        if state is None:
            raise InputError(
                "Each conversation with this model also keeps a recurrent state that is not "
                "sized here, so the number that fit is unknown."
            )
        each = self.bytes(tokens, 1, dtype) + state
        if free < 0:
            return 0
        return free // each if each else None


@dataclass(frozen=True)
class Budget:
    """Where a GPU's memory goes, in bytes."""

    gpu: int
    parameters: int  # 0 if their number is unknown
    cache: int  # of the whole batch
    state: int  # the batch's fixed recurrent state; 0 if there is none, or it is not sized

    @property
    def free(self) -> int:
        """What is left. It is negative if the rest does not fit."""
        return self.gpu - self.parameters - self.cache - self.state


def budget(
    layout: CacheLayout, parameters: int | None, gpu_bytes: int, tokens: int, batch: int, dtype: str
) -> Budget:
    """The memory for `batch` sequences of `tokens`, with the `parameters` in `dtype` as well."""
    return Budget(
        gpu_bytes,
        (parameters or 0) * _dtype_bytes(dtype),
        layout.bytes(tokens, batch, dtype),
        (layout.state_bytes(dtype) or 0) * batch,
    )


def kv_cache_bytes(
    config: dict[str, Any], tokens: int = 8192, batch: int = 1, dtype: str = "float16"
) -> int:
    """The bytes of KV cache for `batch` sequences of `tokens` tokens, fixed recurrent state apart.

    `config` holds the fields of a config.json, and `dtype` is a key of DTYPE_BYTES.
    """
    return cache_layout(config).bytes(tokens, batch, dtype)


def cache_layout(config: dict[str, Any]) -> CacheLayout:
    """The layout of the cache for `config`, the fields of a config.json.

    An InputError says why there is none. An UnknownFamilyError also holds the sizes it could read.
    """
    found = find_decoder(config)
    decoder = found.config
    # A wrapper such as PaliGemma looks both ways over its prompt only, and still decodes.
    if found.family not in FAMILIES["wrappers"] and (
        getattr(decoder, "use_bidirectional_attention", None) in (True, "all")
        or getattr(decoder, "is_causal", True) is False
    ):
        raise InputError("This model attends both ways, as an encoder does: it keeps no KV cache.")
    try:
        layers, groups, state = read_layers(decoder)
    except InputError:
        raise
    except Exception:  # a config class accepts any value in a field that it does not declare
        raise InputError("The config's description of its layers cannot be read.") from None
    fields = {name: value for name, value in vars(decoder).items() if type(value) is int}
    context_field = decoder.attribute_map.get("max_position_embeddings", "max_position_embeddings")
    context = fields.get(context_field, fields.get("max_seq_len", 0))
    defaults = ["hidden_size", "num_hidden_layers", "num_attention_heads", "num_key_value_heads"]
    defaults += ["head_dim", "kv_lora_rank", "max_position_embeddings"]
    defaults += ["sliding_window"] if any(group.window for group in groups) else []
    assumed = tuple(
        (name, fields[name])
        for name in defaults
        if name not in found.given and name in fields and getattr(type(decoder), name, None)
    )
    read_as = None if found.family == config.get("model_type") else found.family
    return CacheLayout(context if context > 0 else None, layers, groups, state, assumed, read_as)


def layout_of_json(text: str) -> CacheLayout:
    """The layout for the `text` of a config.json."""
    return cache_layout(read_config(text))


def layout_of_model(model: "Model") -> CacheLayout:
    """The layout for a loaded `model`."""
    return cache_layout(model.config.to_dict())


def custom_layout(
    layers: int, heads: int, kv_heads: int, head_dim: int, window: int | None = None
) -> CacheLayout:
    """The layout of a model whose `layers` are all alike.

    In each, `heads` share `kv_heads` keys and values of length `head_dim`, kept for the last
    `window` tokens or, with None, for all.
    """
    if whole_number("The number of layers", layers) > MAX_LAYERS:
        raise InputError(f"The number of layers must be at most {MAX_LAYERS:,}.")
    whole_number("The number of heads", heads)
    whole_number("The number of key/value heads", kv_heads)
    whole_number("The head size", head_dim)
    group = replace(head_group(heads, kv_heads, head_dim, head_dim), layers=layers)
    if window is not None:
        whole_number("The window", window)
        group = replace(group, name="sliding-window attention", window=window)
    return CacheLayout(None, layers, (group,), State())


def _dtype_bytes(dtype: object) -> int:
    if not isinstance(dtype, str) or dtype not in DTYPE_BYTES:
        choices = ", ".join(DTYPE_BYTES)
        raise InputError(f"The dtype must be one of {choices}, not {reprlib.repr(dtype)}.")
    return DTYPE_BYTES[dtype]
