from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.catalog import BERT, GPT2
from core.leaks import counterpart, leak_test
from core.network import forward
from core.network.heads import mask_rule
from tests.shared import CAT, PYTHIA, ROBOT, SMOL, cases, load, plain_pass


def test_the_three_stages(gpt):
    run = core.attend(gpt, ROBOT)
    future = ~mask_rule(6, causal=True)
    assert np.isfinite(run.scores(2, 3)).all()
    assert np.array_equal(np.isneginf(run.masked(2, 3)), future)
    assert (run.weights(2, 3)[future] == 0).all()
    np.testing.assert_allclose(run.weights(2, 3).sum(1), 1, atol=1e-6)
    expected = plain_pass(GPT2.name, ROBOT).attentions[2][0]
    np.testing.assert_allclose(run.weights(2, None), expected.mean(0), atol=1e-5)
    np.testing.assert_allclose(run.thumbnails(12)[2, :12], expected, atol=1e-5)
    assert run.future_share() == 0


def test_the_head_that_links_two_tokens_most(gpt):
    run = core.attend(gpt, CAT)
    weights = np.array(plain_pass(GPT2.name, CAT).attentions)[:, 0, :, 7, 1]
    assert weights[run.strongest_head(7, 1)] == weights.max()
    assert run.strongest_head(1, 7) is None


def test_results_print_in_a_line(gpt):
    assert repr(core.attend(gpt, ROBOT)) == "Attention(tokens=6, layers=12, heads=12)"
    leak = leak_test(gpt, ROBOT, 5, "box")
    assert repr(leak) == "Leak('␣ball' to '␣box': 0 of 5 earlier positions moved)"


def test_thumbnails_of_a_long_text_keep_each_row_s_weight(gpt):
    thumbnails = core.attend(gpt, CAT * 5).thumbnails(12)
    assert thumbnails.shape == (12, 13, 12, 12)
    np.testing.assert_allclose(thumbnails.sum(-1), 1, atol=1e-5)
    assert not np.triu(thumbnails, 1).any()


@pytest.mark.parametrize(("name", "mask"), [(GPT2.name, "bidirectional"), (BERT.name, "causal")])
def test_another_mask_equals_a_4d_mask_in_plain_transformers(name, mask):
    run = core.attend(load(name), ROBOT, mask=mask)
    rule = torch.from_numpy(mask_rule(len(run.tokens), mask == "causal"))
    added = torch.zeros(rule.shape).masked_fill(~rule, -torch.inf)[None, None]
    expected = plain_pass(name, ROBOT, attention_mask=added).attentions[11][0, 5]
    np.testing.assert_allclose(run.weights(11, 5), expected, atol=1e-4)


def test_zeros_do_not_block(gpt):
    run = core.attend(gpt, ROBOT, mask="zero")
    scores = np.tril(core.attend(gpt, ROBOT).scores(0, 0))
    np.testing.assert_allclose(run.weights(0, 0), torch.tensor(scores).softmax(-1), atol=1e-6)
    assert run.future_share() > 0.1
    assert leak_test(gpt, ROBOT, 5, "box", "zero").earlier_moved == 5


@pytest.mark.parametrize("mask", ["bidirectional", "zero"])
def test_a_long_text_s_slabs_add_up_to_the_whole(gpt, monkeypatch, mask):
    whole = core.attend(gpt, CAT, mask)
    weights = np.array([whole.weights(layer, None) for layer in range(12)])
    monkeypatch.setattr("core.network.heads._SLAB_SCORES", 4 * 12 * 11)
    run = core.attend(gpt, CAT, mask)
    assert len(run.layers[0].slabs()) == 3
    np.testing.assert_allclose(run.weights(11, None), weights[11], atol=1e-5)
    assert run.future_share() == pytest.approx(np.triu(weights, 1).sum(-1).mean(), abs=1e-5)


def test_the_leak_test(gpt, bert):
    causal = leak_test(gpt, ROBOT, 5, "box")
    assert causal.replacement.labels == ("␣box",)
    assert causal.moved[:5].tolist() == [0.0] * 5 and causal.moved[5] > 1
    twin = counterpart(causal.tokens, 5, core.tokenize(bert, ROBOT))
    assert twin == 6
    assert (leak_test(bert, ROBOT, twin, "box").moved > 0).all()
    assert leak_test(bert, ROBOT, twin, "box", "causal").earlier_moved == 0
    assert leak_test(gpt, ROBOT, 5, "box", "bidirectional").earlier_moved == 5
    assert leak_test(gpt, ROBOT, 5, "ball").unchanged


@pytest.mark.parametrize("name", cases(GPT2.name, SMOL, PYTHIA))
@settings(max_examples=12)
@given(data=st.data(), ids=st.lists(st.integers(0, 49_000), min_size=2, max_size=40))
def test_no_edit_reaches_an_earlier_logit(name, data, ids):
    at, model = data.draw(st.integers(1, len(ids) - 1)), load(name)
    edited = [*ids[:at], ids[at] + 1, *ids[at + 1 :]]
    before, after = (forward.logits(model, forward.run(model, x)) for x in (ids, edited))
    assert torch.equal(before[:at], after[:at])
    assert not torch.equal(before[at], after[at])


@pytest.mark.slow
def test_experiments_at_once_each_get_what_they_would_alone(gpt):
    masks = [None, "bidirectional", "zero"] * 3
    alone = [core.predict_all(gpt, CAT, mask).loss for mask in masks]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda mask: core.predict_all(gpt, CAT, mask).loss, masks)) == alone


def test_bad_arguments_are_named(gpt):
    run = core.attend(gpt, ROBOT)
    for call, reason in (
        (lambda: run.weights(12, 0), "layer"),
        (lambda: run.weights(0, -1), "head"),
        (lambda: run.strongest_head(6, 0), "position"),
        (lambda: core.attend(gpt, ROBOT, mask="sideways"), "mask"),
        (lambda: leak_test(gpt, ROBOT, 6, "box"), "position"),
        (lambda: leak_test(gpt, ROBOT, 5, ""), "Type a word"),
    ):
        with pytest.raises(core.InputError, match=reason):
            call()
