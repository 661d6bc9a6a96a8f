import numpy as np
import pytest
import torch

import core
from core.catalog import BERT, GPT2
from core.embeddings import in_a_sentence, nearest, word_map
from core.meanings import follow
from tests.shared import MODERN, PYTHIA, SMOL, cases, load, plain, plain_pass, tokenizer


def ids_of(model, words):
    return tuple(in_a_sentence(model.vocabulary, word).ids for word in words.split())


def test_the_neighbours_of_cat(gpt):
    found = core.neighbours(gpt, " cat", count=8)
    assert list(found) == ["token", "cosine"] and len(found) == 8
    assert list(found.token[:5]) == [" Cat", " cats", "Cat", "cat", " dog"]
    assert found.cosine.iloc[[0, 1, 4]].tolist() == pytest.approx([0.71, 0.69, 0.55], abs=0.005)


def test_king_itself_is_nearest_to_king_minus_man_plus_woman(gpt):
    found = nearest(gpt, *ids_of(gpt, "king man woman"))
    king, queen = found.top(2)
    assert gpt.vocabulary.text([king, queen]) == " king queen"
    assert found.cosines[[king, queen]] == pytest.approx([0.78, 0.71], abs=0.005)
    assert (found.rank(queen), found.rank(queen, without=(king,))) == (2, 1)


@pytest.mark.parametrize("name", cases(GPT2.name, BERT.name, SMOL, PYTHIA, MODERN))
def test_the_results_equal_those_of_plain_transformers(name):
    model = load(name)
    table = plain(name).get_input_embeddings().weight[: len(tokenizer(name))]
    words = ids_of(model, "cat dog Paris antidisestablishment seven")
    vectors = torch.stack([table[list(ids)].mean(0) for ids in words])

    cosines = torch.cosine_similarity(table, (vectors[0] - vectors[1] + vectors[3])[None])
    assert np.allclose(nearest(model, words[0], words[1], words[3]).cosines, cosines, atol=1e-5)

    found, units = word_map(model, words), torch.nn.functional.normalize(vectors)
    variances = torch.linalg.eigvalsh(torch.cov(units.T).double())
    assert found.kept == pytest.approx(float(variances[-2:].sum() / variances.sum()), abs=1e-4)
    assert found.points.var(0, ddof=1) == pytest.approx(variances[[-1, -2]].numpy(), abs=1e-4)

    text = "A bank is not the river Bank that banks own"
    followed = follow(model, text, "bank")
    assert followed.tokens.spans[followed.at][1] == text.index(" that")
    assert np.array_equal(followed.vectors[0], table[followed.token_id])
    states = plain_pass(name, text, output_hidden_states=True).hidden_states
    for ours, theirs in zip(followed.vectors[1:], states, strict=True):
        assert np.allclose(ours, theirs[0, followed.at], atol=1e-3 * float(theirs.abs().max()))

    elsewhere = follow(model, "The river Bank", "bank")
    same_input = np.allclose(followed.vectors[1], elsewhere.vectors[1], atol=1e-5)
    assert same_input != model.anatomy.learned_positions


def test_bad_input_is_explained(gpt, bert):
    for call, reason in (
        (lambda: core.neighbours(gpt, ""), "Type a word"),
        (lambda: core.neighbours(gpt, " cat", count=0), "count must be"),
        (lambda: core.neighbours(bert, "🍕"), "cannot spell"),
        (lambda: word_map(gpt, ids_of(gpt, "cat dog cat")), "this list has 2"),
        (lambda: follow(gpt, "They went bankrupt", "bank"), "is not in the sentence"),
        (lambda: follow(gpt, "A bank", " "), "Type a word"),
    ):
        with pytest.raises(core.InputError, match=reason):
            call()
