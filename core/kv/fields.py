"""The fields that shape a cache: their spellings, and checks that none is silently overridden."""

import reprlib
from typing import Any

from transformers import PreTrainedConfig

from core.errors import InputError
from core.kv.config import MAX_LAYERS

# What configs call each size. The first spelling is the one that transformers prefers.
SPELLINGS = {
    "layers": ("num_hidden_layers", "n_layer", "n_layers", "num_layers"),
    "heads": ("num_attention_heads", "n_head", "n_heads", "num_heads"),
    "kv_heads": (
        *("num_key_value_heads", "num_kv_heads", "n_kv_heads", "n_head_kv"),
        *("multi_query_group_num", "num_attention_groups", "num_query_groups"),
    ),
    "head_size": ("head_dim", "head_size", "kv_channels"),
    "width": ("hidden_size", "n_embd", "n_embed", "d_model"),
    "window": ("sliding_window", "sliding_window_size", "window_size"),
}
_SIZES = [spellings[0] for spellings in SPELLINGS.values()]
_SIZES += ["kv_lora_rank", "qk_rope_head_dim", "attention_chunk_size", "layer_types"]


class UnknownFamilyError(InputError):
    """transformers does not know the config's family, so its cache cannot be sized for certain.

    `sizes` holds whichever of layers, heads, kv_heads, head_size and window the config gives.
    """

    def __init__(self, message: str, sizes: dict[str, int]) -> None:
        super().__init__(message)
        self.sizes = sizes


def declares(config: PreTrainedConfig, name: str) -> bool:
    """Whether the family of `config` has the field `name`, and does not merely carry it."""
    return hasattr(type(config), config.attribute_map.get(name, name))


def plain_sizes(fields: dict[str, Any]) -> dict[str, int]:
    """The layers, heads, kv_heads, head_size and window in `fields`, under any usual spelling.

    A head size that is left out is the width shared among the heads.
    """
    sizes: dict[str, int] = {}
    for size, spellings in SPELLINGS.items():
        for value in map(fields.get, spellings):
            if type(value) is int and value > 0 and (size != "layers" or value <= MAX_LAYERS):
                sizes.setdefault(size, value)
    width = sizes.pop("width", None)
    if width and "heads" in sizes and width % sizes["heads"] == 0:
        sizes.setdefault("head_size", width // sizes["heads"])
    if fields.get("multi_query") is True:
        sizes.setdefault("kv_heads", 1)
    if fields.get("use_sliding_window") is False:
        sizes.pop("window", None)
    return sizes


def check_followed(fields: dict[str, Any], decoder: PreTrainedConfig) -> None:
    """Refuse `fields` if `decoder`, which transformers built from them, changed a size."""
    for name, given, used in _changes(fields, decoder):
        family = decoder.model_type
        if name == "sliding_window" and not getattr(decoder, "use_sliding_window", True):
            raise InputError(
                f"The config sets sliding_window, which the {family} family follows only with "
                "use_sliding_window. Set that to true or false."
            )
        if name == "layer_types":
            raise InputError(
                f"The {family} family does not allow these layer_types, and would change them."
            )
        raise InputError(
            f"The config sets {name} to {reprlib.repr(given)}, but its other fields make it "
            f"{reprlib.repr(used)} in the {family} family. Remove it, or correct them."
        )


def check_outer(fields: dict[str, Any], wrapper: type, decoder: PreTrainedConfig) -> None:
    """Refuse sizes in the `fields` of a `wrapper` class that differ from those of its `decoder`."""
    for name, _, _ in _changes(fields, decoder):
        if not (name == "hidden_size" and hasattr(wrapper, name)):  # PaliGemma has its own width
            raise InputError(
                f"The config sets {name} outside text_config, where it has no effect, and the text "
                "model's differs. Move it into text_config, or remove it."
            )


def _changes(fields: dict[str, Any], decoder: PreTrainedConfig) -> list[tuple[str, Any, Any]]:
    """The name, given value and used value of each size on which the two differ."""
    names = {*_SIZES, *(decoder.attribute_map.get(name, name) for name in _SIZES)}
    if declares(decoder, "kv_lora_rank"):  # a latent cache does not depend on these
        names -= {"head_dim", "num_key_value_heads"}
    if decoder.model_type == "hrm_text":  # it multiplies the given layers by its count of loops
        names.remove("num_hidden_layers")
    if fields.get("use_sliding_window") is False:
        names.remove("sliding_window")
    changes = []
    for name in sorted(names):
        given = fields.get(name)
        stored = decoder.attribute_map.get(name, name)
        used = vars(decoder)[stored] if stored in vars(decoder) else getattr(decoder, name, None)
        if given is not None and _meaning(given) != _meaning(used):
            changes.append((name, given, used))
    return changes


def _meaning(value: object) -> object:
    """Families rename types of layer, so a list of types counts by which layers have a window."""
    return ["sliding" in str(item) for item in value] if isinstance(value, list | tuple) else value
