import numpy as np
import pytest
import torch

import core
from core.branches import MAX_BRANCHES, Move, with_path
from core.catalog import GPT2
from core.decoding import advance, read, spellings
from core.decoding_checks import (
    fill_cache,
    race_cache,
    shrink_window,
    temperature_samples,
)
from core.sampling import Sampler
from tests.shared import (
    CAT,
    FRANCE,
    PYTHIA,
    SMOL,
    case,
    load,
    plain,
    plain_pass,
    text_of,
    tokenizer,
)


def oracle(ids):
    return plain()(torch.tensor([ids]), logits_to_keep=1).logits[0, -1].softmax(-1)


def test_the_capital_of_france(gpt):
    steps = list(core.decode(gpt, FRANCE))
    assert (
        gpt.vocabulary.text([s.token_id for s in steps])
        == " the capital of the French Republic, and"
    )
    first = steps[0].context
    assert gpt.vocabulary.text(first.next.order[:5].tolist()) == " the now a France Paris"
    top = first.next.probs[first.next.order[:5]]
    np.testing.assert_allclose(top, [0.0846, 0.0479, 0.0462, 0.0324, 0.0322], atol=1e-4)
    assert first.next.rank(spellings(gpt, first, "Paris")[0].ids[0]) == 5
    weights = torch.cat(plain_pass(GPT2.name, FRANCE + " the").attentions)[:, :, -1].mean(1)
    np.testing.assert_allclose(steps[1].context.attended, weights, atol=1e-5)


@pytest.mark.slow
def test_one_seed_gives_one_text(gpt):
    def written(seed):
        return [step.token_id for step in core.decode(gpt, FRANCE, 12, 1.0, seed=seed)]

    assert written(3) == written(3) != written(4)
    assert list(temperature_samples(gpt, FRANCE, Sampler(seed=3), (1.0,), 2)[1.0][1]) == written(4)


@pytest.mark.slow
def test_samples_are_the_same_when_memory_allows_only_a_few_at_once(gpt, monkeypatch):
    together = temperature_samples(gpt, FRANCE, Sampler(), (1.0,), 3)
    monkeypatch.setattr("core.decoding_checks._CACHE_BYTES", 2 * 5 * 73_728)
    assert temperature_samples(gpt, FRANCE, Sampler(), (1.0,), 3) == together


@pytest.mark.slow
def test_the_cache_stays_right_as_it_grows(gpt):
    last = list(core.decode(gpt, "Hello", 60, 1.0, seed=1))[-1]
    assert len(last.context.ids) == 60
    np.testing.assert_allclose(last.probs, oracle(last.context.ids), atol=1e-4)


def test_branches_and_batches_do_not_disturb_each_other(gpt):
    short, long = (read(gpt, core.tokenize(gpt, text).ids) for text in (FRANCE, CAT))
    first = advance(gpt, [(short, 262), (short, 6342), (long, 13)])
    for context in first + advance(gpt, [(context, 11) for context in first]):
        np.testing.assert_allclose(context.next.probs, oracle(context.ids), atol=1e-4)


@pytest.mark.parametrize(
    ("prompt", "window", "dropped"),
    [(FRANCE, 6, 1), pytest.param(text_of(1023), None, 1, marks=pytest.mark.slow)],
    ids=["small", "whole"],
)
def test_the_window_slides(gpt, prompt, window, dropped):
    last = list(core.decode(gpt, prompt, 3, window=window))[-1].context
    assert last.dropped == dropped
    np.testing.assert_allclose(last.next.probs, oracle(last.ids[dropped:]), atol=1e-4)


def test_end_of_text_stops_the_run(gpt):
    steps = list(core.decode(gpt, "Follow him on Twitter at @jsmith.", 200, 1.0, seed=0))
    assert [step.token_id for step in steps].index(50256) == len(steps) - 1 < 199


@pytest.mark.slow
def test_a_fact_falls_out_of_the_window(gpt):
    text = "Maya's dog is called Biscuit. She took a walk with her dog, who is called"
    found = shrink_window(gpt, text, "Biscuit")
    assert found.probs[0] > 10 * found.probs[found.windows.index(10)]
    assert found.probs[3] == pytest.approx(
        oracle(found.tokens.ids[3:])[found.answer.ids[0]].item(), abs=1e-4
    )


def test_with_no_answer_given_the_top_guess_itself_is_followed(gpt):
    found = shrink_window(gpt, "He was flabberg")
    assert found.answer.labels == ("asted",)
    assert found.probs[0] == pytest.approx(oracle(found.tokens.ids).max().item(), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "per_token"), [(GPT2.name, 73_728), case(SMOL, 46_080), case(PYTHIA, 24_576)]
)
def test_the_real_cache_has_the_formula_s_size(name, per_token):
    model = load(name)
    assert fill_cache(model, FRANCE, 3).measured_bytes == [per_token * n for n in range(5, 9)]
    assert core.kv_cache_bytes(model.config.to_dict(), 1, dtype="float32") == per_token


def test_the_race_writes_the_same_tokens(gpt):
    race = race_cache(gpt, FRANCE, 6)
    assert (race.lengths, race.same_tokens) == ([6, 7, 8, 9, 10, 11], 6)
    assert race.largest_gap < 1e-4


def test_the_tree_keeps_tips_only():
    a, ab, ac = (tuple(map(Move, ids)) for ids in ([1], [1, 2], [1, 3]))
    assert with_path([a], ab) == (ab,)
    assert with_path([ab], a) == (ab,)
    assert with_path([ab], ac) == (ab, ac)
    many = [(Move(token),) for token in range(10, 10 + MAX_BRANCHES)]
    assert with_path(many, a) == (*many[1:], a)


def test_bad_arguments_are_refused_at_the_call(gpt, bert):
    for model, options in (
        (gpt, {"steps": -1}),
        (gpt, {"window": 0}),
        (gpt, {"top_p": 3}),
        (bert, {}),
    ):
        with pytest.raises(core.InputError):
            core.decode(model, FRANCE, **options)


def test_a_repetition_penalty_writes_what_generate_does(gpt):
    ids = tokenizer()(FRANCE, return_tensors="pt").input_ids
    expected = plain().generate(ids, max_new_tokens=8, do_sample=False, repetition_penalty=1.05)
    steps = core.decode(gpt, FRANCE, repetition_penalty=1.05)
    assert [step.token_id for step in steps] == expected[0, ids.shape[1] :].tolist()


def test_ordinary_prompts_do_not_share_one_freak_draw(gpt):
    prompts = FRANCE, "Once upon a time, there was a", "My favourite food is", "The weather today"
    drawn = [next(core.decode(gpt, prompt, temperature=1.0)).token_id for prompt in prompts]
    assert len(set(drawn)) == len(prompts)
