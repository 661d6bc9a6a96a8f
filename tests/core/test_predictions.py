import numpy as np
import pytest

import core
from core.blanks import fill_blank, words
from core.catalog import BERT, GPT2
from core.parallel_checks import prefix_check, shift_check
from tests.shared import CAT, PYTHIA, SMOL, load, plain_pass, tokenizer


def test_the_cat_and_the_pangram(gpt):
    cat = core.predict_all(gpt, CAT)
    assert cat.logits_shape == (11, 50257)
    assert cat.ranks.tolist() == [1614, 152, 1, 1, 31, 2, 1, 5, 1, 1]
    assert (cat.hits(1), cat.hits(5), round(cat.loss, 4)) == (5, 7, 3.4192)
    assert cat.table().Loss.mean() == pytest.approx(cat.loss)
    fox = core.predict_all(gpt, "The quick brown fox jumps over the lazy dog")
    assert (fox.hits(1), fox.hits(5), len(fox.ranks)) == (1, 3, 8)
    assert fox.loss == pytest.approx(5.4262, abs=1e-4)


def test_a_text_of_several_chunks_scores_as_in_plain_transformers(gpt):
    text = " ".join(f"{CAT} {n}." for n in range(22))
    found = core.predict_all(gpt, text)
    expected = plain_pass(GPT2.name, text).logits[0].log_softmax(-1)
    ids = found.tokens.ids
    np.testing.assert_allclose(found.log_probs, expected[range(len(ids) - 1), ids[1:]], atol=1e-3)
    np.testing.assert_allclose(found.top_probs, expected.topk(8).values.exp(), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "masked", "lifted"),
    [(GPT2.name, 3.42, 2.74), (SMOL, 3.22, 0.43), (PYTHIA, 3.78, 0.74)],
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
