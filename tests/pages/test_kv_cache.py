import json
import math
import random

import pytest

import core
from core.kv_memory import DTYPE_BYTES, PRESETS
from explorer.ui.words import memory
from explorer.views.kv_cache import growth, picture
from explorer.views.kv_cache import settings as s
from explorer.views.kv_cache.subjects import GIB, Load, preset
from tests.pages.visiting import (
    assert_frames_equal_answers,
    assert_sample_prints_the_result,
    parse,
    visit,
)
from tests.shared import AWKWARD, GPT2, MULTIMODAL, PYTHIA, SMOL, cases

# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [{"preset": "Gemma-3-27B", "tokens": 200_000, "batch": 3}, {"source": "custom"}]
RENAMED = {
    "architectures": ["DeepseekV3ForCausalLM"],
    "model_type": "kimi_k2",
    "num_hidden_layers": 61,
    "hidden_size": 7168,
    "num_attention_heads": 64,
    "num_key_value_heads": 64,
    "kv_lora_rank": 512,
    "q_lora_rank": 1536,
    "qk_nope_head_dim": 128,
    "qk_rope_head_dim": 64,
    "v_head_dim": 128,
    "max_position_embeddings": 131072,
}


def pasted(config, **settings):
    return visit("kv-cache", source="config", config=json.dumps(config), **settings)


def test_it_opens_on_one_model_and_compares_on_request():
    student = visit("kv-cache")
    assert "needs 1 GiB of cache" in student.verdict and "65 such" in student.verdict
    assert "DeepSeek" not in json.dumps(student.figures)
    assert "needs 16 GiB" in student.act(s.TOKENS.to(131_072)).verdict
    assert len(student.click("Compare").texts(".rival")) == 4
    assert len(visit("kv-cache", versus_a="none").texts(".rival")) == 3


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_s_sum_and_verdict_agree_with_core(name):
    rng, own = random.Random(name), preset(name)
    for tokens in 1, 1_000, 40_000:
        load = Load(tokens, rng.choice([1, 3]), rng.choice(list(DTYPE_BYTES)), rng.choice([8, 80]))
        total = core.kv_cache_bytes(PRESETS[name].config, tokens, load.batch, load.dtype)
        drawn = parse(picture.answer(own, load))
        products = (
            [int(b.text.replace(",", "")) for b in p.all("b")] for p in drawn.all(".product")
        )
        assert sum(map(math.prod, products)) == total and f"{total:,} bytes" in drawn.text

        free = load.gpu * GIB - own.parameters * DTYPE_BYTES[load.dtype]
        fit = free // (total // load.batch + own.layout.state_bytes(load.dtype))
        expected = "overflow" if free < 0 else f"holds {fit:,} such" if fit else "holds no such"
        assert expected in drawn.all(".verdict")[0].text.replace("only ", "")

        other = preset(rng.choice([x for x in PRESETS if x != name]))
        size = other.layout.bytes(tokens, load.batch, load.dtype)
        said = parse(growth.comparison((own, other), load)).all(".verdict")[0].text
        assert (f"more: {memory(size)}" in said) == (size > total)
        assert (f"only {memory(size)}" in said) == (size < total)
    assert ("past this model" in picture.hints(own.layout, load, False)) == any(
        x in name for x in ("GPT-", "OPT", "Falcon", "Smol", "Qwen2", "Mistral")
    )


def test_no_size_of_a_config_is_overridden():
    assert "1,679,818,752 bytes" in pasted(MULTIMODAL, tokens=32_768).text
    student = pasted(RENAMED, tokens=32_768)
    assert "2,302,672,896 bytes" in student.text and "read as the deepseek_v3" in student.text


def test_an_unknown_family_fills_custom_sizes_in_one_click():
    config = {"model_type": "new", "n_layer": 3, "n_head": 4, "hidden_size": 64}
    student = pasted(config, window=7).click("Fill in Custom sizes")
    sizes = {"layers": "3", "heads": "4", "kv_heads": "4", "head_size": "16"}
    assert student.address == {"source": "custom", **sizes}
    assert f"{3 * 2 * 4 * 16 * 8192 * 2:,} bytes" in student.text
    assert "fill in the heads and the head size" in pasted({"model_type": "new", "n_layer": 3}).text


def test_it_never_guesses_and_an_error_leaves_every_control():
    student = visit("kv-cache", source="config", tokens=-5)
    assert "“tokens” must be" in student.notes
    too_many = '{"model_type": "llama", "num_hidden_layers": 1000000000}'
    for config in "{", "[" * 10_000, too_many, '{"model_type": "bert"}':
        assert student.act(s.CONFIG.to(config)).problems and not student.verdict
        assert student.root.all("textarea") and len(student.root.all("input")) == 3
    student.act(s.CONFIG.to('{"model_type": "mamba", "num_hidden_layers": 24, "hidden_size": 768}'))
    assert "needs 0 bytes" in student.verdict
    assert student.act(s.SOURCE.to("custom") | s.HEADS.to(10)).problems
    assert len(student.root.all("input")) == 8


def test_an_unused_config_is_not_in_the_link():
    student = visit("kv-cache", source="config").act(s.CONFIG.to(json.dumps(RENAMED) + " " * 8_000))
    assert student.address == {"too_long": "1"}
    assert student.click("A known model").address == {}
    assert "latent" in student.click("A config.json").text


@pytest.mark.parametrize("name", cases(GPT2.name, SMOL, PYTHIA))
def test_the_formula_matches_a_real_cache(name):
    student = visit("kv-cache", panel="fill", model=name)
    for tokens in 5, 6:
        measured, calculated = student.texts("#cache-bytes b")
        assert measured == calculated and "right to the byte" in student.verdict
        assert f"keys and values of {tokens} tokens" in student.verdict
        student.click("Next token")


@pytest.mark.slow
def test_the_frames_of_the_filling_cache():
    assert_frames_equal_answers("kv-cache", panel="fill")


@pytest.mark.slow
def test_the_race_ends_with_the_same_tokens():
    assert "the same token at 48 of 48 steps" in visit("kv-cache", panel="race").verdict


@pytest.mark.parametrize("name", cases(GPT2.name, SMOL))
def test_the_code_sample_measures_and_calculates_one_model(name):
    settings = {"text": AWKWARD["quotes in code"], "model": name}
    assert_sample_prints_the_result("kv-cache", **settings)
    words = visit("kv-cache", panel="code", **settings).texts("samp")[0].split()
    assert words[1] == words[4]
