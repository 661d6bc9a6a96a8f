"""Find a config's family, and have transformers fill in the fields that it leaves out."""

import json
import re
import reprlib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from huggingface_hub.errors import StrictDataclassError
from transformers import CONFIG_MAPPING, PreTrainedConfig
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES,
)

from core.errors import InputError
from core.kv.config import check_limits, whole_number
from core.kv.fields import UnknownFamilyError, check_followed, check_outer, declares, plain_sizes

KV_DATA: dict[str, Any] = json.loads(files("core.kv").joinpath("presets.json").read_bytes())
FAMILIES: dict[str, list[str]] = KV_DATA["families"]

_TEXT_KEYS = ("thinker_config", "text_config", "llm_config")
# `backbone` names a repository that transformers would fetch. The rest have no effect on the cache.
_IGNORED = re.compile(
    r"_.*|.*backbone.*|attribute_map|(torch_)?dtype|num_labels|id2label|label2id|problem_type"
)
_REQUIRED = ("num_hidden_layers", "num_attention_heads", "hidden_size")
_OPTIONAL = ("num_key_value_heads", "head_dim")


@dataclass(frozen=True)
class Decoder:
    """The part of a model that writes text. A family that wraps one also reads images or sound."""

    family: str  # of the whole model, as transformers names it
    config: PreTrainedConfig  # of this part, with the family's defaults filled in
    given: set[str]  # the names of the fields that the file gave for it


def find_decoder(config: dict[str, Any]) -> Decoder:
    """The decoder that `config`, the fields of a config.json, describes.

    It raises an InputError if the family cannot be sized, or would override a given size.
    """
    check_limits(config)
    levels = _levels(config)
    text = levels[-1]
    family = _family(config, text)
    _check_family(family, config)
    for level in levels[1:]:
        if str(level.get("model_type")) in CONFIG_MAPPING:
            _check_family(level["model_type"], level)
    if text is not config and family not in FAMILIES["wrappers"]:
        raise InputError(f"The {family} family has no text_config. Correct the model_type.")
    spellings = CONFIG_MAPPING[family].attribute_map
    for name in (*_REQUIRED, *_OPTIONAL):
        for key in {name, spellings.get(name, name)}:
            if text.get(key) is not None:
                whole_number(key, text[key])

    fields = config | {"model_type": family}
    if text is config and family in FAMILIES["wrappers"]:
        fields = _with_text_config(family, fields)
    decoder = _build(family, fields)
    _check_family(decoder.model_type, vars(decoder))
    given = _given(decoder, text)
    missing = [
        decoder.attribute_map.get(name, name)
        for name in _REQUIRED
        if name not in given and declares(decoder, name)
    ]
    # A nested config is often saved as only its differences from the family's defaults.
    if missing and (text is config or not given.intersection(_REQUIRED + _OPTIONAL)):
        place = " under text_config" if family in FAMILIES["wrappers"] else ""
        raise InputError(f"The config does not give {', '.join(missing)}{place}.")
    check_followed(text, decoder)
    for level in levels[:-1]:
        check_outer(level, CONFIG_MAPPING[family], decoder)
    return Decoder(family, decoder, given)


def _levels(config: dict[str, Any]) -> list[dict[str, Any]]:
    """The config, then each config nested in it on the way down to the text model's."""
    levels = [config]
    while nested := [key for key in _TEXT_KEYS if isinstance(levels[-1].get(key), dict)]:
        if len(nested) > 1:
            raise InputError(f"The config has two text models: {' and '.join(nested)}.")
        levels.append(levels[-1][nested[0]])
    return levels


def _family(config: dict[str, Any], text: dict[str, Any]) -> str:
    """The model_type if transformers knows it, or else the family of a class in architectures."""
    family, classes = config.get("model_type"), config.get("architectures")
    if not (isinstance(family, str) and family in CONFIG_MAPPING):
        known = MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES, MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        found = [
            candidate
            for class_names in known
            for candidate, class_name in class_names.items()
            if isinstance(classes, list) and class_name in classes
        ]
        if not found:
            message = 'The config needs a model_type, such as "llama", to name its family.'
            if isinstance(family, str):
                message = (
                    f"The model_type {reprlib.repr(family)} is unknown to transformers, so the "
                    "shape of its cache is unknown too."
                )
            raise UnknownFamilyError(message, plain_sizes(config | text))
        family = found[0]
    if family == "mistral" and "layer_types" in config:
        return "ministral"  # as AutoConfig reads it
    return family


def _with_text_config(family: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Copy top-level fields to the text model. Most wrappers would use their defaults instead."""
    parts = CONFIG_MAPPING[family].sub_configs_defaults
    text = {key: value for key, value in fields.items() if key not in (*parts, "model_type")}
    if "thinker_config" in parts:
        return fields | {"thinker_config": {"text_config": text}}
    usual = {key: parts[key].model_type for key in _TEXT_KEYS if key in parts}
    return fields | {key: text | {"model_type": usual[key]} for key in usual}


def _given(decoder: PreTrainedConfig, text: dict[str, Any]) -> set[str]:
    """The names of the fields that `text` gives, in each spelling that the family has."""
    given = {name for name, value in text.items() if value is not None}
    aliases = decoder.attribute_map | KV_DATA["aliases"].get(decoder.model_type, {})
    return given.union(*(pair for pair in aliases.items() if given.intersection(pair)))


def _check_family(family: str, fields: dict[str, Any]) -> None:
    config_class = CONFIG_MAPPING[family] if family in CONFIG_MAPPING else None  # noqa: SIM401
    flagged = fields.get("is_encoder_decoder") or fields.get("add_cross_attention")
    if flagged or getattr(config_class, "is_encoder_decoder", False):
        raise InputError(
            f"This {family} model is an encoder-decoder. Its cache also depends on the length of "
            "the encoder's input, so one count of tokens cannot size it."
        )
    for cause, refused in KV_DATA["refused"].items():
        if family in refused:
            raise InputError(f"The {family} family cannot be sized: {cause}.")
    checked = family in FAMILIES["decoders"] or family in FAMILIES["wrappers"]
    encoder = family in FAMILIES["encoders_by_default"] or (
        family in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not checked
    )
    if encoder and not fields.get("is_decoder"):
        raise InputError(f"{family} is an encoder: it reads a text at once and keeps no KV cache.")
    if not checked:
        raise InputError(
            f"{family} is not among the text decoders whose cache has been checked. Encoders and "
            "vision models keep no KV cache at all."
        )


def _trimmed(value: Any, is_text: bool = True) -> Any:
    """A copy in which only the text model names a class: some others go to the network."""
    if isinstance(value, list):
        return [_trimmed(item, is_text=False) for item in value]
    if not isinstance(value, dict):
        return value
    if value == {"__float__": "Infinity"}:  # how transformers saves infinity
        return float("inf")
    return {
        key: _trimmed(item, is_text and key in _TEXT_KEYS)
        for key, item in value.items()
        if not _IGNORED.fullmatch(str(key)) and (is_text or key != "model_type")
    }


def _build(family: str, config: dict[str, Any]) -> PreTrainedConfig:
    config_class, fields = CONFIG_MAPPING[family], _trimmed(config)
    for key, usual in config_class.sub_configs_defaults.items():
        # A tower of the usual type stays, because a wrapper may compare its width with the text's.
        swappable = key not in _TEXT_KEYS and not issubclass(usual.config_class, PreTrainedConfig)
        tower = config.get(key)
        if swappable and isinstance(tower, dict) and tower.get("model_type") != usual.model_type:
            fields.pop(key, None)
    try:
        built: PreTrainedConfig = config_class(**fields)
        return built.get_text_config(decoder=True) if family in FAMILIES["wrappers"] else built
    except Exception as error:  # each family checks its fields in its own way
        cause = error.__cause__ if isinstance(error, StrictDataclassError) else error
        text = " ".join(str(cause).split())[:200]
        if not isinstance(cause, ValueError | TypeError) or re.search(r"[/\\]\w+[/\\]", text):
            text = "a field is missing, zero or of the wrong type"
        raise InputError(f"This is not a valid {family} config: {text.rstrip('.')}.") from None
