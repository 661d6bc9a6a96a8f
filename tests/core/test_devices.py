"""Every experiment on this machine's best device, against plain transformers on the CPU.

The models are small and random, so a machine with a GPU and no network needs only a tokenizer.
"""

import numpy as np
import pytest
import torch
import transformers

import core
from core.blanks import fill_blank
from core.decoding_checks import fill_cache, race_cache, shrink_window
from core.inside import at_two_positions, logit_lens, trace
from core.leaks import leak_test
from core.parallel_checks import prefix_check, shift_check
from tests.shared import CAT, tokenizer

SIZES = {"vocab_size": 50257, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
FAMILIES = {
    "gpt2": {},
    "llama": {"num_key_value_heads": 2, "intermediate_size": 96},
    "mistral": {"num_key_value_heads": 2, "intermediate_size": 96, "sliding_window": 4},
    "bert": {"intermediate_size": 96},
}


@pytest.fixture(scope="module", params=FAMILIES)
def pair(request, tmp_path_factory):
    family, folder = request.param, tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    sizes = SIZES | FAMILIES[family] | {"initializer_range": 0.2}
    auto = "AutoModelForMaskedLM" if family == "bert" else "AutoModelForCausalLM"
    network = getattr(transformers, auto).from_config(
        transformers.AutoConfig.for_model(family, **sizes), attn_implementation="eager"
    )
    network.eval().requires_grad_(False).save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return core.load_model(str(folder)), network


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=0)


def test_attention_and_the_mask(pair):
    model, network = pair
    run = core.attend(model, CAT)
    expected = network(torch.tensor([run.tokens.ids]), output_attentions=True).attentions
    close(run.thumbnails(11)[:, :4], torch.cat(expected))
    close(run.weights(1, 3), expected[1][0, 3])
    assert (run.future_share() == 0) == model.causal
    assert leak_test(model, CAT, 6, "box", "causal").earlier_moved == 0
    for mask in "bidirectional", "zero":
        assert leak_test(model, CAT, 6, "box", mask).earlier_moved == 6


@pytest.mark.parametrize("pair", ["gpt2", "llama", "mistral"], indirect=True)
def test_prediction_and_decoding(pair):
    model, network = pair
    ids = torch.tensor([core.tokenize(model, CAT).ids])
    expected = network(ids, labels=ids)
    probs = expected.logits[0].softmax(-1)
    close(core.predict_all(model, CAT).loss, expected.loss)
    close(fill_blank(model, CAT, 8, 11).first, probs[1])
    close(shrink_window(model, CAT).probs[0], probs[-1].max())
    close(logit_lens(model, trace(model, CAT)).top_probs[-1], probs.amax(-1))
    assert prefix_check(model, CAT).gaps.max() < 1e-4 and shift_check(model, CAT).matching == [1]
    assert not np.array_equal(*at_two_positions(model, 257, 1, 9)["key"])

    last = list(core.decode(model, CAT, 60, temperature=1.0))[-1]
    close(last.probs, network(torch.tensor([last.context.ids])).logits[0, -1].softmax(-1))
    assert race_cache(model, CAT, 4).same_tokens == 4
    per_token = core.kv_cache_bytes(model.config.to_dict(), 1, dtype="float32")
    assert fill_cache(model, CAT, 1).measured_bytes == [11 * per_token, 12 * per_token]
