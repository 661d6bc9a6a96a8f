import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

import core
from core.sampling import Distribution, Sampler


@given(
    seed=st.integers(0, 1000),
    temperature=st.floats(0.05, 20),
    top_k=st.integers(0, 400),
    top_p=st.floats(0.001, 1),
)
def test_equals_transformers_own_processors(seed, temperature, top_k, top_p):
    logits = np.random.default_rng(seed).normal(0, 3, 300).astype(np.float32)
    scores = TemperatureLogitsWarper(temperature)(None, torch.tensor(logits[None]).double())
    scores = TopKLogitsWarper(top_k)(None, scores) if top_k else scores
    scores = TopPLogitsWarper(top_p)(None, scores) if top_p < 1 else scores
    draw = Distribution(logits).draw(Sampler(temperature, top_k, top_p, seed), 0)
    np.testing.assert_allclose(draw.probs, scores[0].softmax(-1), atol=1e-9)
    assert draw.survivors == scores.isfinite().sum()
    assert draw.probs[draw.token_id] > 0
    assert draw.probs.argmax() == logits.argmax()


def test_draws_follow_the_probabilities():
    opinion = Distribution(np.log(np.float32([0.6, 0.3, 0.1])))
    drawn = [opinion.draw(Sampler(1.0, seed=7), step).token_id for step in range(3000)]
    np.testing.assert_allclose(np.bincount(drawn) / 3000, [0.6, 0.3, 0.1], atol=0.03)


@pytest.mark.parametrize(
    "sampler",
    [Sampler(5e-324), Sampler(9.0, top_k=1), Sampler(9.0, top_p=0.0), Sampler(9.0, top_p=1e-12)],
)
def test_extremes_that_amount_to_greedy(sampler):
    assert Distribution(np.float32([1, 3, 2])).draw(sampler, 0).probs.tolist() == [0, 1, 0]


def test_a_huge_temperature_is_even():
    probs = Distribution(np.float32([1, 3, 2])).draw(Sampler(1e300, top_k=10**9), 0).probs
    np.testing.assert_allclose(probs, 1 / 3)


@pytest.mark.parametrize(
    "bad",
    [
        {"temperature": -1},
        {"temperature": math.nan},
        {"top_k": -1},
        {"top_k": 1.5},
        {"top_p": 2},
        {"top_p": math.nan},
        {"seed": -1},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(core.InputError):
        Sampler(**bad)
