"""Read a config.json, and have transformers fill in what it leaves out."""

import json
import re
import reprlib
from collections import Counter
from importlib.resources import files
from typing import Any

from huggingface_hub.errors import StrictDataclassError
from transformers import CONFIG_MAPPING, PreTrainedConfig
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from core.errors import InputError

MAX_CONFIG_BYTES = 2_000_000  # most configs take 1 to 50 kB
MAX_CONFIG_VALUES = 100_000
MAX_CONFIG_DEPTH = 16  # a model with several towers nests about 6 deep
MAX_LAYERS = 1024  # Llama-3.1-405B has 126
MAX_NUMBER = 200_000_000  # the longest contexts and largest vocabularies are tens of millions

KV_DATA: dict[str, Any] = json.loads(files("core.kv").joinpath("presets.json").read_bytes())
FAMILIES: dict[str, list[str]] = KV_DATA["families"]

_CODE_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # comes along with a paste from a web page
# Config classes build lists as long as these fields say, so they are bounded beforehand.
_COUNTS_LAYERS = re.compile("layer|blocks|depth|cycles|loops|pattern|attention_types|first_k")
_COUNTS_OTHER = re.compile("size|dim|width|theta|ignore|exclude|skip|quant")
_UNBOUNDED = re.compile("theta|base|seed|param|total|limit")
_TEXT_KEYS = ("thinker_config", "text_config", "llm_config")
# `backbone` names a repository that transformers would fetch. The rest have no effect on the cache.
_IGNORED = re.compile(
    r"_.*|.*backbone.*|attribute_map|(torch_)?dtype|num_labels|id2label|label2id|problem_type"
)
_REQUIRED = ("num_hidden_layers", "num_attention_heads", "hidden_size")
_OPTIONAL = ("num_key_value_heads", "head_dim")


class UnknownFamilyError(InputError):
    """transformers does not know the config's family, so its cache cannot be sized for certain.

    `sizes` holds whichever of layers, heads, kv_heads, head_size and window the config gives.
    """

    def __init__(self, message: str, sizes: dict[str, int]) -> None:
        super().__init__(message)
        self.sizes = sizes


def read_config(data: bytes | str) -> dict[str, Any]:
    """The fields of a pasted or uploaded config.json."""
    if len(data) > MAX_CONFIG_BYTES:
        raise _too_large()
    if isinstance(data, bytes):
        # As json.loads decodes, except that a stray byte in a name does not spoil the file.
        data = data.decode(json.detect_encoding(data), errors="replace")
    data = _CODE_FENCE.sub("", data.lstrip("\ufeff"))
    if not data.strip():
        raise InputError("The config is empty. Give the contents of a model's config.json.")
    try:
        config: dict[str, Any] = json.loads(data, object_pairs_hook=_fields)
    except json.JSONDecodeError as error:
        raise _not_json(error) from None
    except RecursionError:
        raise _too_deep() from None
    except InputError:
        raise
    except ValueError:
        raise InputError("The config holds a number with thousands of digits.") from None
    check_limits(config)
    return config


def check_limits(config: object) -> None:
    """Refuse a config that is too large to be a real model's, before any work is done on it."""
    if not isinstance(config, dict):
        raise InputError('A config is a JSON object, such as {"model_type": "gpt2", ...}.')
    pending: list[tuple[str, object, int]] = [("", config, 1)]
    entries: Counter[str] = Counter()
    values = characters = 0
    while pending:
        name, value, depth = pending.pop()
        if isinstance(value, dict | list | tuple):
            values += len(value)
            if depth > MAX_CONFIG_DEPTH:
                raise _too_deep()
            if values > MAX_CONFIG_VALUES:
                raise InputError(f"The config holds more than {MAX_CONFIG_VALUES:,} values.")
        if isinstance(value, dict):
            characters += sum(len(str(key)) for key in value)
            # Real field names are short, and the patterns are matched once for every value.
            pending += [(str(key)[:60], item, depth + 1) for key, item in value.items()]
        elif isinstance(value, list | tuple):
            entries[name] += len(value)
            _check_number(name, entries[name])
            pending += [(name, item, depth + 1) for item in value]
        elif isinstance(value, str):
            characters += len(value)
            if name.endswith("pattern"):  # one letter a layer
                _check_number(name, len(value))
        elif isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
            _check_number(name, value)
        if characters > MAX_CONFIG_BYTES:
            raise _too_large()


def whole_number(name: str, value: object, least: int = 1) -> int:
    """`value`, if it is an int of at least `least`. True and 12.0 are not."""
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(
            f"{name} must be a whole number of at least {least}, not {reprlib.repr(value)}."
        )
    return value


def decoder_config(config: dict[str, Any]) -> tuple[PreTrainedConfig, set[str]]:
    """The config of the model that writes text, and the names of the fields given for it."""
    check_limits(config)
    family = config.get("model_type")
    if not isinstance(family, str):
        raise InputError('The config needs a model_type, such as "llama", to name its family.')
    if family == "mistral" and "layer_types" in config:
        family = "ministral"  # as AutoConfig reads it
    if family not in CONFIG_MAPPING:
        raise InputError(
            f"The model_type {reprlib.repr(family)} is unknown to transformers, so the shape of "
            "its cache is unknown too."
        )
    text = config
    _check_family(family, text)
    while nested := [key for key in _TEXT_KEYS if isinstance(text.get(key), dict)]:
        if len(nested) > 1:
            raise InputError(f"The config has two text models: {' and '.join(nested)}.")
        text = text[nested[0]]
        if str(text.get("model_type")) in CONFIG_MAPPING:
            _check_family(text["model_type"], text)
    if text is not config and family not in FAMILIES["wrappers"]:
        raise InputError(f"The {family} family has no text_config. Correct the model_type.")
    spellings = CONFIG_MAPPING[family].attribute_map
    for name in (*_REQUIRED, *_OPTIONAL):
        for key in {name, spellings.get(name, name)}:
            if text.get(key) is not None:
                whole_number(key, text[key])

    decoder = _build(family, config)
    _check_family(decoder.model_type, vars(decoder))
    aliases = decoder.attribute_map | KV_DATA["aliases"].get(decoder.model_type, {})
    given = {key for key in text if text[key] is not None}
    given |= {b for pair in aliases.items() for a, b in (pair, pair[::-1]) if a in given}
    if family in FAMILIES["wrappers"] and text is config:
        # Only some wrappers pass top-level dimensions on to their text model.
        given -= {key for key in text if vars(decoder).get(key, text[key]) != text[key]}
        if any(key in text and key not in given for key in _OPTIONAL if key in vars(decoder)):
            given = set()
    missing = [
        decoder.attribute_map.get(name, name)
        for name in _REQUIRED
        if name not in given and declares(decoder, name)
    ]
    # A nested config is often saved as only its differences from the family's defaults.
    if missing and (text is config or not given.intersection(_REQUIRED + _OPTIONAL)):
        place = " under text_config" if family in FAMILIES["wrappers"] else ""
        raise InputError(f"The config does not give {', '.join(missing)}{place}.")
    return decoder, given


def declares(config: PreTrainedConfig, name: str) -> bool:
    """Whether the family has this field, as opposed to a config that merely carries it."""
    return hasattr(type(config), config.attribute_map.get(name, name))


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


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for key, value in pairs:
        if value is not fields[key] and value != fields[key]:
            raise InputError(f"The config gives {key[:60]!r} twice, with different values.")
    return fields


def _check_number(name: str, number: float) -> None:
    if abs(number) <= MAX_LAYERS:
        return
    if _COUNTS_LAYERS.search(name) and not _COUNTS_OTHER.search(name):
        raise InputError(f"{name} claims more than {MAX_LAYERS:,} layers, which is the limit.")
    if abs(number) > MAX_NUMBER and isinstance(number, int) and not _UNBOUNDED.search(name):
        raise InputError(f"{name} is beyond the limit of {MAX_NUMBER:,}.")


def _not_json(error: json.JSONDecodeError) -> InputError:
    found = error.doc[error.pos : error.pos + 12]
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    cause += f" (found {found!r})" if found.strip() else " (the text ends there)"
    if found.startswith(("//", "/*", "#")):
        cause = "JSON allows no comments"
    elif found.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        cause = "JSON allows no comma after the last item"
    return InputError(
        f"This is not valid JSON at line {error.lineno}, column {error.colno}: {cause}."
    )


def _too_large() -> InputError:
    return InputError(f"The config is larger than the limit of {MAX_CONFIG_BYTES // 10**6} MB.")


def _too_deep() -> InputError:
    return InputError(f"The config is nested more than {MAX_CONFIG_DEPTH} levels deep.")
