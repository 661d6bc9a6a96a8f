"""Cache sizes against known values, and what is refused."""

import copy
import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.kv_memory import (
    DTYPE_BYTES,
    PRESETS,
    UnknownFamilyError,
    cache_layout,
    custom_layout,
    kv_cache_bytes,
)
from tests.shared import MULTIMODAL

CASES = json.loads(Path(__file__).with_name("kv_cases.json").read_text(encoding="utf-8"))
LLAMA = PRESETS["Llama-3.1-8B"].config
GPT2 = PRESETS["GPT-2 small"].config
MAMBA = {"model_type": "mamba", "num_hidden_layers": 24, "hidden_size": 768}
FULL, SLIDING = ["full_attention"], ["sliding_attention"]
GIB = 2**30
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def preset(name):
    return cache_layout(PRESETS[name].config)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_sizes(case):
    untouched = copy.deepcopy(case["config"])
    for tokens, size in case["bytes_by_tokens"].items():
        assert kv_cache_bytes(case["config"], int(tokens)) == size
    assert case["config"] == untouched == PRESETS[case["name"]].config
    layout = preset(case["name"])
    assert layout.context == case["max_context"]
    assert layout.state_bytes() == case.get("fixed_state_bytes", 0)


@pytest.mark.parametrize(
    ("name", "dtype", "size"),
    [
        ("OPT-13B", "float16", 800 * 1024),
        ("DeepSeek-V3", "bfloat16", 70_272),
        ("Llama-3.1-405B", "bfloat16", 516_096),
        ("GPT-2 small", "float32", 73_728),
        ("SmolLM2-135M", "float32", 46_080),
    ],
)
def test_bytes_a_token(name, dtype, size):
    assert preset(name).bytes_per_token(dtype) == size


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("GPT-2 small", "multi-head attention"),
        ("Falcon-7B", "multi-query attention"),
        ("Qwen2.5-7B-Instruct", "grouped-query attention"),
        ("Mistral-7B-v0.1", "grouped-query attention, windowed in every layer"),
        ("Gemma-3-27B", "grouped-query attention, windowed in some layers"),
        ("DeepSeek-V3", "latent attention"),
        ("Qwen3-Next-80B-A3B", "hybrid of recurrent state and grouped-query attention"),
    ],
)
def test_kinds(name, kind):
    assert preset(name).kind == kind


def test_terms_spell_out_the_formula():
    layout = preset("Gemma-3-27B")
    assert [(group.layers, group.window) for group in layout.groups] == [(52, 1024), (10, None)]
    assert layout.terms(8192, 3, "int8")[0] == (
        (52, "layers"),
        (2, "keys and values"),
        (16, "key/value heads"),
        (128, "head size"),
        (1024, "tokens in the window"),
        (3, "batch"),
        (1, "bytes a number"),
    )
    assert preset("DeepSeek-V3").terms(1)[0][1] == (576, "numbers (512 latent + 64 position)")


def test_conversations_count_weights_and_state():
    llama = preset("Llama-3.1-8B")
    assert llama.conversations(80 * GIB, 8192, "float16", weight_bytes=16 * GIB) == 64
    assert llama.conversations(GIB - 1, 8192) == 0
    assert llama.conversations(GIB, 8192, weight_bytes=2 * GIB) == 0
    assert preset("Qwen3-Next-80B-A3B").conversations(GIB, 64) == 13


def test_a_recurrent_model_has_only_a_fixed_state():
    layout = cache_layout(MAMBA)
    assert (layout.layers, layout.groups, layout.bytes(10**6)) == (24, (), 0)
    assert layout.state_bytes() == 24 * 1536 * (4 * 2 + 16 * 4)
    assert layout.conversations(GIB, 10**6) == 404


def test_an_unsized_state_gives_no_count_of_conversations():
    layout = cache_layout(MAMBA | {"model_type": "rwkv"})
    assert (layout.bytes(100), layout.state_bytes()) == (0, None)
    with pytest.raises(InputError, match="not sized"):
        layout.conversations(GIB, 100)


def test_gpt_neo_is_capped_at_its_window_although_transformers_keeps_more():
    config = {"model_type": "gpt_neo", "num_layers": 24, "num_heads": 16, "hidden_size": 2048}
    assert kv_cache_bytes(config, 2048) == 12 * 2 * 2048 * (2048 + 256) * 2


def test_falcon_40b_counts_its_eight_heads():
    sizes = {"num_hidden_layers": 60, "hidden_size": 8192, "num_attention_heads": 128}
    config = {"model_type": "falcon", "new_decoder_architecture": True, "num_kv_heads": 8}
    assert kv_cache_bytes(config | sizes, 1) == 60 * 2 * 8 * 64 * 2


def test_a_multimodal_family_s_top_level_sizes_are_followed():
    assert kv_cache_bytes(MULTIMODAL, 32768) == 1_679_818_752


def test_an_unknown_model_type_is_sized_by_its_architecture():
    names = {"model_type": "kimi_k2", "architectures": ["DeepseekV3ForCausalLM"]}
    heads = {"num_attention_heads": 64, "num_key_value_heads": 64}
    layout = cache_layout(PRESETS["DeepSeek-V3"].config | names | heads)
    assert (layout.bytes(32768), layout.read_as) == (2_302_672_896, "deepseek_v3")
    assert preset("DeepSeek-V3").read_as is None


@pytest.mark.parametrize(
    ("fields", "sizes"),
    [
        (LLAMA, {"layers": 32, "heads": 32, "kv_heads": 8, "head_size": 128}),
        ({"text_config": GPT2}, {"layers": 12, "heads": 12, "head_size": 64}),
        ({"sliding_window": 512, "n_layer": "12", "n_head": 0, "head_dim": True}, {"window": 512}),
        ({"sliding_window": 512, "use_sliding_window": False}, {}),
    ],
)
def test_an_unknown_family_gives_the_sizes_that_its_file_has(fields, sizes):
    with pytest.raises(UnknownFamilyError) as raised:
        cache_layout(fields | {"model_type": "novel", "architectures": ["NovelForCausalLM"]})
    assert raised.value.sizes == sizes


def test_defaults_that_fill_a_gap_are_reported():
    text = {"hidden_size": 2560, "num_hidden_layers": 34, "sliding_window": 1024}
    layout = cache_layout({"model_type": "gemma3", "text_config": text})
    assert layout.bytes_per_token() == 34 * 2 * 4 * 256 * 2
    assert {("num_key_value_heads", 4), ("head_dim", 256)} <= set(layout.assumed)
    assert preset("Llama-3.1-8B").assumed == ()


@pytest.mark.parametrize(
    ("config", "size"),
    [
        (
            {"model_type": "bloom", "n_embed": 1024, "n_layer": 24, "num_attention_heads": 16},
            98_304,
        ),
        (PRESETS["Qwen2.5-7B-Instruct"].config | {"model_type": "qwen2_vl"}, 57_344),
        ({"model_type": "llava", "text_config": LLAMA}, 131_072),
        (LLAMA | {"model_type": "llava"}, 131_072),
        (LLAMA | {"model_type": "llava", "text_config": LLAMA}, 131_072),
        (LLAMA | {"sliding_window": 1, "use_sliding_window": False}, 131_072),
        (LLAMA | {"layer_types": ["full_attention"] * 32, "head_dim": None}, 131_072),
    ],
)
def test_other_spellings(config, size):
    assert kv_cache_bytes(config, 2) == 2 * size


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ([], "JSON object"),
        ({"n_layer": 12}, "needs a model_type"),
        (LLAMA | {"model_type": "llama99"}, "unknown to transformers"),
        (LLAMA | {"model_type": "bert"}, "is an encoder"),
        (LLAMA | {"model_type": "modernbert"}, "is an encoder"),
        (LLAMA | {"model_type": "vit"}, "not among the text decoders"),
        (LLAMA | {"model_type": "t5"}, "encoder-decoder"),
        (GPT2 | {"add_cross_attention": True}, "encoder-decoder"),
        (LLAMA | {"model_type": "gemma3_text", "use_bidirectional_attention": True}, "both ways"),
        (LLAMA | {"model_type": "deepseek_v4"}, "compresses several tokens"),
        ({"model_type": "llama"}, "num_hidden_layers, num_attention_heads, hidden_size"),
        ({"model_type": "gpt2", "n_layer": 2, "n_head": 2}, "does not give n_embd"),
        ({"model_type": "gemma3", "text_config": {}}, "under text_config"),
        (GPT2 | {"num_hidden_layers": 24}, "sets n_layer to 12, but its other fields make it 24"),
        (LLAMA | {"model_type": "qwen2", "sliding_window": 512}, "only with use_sliding_window"),
        (LLAMA | {"model_type": "gemma4_text", "layer_types": SLIDING * 32}, "would change them"),
        ({"model_type": "llava", "text_config": LLAMA, "head_dim": 64}, "head_dim outside"),
        (LLAMA | {"num_kv_heads": 2}, "num_kv_heads, which the llama family does not follow"),
        (LLAMA | {"n_layer": 2}, "n_layer, which the llama family does not follow"),
        (LLAMA | {"model_type": "nemotron_h"}, "sets num_hidden_layers to 32, but"),
        (GPT2 | {"multi_query": True}, "does not follow"),
        ({"model_type": "llava", "text_config": {"model_type": "t5"}}, "encoder-decoder"),
        (LLAMA | {"num_key_value_heads": 5}, "shared evenly"),
        (GPT2 | {"n_head": 7}, "does not split into 7 heads"),
        (GPT2 | {"num_key_value_heads": 4}, "does not follow"),
        (GPT2 | {"head_dim": 32}, "does not follow"),
        (LLAMA | {"sliding_window": 4096}, "does not follow"),
        (LLAMA | {"kv_lora_rank": 512}, "does not follow"),
        (LLAMA | {"per_layer_config": {"0": {"num_key_value_heads": 4}}}, "does not follow"),
        (LLAMA | {"model_type": "qwen3", "layer_types": ["conv"] * 32}, "no conv layers"),
        (LLAMA | {"model_type": "mistral", "sliding_window": 0}, "sliding_window must be"),
    ],
)
def test_refusals_name_the_cause(config, cause):
    with pytest.raises(InputError, match=cause):
        kv_cache_bytes(config)


@pytest.mark.parametrize("value", [0, -8, "8", 8.0, True, [8], math.nan])
def test_nonsense_dimensions_are_named(value):
    latent = PRESETS["DeepSeek-V3"].config
    for config, field in [(GPT2, "n_layer"), (LLAMA, "head_dim"), (latent, "kv_lora_rank")]:
        with pytest.raises(InputError, match=field):
            kv_cache_bytes(config | {field: value})
    with pytest.raises(InputError, match="key/value heads"):
        custom_layout(2, 8, value, 64)


@pytest.mark.parametrize(
    "bad", [{"tokens": -1}, {"tokens": 0}, {"tokens": 1.5}, {"batch": 0}, {"dtype": "int4"}]
)
def test_bad_arguments(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        kv_cache_bytes(MAMBA, **bad)


counts = st.integers(1, 200)


@quick
@given(counts, counts, counts, counts, st.none() | counts, counts, st.sampled_from([*DTYPE_BYTES]))
def test_custom_layout_is_the_formula(layers, kv_heads, sharing, size, window, tokens, dtype):
    layout = custom_layout(layers, kv_heads * sharing, kv_heads, size, window)
    held = min(tokens, window or tokens)
    expected = 2 * layers * kv_heads * size * held * DTYPE_BYTES[dtype]
    assert layout.bytes(tokens, 3, dtype) == 3 * expected
    assert layout.conversations(5 * expected - 1, tokens, dtype) == 4


junk = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 70) | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(quick, max_examples=300)
@given(st.sampled_from(CASES), st.data())
def test_a_damaged_config_is_sized_or_refused(case, data):
    extra = ["layer_types", "per_layer_config", "text_config", "sliding_window", "rope_scaling"]
    field = data.draw(st.sampled_from([*case["config"], *extra]))
    try:
        assert kv_cache_bytes(case["config"] | {field: data.draw(junk)}) > 0
    except InputError as error:
        assert "site-packages" not in str(error)
