"""Read a config.json, and refuse one that is too large to be a real model's."""

import json
import re
import reprlib
from collections import Counter
from typing import Any

from core.errors import InputError

MAX_CONFIG_BYTES = 2_000_000  # most configs take 1 to 50 kB
MAX_CONFIG_VALUES = 100_000
MAX_CONFIG_DEPTH = 16  # a model with several towers nests about 6 deep
MAX_LAYERS = 1024  # Llama-3.1-405B has 126
MAX_NUMBER = 200_000_000  # the longest contexts and largest vocabularies are tens of millions

_CODE_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # comes along with a paste from a web page
# Config classes build lists as long as these fields say, so they are bounded beforehand.
_COUNTS_LAYERS = re.compile("layer|blocks|depth|cycles|loops|pattern|attention_types|first_k")
_COUNTS_OTHER = re.compile("size|dim|width|theta|ignore|exclude|skip|quant")
_UNBOUNDED = re.compile("theta|base|seed|param|total|limit")


def read_config(data: bytes | str) -> dict[str, Any]:
    """The fields of a config.json, from its pasted text or uploaded bytes."""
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
    """Return `value` if it is an int of at least `least`, or raise an InputError about `name`.

    True and 12.0 do not count as ints.
    """
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(
            f"{name} must be a whole number of at least {least}, not {reprlib.repr(value)}."
        )
    return value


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
