"""Reading a config.json as people save it, and refusing what no model could be."""

import json
import socket
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import CONFIG_MAPPING, backbone_utils

from core.errors import InputError
from core.kv.config import MAX_LAYERS, read_config
from core.kv_memory import PRESETS, kv_cache_bytes

LLAMA = PRESETS["Llama-3.1-8B"].config
TEXT = json.dumps(LLAMA | {"_name_or_path": "café"}, indent=2, ensure_ascii=False)
BILLION = 10**9
quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_saved_in_any_encoding(encoding, newline):
    name = "caf\ufffd" if encoding == "cp1252" else "café"
    data = TEXT.replace("\n", newline).encode(encoding)
    assert read_config(data) == LLAMA | {"_name_or_path": name}


@pytest.mark.parametrize("paste", ["\ufeff{}", "```json\n{}\n```\n"])
def test_pasted_with_its_wrapping(paste):
    assert read_config(paste.format(TEXT)) == json.loads(TEXT)


@quick
@given(st.integers(0x80, 0xFF), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_a_stray_byte_in_a_name_changes_no_size(byte, encoding):
    data = TEXT.encode(encoding).replace(b"caf", b"caf" + bytes([byte]))
    assert kv_cache_bytes(read_config(data)) == 2**30


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3, column 1: Expecting ',' delimiter"),
        ('{\r\n"a": True}', "line 2, column 6: Expecting value .found 'True}'"),
        ('{"a": 1', "line 1.*the text ends there"),
        ('{"a": 1,\n}', "comma"),
        ("// mine\n{}", "line 1.*no comments"),
        (b"", "empty"),
        ("[1]", "JSON object"),
        ('{"n_layer": 2, "n_layer": 3}', "'n_layer' twice"),
        ('{"a": ' + "9" * 5000 + "}", "thousands of digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_json_is_explained(data, cause):
    with pytest.raises(InputError, match=cause):
        read_config(data)


@quick
@given(st.binary(max_size=60) | st.text(max_size=60))
def test_any_input_is_read_or_refused(data):
    try:
        assert isinstance(read_config(data), dict)
    except InputError as error:
        assert len(str(error)) < 250


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"note": "x" * 5_000_000}, "2 MB"),
        ({"note": [0] * 500_000}, "100,000 values"),
        (nested(200), "nested"),
        ({"num_hidden_layers": BILLION}, "layers"),
        ({"num_hidden_layers": 1e9}, "layers"),
        ({"num_hidden_layers": MAX_LAYERS + 1}, "layers"),
        ({"n_layer": BILLION}, "layers"),
        ({"text_config": {"num_hidden_layers": BILLION}}, "layers"),
        ({"vision_config": {"depths": [2, BILLION]}}, "layers"),
        ({"model_type": "gpt_neo", "attention_types": [[["global"], BILLION]]}, "layers"),
        ({"model_type": "nemotron_h", "hybrid_override_pattern": "M" * 10**6}, "layers"),
        ({"num_labels": BILLION}, "beyond the limit"),
    ],
)
def test_oversized_configs_are_refused_within_a_second(fields, cause):
    config = LLAMA | fields
    for read, data in [(read_config, json.dumps(config)), (kv_cache_bytes, config)]:
        start = time.process_time()
        with pytest.raises(InputError, match=cause):
            read(data)
        assert time.process_time() - start < 1


def test_nesting_beyond_the_parser_is_refused():
    with pytest.raises(InputError, match="nested"):
        read_config("[" * 500_000)


def test_large_numbers_that_real_configs_hold_are_accepted():
    fields = {"rope_theta": 8 * BILLION, "vocab_size_per_layer_input": 262_144, "seed": 2**32}
    assert kv_cache_bytes(read_config(json.dumps(LLAMA | fields))) == 2**30


@pytest.mark.parametrize("family", ["gemma3", "gemma4", "llava_onevision1_5", "mamba2", "mpt"])
def test_a_config_saved_by_transformers_is_read(family):
    saved = CONFIG_MAPPING[family]().to_json_string(use_diff=False)
    assert kv_cache_bytes(read_config(saved)) == kv_cache_bytes(CONFIG_MAPPING[family]().to_dict())


def test_nothing_that_a_config_names_is_fetched(monkeypatch):
    calls = []
    monkeypatch.setattr(backbone_utils, "hf_api", lambda: calls.append("hub"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: calls.append("name"))
    monkeypatch.setattr(socket.socket, "connect", lambda *args: calls.append("connect"))
    tower = {"model_type": "detr", "backbone": "someone/backbone"}
    code = {"auto_map": {"AutoConfig": "someone/model--code.Config"}}
    config = {"model_type": "llava", "text_config": LLAMA | code, "vision_config": tower} | code
    assert kv_cache_bytes(config) == 2**30
    with pytest.raises(InputError):
        kv_cache_bytes({"model_type": "llava", "text_config": tower})
    assert calls == []
