import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import (
    MinPLogitsWarper,
    RepetitionPenaltyLogitsProcessor,
    TemperatureLogitsWarper,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

import core
from core.sampling import Distribution, Sampler


@given(
    seed=st.integers(0, 1000),
    temperature=st.floats(0.05, 20),
    top_k=st.integers(0, 400),
    top_p=st.floats(0.001, 1),
    min_p=st.just(0.0) | st.floats(0, 1),
    penalty=st.just(1.0) | st.floats(0.5, 3),
)
def test_equals_transformers_own_processors(seed, temperature, top_k, top_p, min_p, penalty):
    logits = np.random.default_rng(seed).normal(0, 3, 300).astype(np.float32)
    ids = (int(logits.argmax()), 7, 7, 99)
    scores = RepetitionPenaltyLogitsProcessor(penalty)(
        torch.tensor([ids]), torch.tensor(logits[None])
    )
    scores = TemperatureLogitsWarper(temperature)(None, scores.double())
    scores = TopKLogitsWarper(top_k)(None, scores) if top_k else scores
    scores = TopPLogitsWarper(top_p)(None, scores) if top_p < 1 else scores
    scores = MinPLogitsWarper(min_p)(None, scores)
    draw = Distribution(logits, ids).draw(
        Sampler(temperature, top_k, top_p, seed, min_p, penalty), 0
    )
    np.testing.assert_allclose(draw.probs, scores[0].softmax(-1), atol=1e-9)
    assert set(draw.kept) == set(np.flatnonzero(scores[0].isfinite()))
    assert draw.probs[draw.token_id] > 0
    assert penalty != 1 or draw.probs.argmax() == logits.argmax()


def test_draws_follow_the_probabilities():
    prediction = Distribution(np.log(np.float32([0.6, 0.3, 0.1])))
    draws = [prediction.draw(Sampler(1.0, seed=7), step) for step in range(3000)]
    drawn, rolls = np.array([(draw.token_id, draw.roll) for draw in draws]).T
    np.testing.assert_allclose(np.bincount(drawn.astype(int)) / 3000, [0.6, 0.3, 0.1], atol=0.03)
    assert (np.searchsorted([0.6, 0.9], rolls) == drawn).all()
    np.testing.assert_allclose(np.histogram(rolls, 10, (0, 1))[0] / 3000, 0.1, atol=0.02)


def test_each_text_has_its_own_luck_which_rounding_does_not_change():
    rng, sampler = np.random.default_rng(0), Sampler(1.0)
    logits = rng.normal(0, 1, 5_000).astype(np.float32)
    rounded = logits + rng.normal(0, 1e-5, 5_000).astype(np.float32)
    drawn = [Distribution(logits, (text,)).draw(sampler, 0).token_id for text in range(100)]
    assert len(set(drawn)) > 90
    assert drawn == [
        Distribution(rounded, (text,)).draw(sampler, 0).token_id for text in range(100)
    ]


@pytest.mark.parametrize(
    "sampler",
    [Sampler(5e-324), Sampler(9.0, top_k=1), Sampler(9.0, top_p=0.0), Sampler(9.0, top_p=1e-12)],
)
def test_extremes_that_amount_to_greedy(sampler):
    assert Distribution(np.float32([1, 3, 2])).draw(sampler, 0).probs.tolist() == [0, 1, 0]


def test_a_cut_inside_a_tie_keeps_the_tokens_that_it_names():
    draw = Distribution(np.float32([2, 2, 3, 2])).draw(Sampler(1.0, top_p=0.6), 0)
    assert draw.kept[0] == 2 and len(draw.kept) == 2
    assert draw.probs[draw.kept].sum() == pytest.approx(1)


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
        {"min_p": 1.5},
        {"repetition_penalty": 0},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(core.InputError):
        Sampler(**bad)
