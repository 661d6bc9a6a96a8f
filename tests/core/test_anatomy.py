import numpy as np
import pytest

import core
from core.catalog import GPT2
from core.inside import at_two_positions, cosine, logit_lens, shapes, trace
from tests.shared import CAT, MODERN, PYTHIA, SMOL, cases, load, plain_pass
from tests.tiny_models import save_tiny


def test_bert_beside_gpt(gpt, bert):
    ledger = {entry.part: entry for entry in gpt.anatomy.ledger}
    assert (gpt.anatomy.parameters, bert.anatomy.parameters) == (124_439_808, 109_514_298)
    assert ledger["Token embeddings"].counted == 38_597_376
    assert ledger["LayerNorm"].counted == 38_400
    assert (ledger["Attention"].formula, ledger["Attention"].counted) == (
        "L·(4D² + 4D)",
        12 * 2_362_368,
    )
    assert bert.anatomy.ledger[0].counted == 23_440_896
    for model, sizes, first, segments in (
        (gpt, (50257, 1024), True, 0),
        (bert, (30522, 512), False, 2),
    ):
        anatomy = model.anatomy
        assert list(anatomy.sizes.values()) == [*sizes, 12, 768, 3072, 768]
        assert (anatomy.norm_first, anatomy.segments) == (first, segments)
        assert anatomy.norm_scale and anatomy.norm_shift
        assert not (anatomy.qk_norm or anatomy.gated or anatomy.experts)
        assert anatomy.tied and anatomy.learned_positions and not anatomy.cross_attention


@pytest.mark.slow
def test_other_designs():
    assert not load(PYTHIA).anatomy.tied
    smol = load(SMOL).anatomy
    assert (smol.heads, smol.kv_heads, smol.norm, smol.rotary) == (9, 3, "RMSNorm", True)
    assert load(MODERN).anatomy.norm_first and not smol.biased
    assert smol.gated and smol.norm_scale and not smol.norm_shift
    assert load(MODERN).anatomy.gated and load(MODERN).anatomy.inner_width == 1152


def test_a_context_that_equals_the_width_keeps_its_own_symbol(tmp_path):
    save_tiny(tmp_path, "gpt2", max_position_embeddings=32)
    ledger = core.load_model(str(tmp_path)).anatomy.ledger
    assert {entry.part: entry.formula for entry in ledger}["Positions"] == "C·D"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "part", "formula"),
    [
        (MODERN, "LayerNorm", "L·(2D) + D"),  # its first layer has one norm fewer
        (SMOL, "Attention", "L·(2D² + 2D·K)"),
    ],
)
def test_a_formula_says_why_and_not_only_how_many(name, part, formula):
    assert {entry.part: entry.formula for entry in load(name).anatomy.ledger}[part] == formula


@pytest.mark.parametrize("name", cases(GPT2.name, SMOL, PYTHIA))
def test_a_trace_holds_the_model_s_real_vectors(name):
    model, expected = load(name), plain_pass(name, CAT, output_hidden_states=True)
    traced = trace(model, CAT)
    assert traced.positions == range(11) and traced.side_by_side == (name == PYTHIA)
    for layer in 0, 2:
        np.testing.assert_allclose(
            traced.vector("input", 7, layer), expected.hidden_states[layer][0, 7], atol=1e-3
        )
    heads = traced.heads[1]
    mixed = heads.weights(4)[7] @ traced.values[1, heads.shared_head(4)].numpy()
    np.testing.assert_allclose(traced.vector("mixed", 7, 1)[4], mixed, atol=1e-4)
    assert len(traced.vector("hidden", 7, 1)) == model.anatomy.inner_width

    lens, best = logit_lens(model, traced), expected.logits[0].softmax(-1).max(-1)
    assert lens.top_ids[-1].tolist() == best.indices.tolist()
    np.testing.assert_allclose(
        lens.top_probs[-1], best.values, atol=2e-3 if name == PYTHIA else 1e-4
    )


@pytest.mark.slow
def test_what_position_adds(gpt):
    learned, rotary = at_two_positions(gpt, 257, 1, 9), at_two_positions(load(SMOL), 257, 1, 9)
    np.testing.assert_allclose(learned["input"], learned["token"] + learned["position"], atol=1e-6)
    assert cosine(learned["input"]) < 0.99
    assert "position" not in rotary and np.array_equal(*rotary["input"])
    assert cosine(rotary["key"]) < 0.999
    assert np.linalg.norm(rotary["key"][0]) == pytest.approx(np.linalg.norm(rotary["key"][1]), 1e-5)


def test_shapes():
    assert list(shapes(4, 8, 24, 30).values()) == [
        (4, 8),
        (4, 8, 24),
        (4, 8, 24),
        (4, 8, 30),
        (32, 30),
        (32,),
    ]


def test_a_masked_model_is_not_traced(bert):
    with pytest.raises(core.InputError):
        trace(bert, CAT)
