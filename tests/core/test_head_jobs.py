import numpy as np
import pytest
import torch

import core
from core.catalog import GPT2
from core.head_jobs import clear_jobs, copy_test, induction_and_others, repeated_pattern
from tests.shared import CAT, DESIGNS, PYTHIA, SMOL, cases, load, plain, plain_pass


def test_gpt2_s_known_heads_are_found_by_measuring(gpt):
    heads = core.find_heads(gpt)
    assert list(heads) == ["layer", "head", "previous", "duplicate", "induction", "first"]
    induction, others = induction_and_others(heads)
    assert set(induction) == {(5, 5), (7, 10), (6, 9), (5, 1), (7, 2)}
    assert clear_jobs(heads)[4, 11] == "previous" and heads["previous"].max() > 0.95

    whole, broken, spared = (copy_test(gpt, off) for off in ((), induction, others))
    assert whole.loss < 0.6 and spared.loss < 0.6 and broken.loss > 4
    assert whole.share > 0.9 and broken.share < 0.5
    assert copy_test(gpt) == whole  # the shared model has not changed


@pytest.mark.parametrize("name", cases(*DESIGNS))
def test_the_scores_equal_plain_transformers(name):
    ids = repeated_pattern(load(name))
    assert ids[1:26] == ids[26:] and len(set(ids)) == 26
    weights = torch.cat(plain(name)(torch.tensor([ids]), output_attentions=True).attentions)
    rows, heads = torch.arange(26, 51), core.find_heads(load(name))
    for job, keys in {
        "previous": rows - 1,
        "duplicate": rows - 25,
        "induction": rows - 24,
        "first": 0,
    }.items():
        expected = weights[:, :, rows, keys].mean(-1).flatten()
        np.testing.assert_allclose(heads[job], expected, atol=0.02 if name == PYTHIA else 5e-4)


@pytest.mark.parametrize("name", cases(GPT2.name, SMOL))
def test_switching_heads_off_equals_zeroing_their_outputs(name):
    off, network = [(5, 5), (6, 8), (6, 0)], plain(name)
    joiners = [m for n, m in network.named_modules() if n.endswith(("attn.c_proj", "o_proj"))]

    def zero(head):
        def hook(_, inputs):
            inputs[0][..., 64 * head : 64 * (head + 1)] = 0

        return hook

    hooks = [joiners[layer].register_forward_pre_hook(zero(head)) for layer, head in off]
    try:
        expected = plain_pass(name, CAT).logits[0].softmax(-1).amax(-1)
    finally:
        for hook in hooks:
            hook.remove()
    found = core.predict_all(load(name), CAT, off=off)
    np.testing.assert_allclose(found.top_probs[:, 0], expected, atol=5e-4)
    assert abs(found.loss - core.predict_all(load(name), CAT).loss) > 1e-3


@pytest.mark.parametrize("off", [(12, 0), (0, 12), (-1, 0)])
def test_a_head_that_does_not_exist_is_refused(gpt, off):
    with pytest.raises(core.InputError, match="from 0 to 11"):
        core.predict_all(gpt, CAT, off=[off])
