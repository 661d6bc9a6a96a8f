"""A model from outside the catalogue gives plain transformers' numbers, or a true refusal."""

import numpy as np
import pytest
import torch

import core
from core.decoding import advance, read
from core.errors import DamagedError, ModelError
from core.inside import logit_lens, trace
from core.loading.loader import load_vocabulary
from core.parallel_checks import shift_check
from tests.shared import CAT, tokenizer
from tests.tiny_models import byte_tokenizer, save_tiny

EXPERTS = {"num_experts_per_tok": 2, "output_router_logits": True}
QWEN_EXPERTS = EXPERTS | {"num_experts": 5, "moe_intermediate_size": 20}
PLAIN = {"norm_scale": True, "norm_shift": False, "qk_norm": False, "gated": True, "experts": 0}
# For each family: the fields of its config, and where its anatomy differs from PLAIN.
FAMILIES = {
    "opt": ({"ffn_dim": 48}, {"norm_shift": True, "gated": False, "inner_width": 48}),
    "olmo": ({}, {"norm_scale": False, "inner_width": 48}),
    "qwen3": ({}, {"qk_norm": True}),
    "phi3": ({}, {"inner_width": 48}),  # its two upward matrices are stored as one
    "qwen2_moe": (
        QWEN_EXPERTS | {"shared_expert_intermediate_size": 24},
        {"experts": 5, "inner_width": 20},
    ),
    "qwen3_moe": (QWEN_EXPERTS, {"experts": 5, "qk_norm": True}),
    "phimoe": (
        EXPERTS | {"num_local_experts": 5, "sliding_window": 36},
        {"experts": 5, "norm_shift": True},
    ),
}


def assert_decodes_as(network, model, ids):
    """The last three tokens go through the cache, one at a time."""
    context = read(model, ids[:-3])
    for token in ids[-3:]:
        (context,) = advance(model, [(context, token)])
    expected = network(torch.tensor([ids[context.dropped :]])).logits[0, -1]
    np.testing.assert_allclose(context.next.logits, expected, atol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_runs_as_transformers_runs_it(tmp_path, family):
    fields, facts = FAMILIES[family]
    network = save_tiny(tmp_path, family, **fields)
    model = core.load_model(str(tmp_path))
    run = core.attend(model, CAT)
    expected = network(torch.tensor([run.tokens.ids]), output_attentions=True)
    np.testing.assert_allclose(run.weights(1, 3), expected.attentions[1][0, 3], atol=1e-6)
    assert_decodes_as(network, model, run.tokens.ids)
    assert 1 in shift_check(model, CAT).matching

    anatomy = model.anatomy
    assert {name: getattr(anatomy, name) for name in PLAIN | facts} == PLAIN | facts
    assert all(entry.predicted == entry.counted for entry in anatomy.ledger)
    assert sum(entry.counted for entry in anatomy.ledger) == network.num_parameters()

    if anatomy.experts:
        with pytest.raises(core.InputError, match="mixture of experts"):
            trace(model, CAT)
    else:
        traced = trace(model, CAT)
        assert len(traced.vector("hidden", traced.positions[0], 1)) == anatomy.inner_width
        best = expected.logits[0, traced.positions].softmax(-1).amax(-1)
        np.testing.assert_allclose(logit_lens(model, traced).top_probs[-1], best, rtol=1e-4)


def test_longrope_is_run_only_up_to_the_length_at_which_it_changes(tmp_path):
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4}
    network = save_tiny(tmp_path, "phi3", rope_parameters=rope, original_max_position_embeddings=40)
    model = core.load_model(str(tmp_path))
    assert (model.vocabulary.context, model.anatomy.sizes["C"]) == (40, 128)
    with pytest.raises(core.InputError, match="GPT Explorer reads at most 40"):
        core.tokenize(model, CAT)
    assert_decodes_as(network, model, tuple(range(10, 52)))


def test_roberta_has_one_segment_and_two_rows_that_are_no_positions(tmp_path):
    network = save_tiny(tmp_path, "roberta", masked=True, type_vocab_size=1)
    model = core.load_model(str(tmp_path))
    assert (model.anatomy.segments, model.vocabulary.context) == (1, 126)
    run = core.attend(model, "a" * 126)
    expected = network(torch.tensor([run.tokens.ids]), output_attentions=True).attentions
    np.testing.assert_allclose(run.weights(1, 3), expected[1][0, 3], atol=1e-6)


def test_a_tokenizer_of_vocab_and_merges_is_read(tmp_path):
    save_tiny(tmp_path, "gpt2")
    for file in tmp_path.glob("*token*"):
        file.unlink()
    tokenizer().backend_tokenizer.model.save(str(tmp_path))
    assert {"vocab.json", "merges.txt"} < {file.name for file in tmp_path.iterdir()}
    assert list(load_vocabulary(str(tmp_path)).tokenize(CAT).ids) == tokenizer()(CAT).input_ids

    byte_tokenizer().backend_tokenizer.model.save(str(tmp_path))
    assert len(core.predict_all(core.load_model(str(tmp_path)), CAT).tokens) == len(CAT)


@pytest.mark.parametrize(
    ("family", "fields", "reason"),
    [
        ("gemma2", {}, "more than a scaled product"),
        ("bloom", {}, "not every layer uses attention that transformers lets us record"),
        ("mamba", {}, "no attention heads"),
        ("roberta", {"is_decoder": True}, "one token at a time"),
        ("gemma3_text", {"use_bidirectional_attention": True}, "also attend to later ones"),
    ],
)
def test_what_cannot_be_shown_truthfully_is_refused(tmp_path, family, fields, reason):
    save_tiny(tmp_path, family, **fields)
    with pytest.raises(ModelError, match=reason):
        core.load_model(str(tmp_path))


def test_pickled_and_damaged_weights_are_refused_without_a_path(tmp_path, caplog):
    save_tiny(tmp_path, "gpt2")
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5_000])
    with pytest.raises(DamagedError) as damaged:
        core.load_model(str(tmp_path))
    assert "SafetensorError" in caplog.text
    weights.rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors") as pickled:
        core.load_model(str(tmp_path))
    assert str(tmp_path) not in f"{damaged.value} {pickled.value}"
