import numpy as np
import pytest
import torch

import core
from core.catalog import GPT2
from core.causes import influence_on, runs_for
from core.decoding import read
from tests.shared import CAT, DESIGNS, PYTHIA, ROBOT, cases, load, plain, text_of

ITALY = "My sister lives in Italy, so she speaks fluent"


def plain_probability(name, ids, token):
    return float(plain(name)(torch.tensor([ids])).logits[0, -1].softmax(-1)[token])


def test_attention_is_not_cause(gpt):
    found = core.influence(gpt, ITALY)
    assert gpt.vocabulary.label(found.token_id) == "␣Italian" and found.strongest == 4
    assert [
        round(found.probability, 3),
        *found.without[[0, 4, 8]].round(3).tolist(),
    ] == pytest.approx([0.64, 0.64, 0.012, 0.013])
    assert found.attention[[0, 4]].round(2).tolist() == pytest.approx([0.59, 0.04])
    assert core.influence(gpt, ITALY, "English").probability == pytest.approx(0.123, abs=5e-4)


@pytest.mark.parametrize("name", cases(*DESIGNS))
def test_each_deletion_equals_plain_transformers(name):
    found = core.influence(load(name), ROBOT)
    ids = found.tokens.ids
    expected = [
        plain_probability(name, ids[:at] + ids[at + 1 :], found.token_id) for at in range(len(ids))
    ]
    np.testing.assert_allclose(found.without, expected, atol=0.02 if name == PYTHIA else 1e-4)


def test_runs_of_unequal_length_keep_their_order(gpt):
    context, runs = (
        read(gpt, core.tokenize(gpt, CAT).ids),
        [range(3), range(3, 4), range(4, 7), range(7, 11)],
    )
    found, ids = influence_on(gpt, context, 13, runs), context.ids
    expected = [plain_probability(GPT2.name, ids[: r.start] + ids[r.stop :], 13) for r in runs]
    np.testing.assert_allclose(found.without, expected, atol=1e-4)
    assert found.attention.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "text", [text_of(64), text_of(65), "Jessie ran. " * 20, "猫" * 300, text_of(1024)]
)
def test_a_long_text_is_cut_into_few_runs_that_cover_it(gpt, text):
    ids = core.tokenize(gpt, text).ids
    runs = runs_for(gpt, ids)
    assert [at for run in runs for at in run] == list(range(len(ids)))
    assert 6 <= len(runs) <= max(6, 4096 // len(ids))
    assert (len(runs) == len(ids)) == (len(ids) <= 64)
