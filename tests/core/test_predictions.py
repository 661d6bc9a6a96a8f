from dataclasses import replace

import numpy as np
import pytest
import torch

import core
from core.blanks import fill_blank, typed_blanks, words
from core.catalog import BERT, GPT2
from core.growth import growth
from core.parallel_checks import prefix_check, shift_check
from core.predictions import TOP, rate, times_likelier
from tests.shared import (
    CAT,
    DESIGNS,
    FRANCE,
    MODERN,
    PYTHIA,
    SMOL,
    case,
    cases,
    load,
    plain,
    plain_pass,
    tokenizer,
)
from tests.tiny_models import save_tiny


def test_the_cat_and_the_pangram(gpt):
    cat = core.predict_all(gpt, CAT)
    assert cat.logits_shape == (11, 50257)
    assert cat.ranks.tolist() == [1614, 152, 1, 1, 31, 2, 1, 5, 1, 1]
    assert (cat.hits(1), cat.hits(5), round(cat.loss, 4)) == (5, 7, 3.4192)
    assert cat.table().Loss.mean() == pytest.approx(cat.loss)
    fox = core.predict_all(gpt, "The quick brown fox jumps over the lazy dog")
    assert (fox.hits(1), fox.hits(5), len(fox.ranks)) == (1, 3, 8)
    assert fox.loss == pytest.approx(5.4262, abs=1e-4)


@pytest.mark.slow
def test_a_text_of_several_chunks_scores_as_in_plain_transformers(gpt):
    text = " ".join(f"{CAT} {n}." for n in range(22))
    found = core.predict_all(gpt, text)
    expected = plain_pass(GPT2.name, text).logits[0].log_softmax(-1)
    ids = found.tokens.ids
    np.testing.assert_allclose(found.log_probs, expected[range(len(ids) - 1), ids[1:]], atol=1e-3)
    np.testing.assert_allclose(found.top_probs, expected.topk(8).values.exp(), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "masked", "lifted"),
    [case(GPT2.name, 3.42, 2.74), case(SMOL, 3.22, 0.43), case(PYTHIA, 3.78, 0.74)],
)
def test_without_the_mask_models_copy_the_answer(name, masked, lifted):
    assert core.predict_all(load(name), CAT).loss == pytest.approx(masked, abs=0.01)
    assert core.predict_all(load(name), CAT, "bidirectional").loss == pytest.approx(
        lifted, abs=0.01
    )


def test_what_cannot_be_scored_is_named(gpt, bert):
    with pytest.raises(core.InputError, match="two tokens"):
        core.predict_all(gpt, "Hello")
    with pytest.raises(core.InputError, match="blanks"):
        core.predict_all(bert, CAT)


def test_one_pass_equals_many_only_under_the_mask(gpt):
    found = prefix_check(gpt, CAT)
    assert found.gaps.max() < 1e-4 and found.same_guesses == 11
    assert not prefix_check(gpt, CAT, "bidirectional").only_rounding


def test_only_a_shift_by_one_gives_the_library_s_loss(gpt):
    found = shift_check(gpt, CAT)
    labels = tokenizer()(CAT, return_tensors="pt").input_ids
    assert found.library_loss == pytest.approx(
        plain_pass(GPT2.name, CAT, labels=labels).loss.item(), abs=1e-4
    )
    assert found.matching == [1] and list(found.losses) == [0, 1, 2]


def test_only_bert_reads_the_right_side(gpt, bert):
    text = "The capital of France is Paris."
    assert fill_blank(bert, text, *words(text)[-1]).probability == pytest.approx(0.4168, abs=1e-4)
    assert fill_blank(gpt, text, *words(text)[-1]).guesses.ranks[0] == 5
    texts = "She went to the bank to deposit her money.", "She went to the bank to borrow books."
    for model, moves in (bert, True), (gpt, False):
        before, after = (fill_blank(model, version, 16, 20) for version in texts)
        assert after.shift_from(before) > 0.5 if moves else after.shift_from(before) < 1e-4


def test_a_word_of_several_tokens_is_the_product_of_its_pieces(bert, gpt):
    found = fill_blank(bert, "It is snowing now", 6, 13)
    pieces = tokenizer(BERT.name).convert_tokens_to_ids(["snow", "##ing"])
    first = plain_pass(BERT.name, "It is [MASK] [MASK] now").logits[0, 3].softmax(-1)[pieces[0]]
    second = plain_pass(BERT.name, "It is snow [MASK] now").logits[0, 4].softmax(-1)[pieces[1]]
    assert found.probability == pytest.approx(float(first * second), rel=1e-3)
    with pytest.raises(core.InputError, match="nothing on the left"):
        fill_blank(gpt, "It is", 0, 2)


def plain_log_probability(name, text):
    network, ids = plain(name), tokenizer(name)(text, add_special_tokens=False).input_ids
    logits = network(torch.tensor([[network.config.bos_token_id, *ids[:-1]]])).logits[0]
    return float(logits.log_softmax(-1)[range(len(ids)), ids].sum())


def test_a_repetitive_text_has_the_lower_loss_and_is_far_less_likely(gpt):
    texts = "The cat sleeps sleeps sleeps sleeps sleeps sleeps.", "The cat sleeps."
    assert core.predict_all(gpt, texts[0]).loss < core.predict_all(gpt, texts[1]).loss
    assert [round(core.log_probability(gpt, text), 1) for text in texts] == [-60.8, -24.2]
    assert times_likelier(np.log(0.5), np.log(0.0002)) == (pytest.approx(2.5), 3)


@pytest.mark.parametrize("name", cases(*DESIGNS))
def test_the_log_probability_is_that_of_plain_transformers(name):
    for text in CAT, "Hello":
        expected = plain_log_probability(name, text)
        assert core.log_probability(load(name), text) == pytest.approx(expected, rel=1e-3)


def test_the_start_token_takes_no_room_from_a_text_that_fills_the_context(tmp_path):
    network, text = save_tiny(tmp_path, "gpt2"), "ab" * 64
    model = core.load_model(str(tmp_path))
    ids = core.tokenize(model, text).ids
    assert len(ids) == model.vocabulary.context
    logits = network(torch.tensor([[0, *ids[:-1]]])).logits[0]
    expected = float(logits.log_softmax(-1)[range(len(ids)), ids].sum())
    assert core.log_probability(model, text) == pytest.approx(expected, rel=1e-5)
    with pytest.raises(core.InputError, match="at most 128"):
        core.log_probability(model, text + "c")
    model.config.bos_token_id = None
    with pytest.raises(core.InputError, match="no start token"):
        core.log_probability(replace(model, end_ids=frozenset()), text)


@pytest.mark.parametrize("name", cases(BERT.name, MODERN))
def test_a_typed_blank_is_the_model_s_own(name):
    reference = plain_pass(name, "The [MASK] of France is [MASK].").logits[0, 6].softmax(-1)
    for blank in "[MASK]", "[mask]", "___", "_" * 30:
        text = f"The ___ of France is {blank}."
        assert typed_blanks(text) == [words(text)[1], words(text)[5]]
        found = fill_blank(load(name), text, *words(text)[5])
        np.testing.assert_allclose(found.first, reference, atol=1e-4)
        assert found.probability is None and found.allowed.all()


def test_gpt_reads_up_to_a_typed_blank(gpt):
    text = f"{FRANCE} [MASK]."
    found = fill_blank(gpt, text, *typed_blanks(text)[0])
    expected = plain_pass(GPT2.name, FRANCE).logits[0, -1].softmax(-1)
    np.testing.assert_allclose(found.first, expected, atol=1e-4)
    assert found.guesser == 4 and found.top(3) == expected.topk(3).indices.tolist()
    assert np.array_equal(found.allowed, np.tri(len(found.tokens)))
    assert words("un___able snake_case") == [(0, 2), (2, 5), (5, 9), (10, 20)]


def test_growth_to_gpt_3(gpt):
    assert growth(gpt).Growth.round().tolist() == [8, 8, 16, 2, 1, 1406]


def test_results_print_in_a_line_or_two(gpt):
    short = "The cat sat"
    found = fill_blank(gpt, short, 4, 7)
    checks = prefix_check(gpt, short), shift_check(gpt, short)
    for result in core.predict_all(gpt, CAT), found, found.guesses, *checks:
        assert len(repr(result)) <= 200 and "\n" not in repr(result)


@pytest.mark.parametrize("size", [9, 512, 1_000, 50_257])
def test_the_top_guesses_are_found_wherever_they_lie(size):
    logits = torch.randn(4, size, generator=torch.Generator().manual_seed(size))
    logits[1, -8:] += 9
    logits[2, :8] += 9
    expected = logits.softmax(-1).topk(TOP)
    found = rate(logits, [0] * 4)
    assert found.top_ids.tolist() == expected.indices.tolist()
    np.testing.assert_allclose(found.top_probs, expected.values, rtol=1e-5)
