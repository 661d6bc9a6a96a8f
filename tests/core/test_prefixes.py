"""A start that was read before is not read again, and nobody can tell from the numbers."""

import numpy as np
import pytest
import torch

import core
from core.decoding import advance, read
from core.decoding_checks import fill_cache, race_cache
from core.inside import record
from core.leaks import leak_test
from core.network import keeper, prefixes
from core.parallel_checks import prefix_check, shift_check
from core.pauses import listening
from tests.shared import CAT, ROBOT, plain, tokens_run
from tests.tiny_models import save_tiny

START = f"{CAT}. {ROBOT}."  # 19 tokens
FAMILIES = {
    "gpt2": {},
    "mistral": {"sliding_window": 24},
    "gemma3_text": {"sliding_window": 9, "layer_types": ["sliding_attention", "full_attention"]},
}


@pytest.fixture(autouse=True)
def nothing_read_yet():
    prefixes.forget()


@pytest.fixture(scope="module", params=FAMILIES)
def tiny(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    network = save_tiny(folder, request.param, **FAMILIES[request.param])
    return core.load_model(str(folder)), network


def test_any_history_gives_the_numbers_of_plain_transformers(tiny):
    model, network = tiny
    rng, text, held = np.random.default_rng(0), "", []
    for _ in range(120):  # cut the text anywhere, add to it, and ask for anything
        kept = rng.choice([len(text), len(text), rng.integers(len(text) + 1)])
        added = "".join(rng.choice(list("abcdefgh"), rng.choice([0, 1, 2, 20, 60])))
        text = (text[:kept] + added).ljust(2, "a")[:120]
        ids = core.tokenize(model, text).ids
        expected = network(torch.tensor([ids]), output_attentions=True)
        logits, weights = expected.logits[0], expected.attentions[0][0, 3]
        match rng.integers(4):
            case 0:
                held.append((core.attend(model, text), weights))
            case 1:
                found, log_probs = core.predict_all(model, text), logits.log_softmax(-1)
                wanted = log_probs[range(len(ids) - 1), ids[1:]]
                np.testing.assert_allclose(found.log_probs, wanted, atol=1e-5)
                np.testing.assert_allclose(found.top_probs[:, 0], log_probs.amax(1).exp(), 1e-5)
                found.log_probs[:] = found.top_probs[:] = 0  # they are the caller's own
            case 2:
                (context,) = advance(model, [(read(model, ids[:-1]), ids[-1])])
                np.testing.assert_allclose(context.next.logits, logits[-1], atol=1e-5)
                newest = torch.cat(expected.attentions)[:, :, -1].mean(1)
                np.testing.assert_allclose(context.attended, newest, atol=1e-6)
            case 3:
                at = int(rng.integers(len(ids) - 1))
                traced = record(model, ids, range(at, at + 2))
                np.testing.assert_allclose(traced.prediction(at).logits, logits[at], atol=1e-5)
                np.testing.assert_allclose(traced.heads[0].weights(3), weights, atol=1e-6)
                embedding = network.get_input_embeddings()(torch.tensor(ids[at + 1]))
                np.testing.assert_allclose(traced.vector("token", at + 1), embedding)
    for run, weights in held:  # no later pass has written over them
        np.testing.assert_allclose(run.weights(0, 3), weights, atol=1e-6)


def test_only_the_changed_end_is_read(gpt):
    ids = core.tokenize(gpt, START + " It fell").ids
    core.predict_all(gpt, START + " It was red")
    with tokens_run(gpt) as counts:
        scored = core.predict_all(gpt, START + " It fell")
        read(gpt, (*ids, 13, 632))
    assert counts == [2, 2]
    expected = plain()(torch.tensor([ids]), labels=torch.tensor([ids])).loss
    assert scored.loss == pytest.approx(expected.item(), abs=1e-4)

    with tokens_run(gpt) as counts:
        core.attend(gpt, START + " It was red")  # the passes above kept no queries
        core.attend(gpt, START + " It fell")
        record(gpt, ids, range(2, 5))
    assert counts == [22, 1, 3]


def test_an_experiment_on_the_mask_or_the_cache_reads_everything(gpt, bert):
    core.attend(gpt, START), core.predict_all(gpt, START), core.attend(bert, START)
    with tokens_run(gpt) as counts:
        assert leak_test(gpt, START, 18, "box").earlier_moved == 0
        for mask in "causal", "bidirectional":
            core.attend(gpt, START, mask), core.predict_all(gpt, START, mask)
        core.predict_all(gpt, START, off=[(0, 0)])
        shift_check(gpt, START)
        fill_cache(gpt, START, 1)
        race_cache(gpt, START, 1)
    assert counts == [19] * 8 + [19, 1] + [19, 1, 20]
    with tokens_run(bert) as counts:
        run = core.attend(bert, START)
    assert counts == [len(run.tokens)]


def test_each_prefix_has_its_own_whole_pass(tiny):
    model, _ = tiny
    core.predict_all(model, ROBOT)
    with tokens_run(model) as counts:
        prefix_check(model, ROBOT)
    assert counts == [len(ROBOT), *range(1, len(ROBOT) + 1), len(ROBOT), len(ROBOT)]


def test_a_seed_writes_the_same_text_whatever_came_before(gpt):
    def written():
        return [step.token_id for step in core.decode(gpt, START + " Then", 4, 1.0, seed=5)]

    first = written()
    prefixes.forget()
    core.attend(gpt, START + " It was red")
    with tokens_run(gpt) as counts:
        assert written() == first
    assert counts == [1] * 4


def test_a_pass_that_is_stopped_leaves_nothing_to_reuse(tiny):
    model, network = tiny
    ids, pauses = tuple(range(10, 50)), iter([None])
    read(model, ids[:30])
    with listening(lambda _: next(pauses)), pytest.raises(StopIteration):
        read(model, ids)
    assert prefixes.unread(model, ids) == 10
    expected = network(torch.tensor([ids])).logits[0, -1]
    np.testing.assert_allclose(read(model, ids).next.logits, expected, atol=1e-5)


def test_only_the_newest_caches_are_held(tiny, monkeypatch):
    model, _ = tiny
    texts = [tuple(range(start, start + 30)) for start in range(5)]
    monkeypatch.setattr(keeper, "current", keeper.Keeper())  # importing the app replaces it
    held = read(model, texts[0])
    monkeypatch.setattr(keeper, "MAX_BYTES", 2 * held.cache.store.nbytes)
    for ids in texts[1:]:
        read(model, ids)
    assert [prefixes.unread(model, ids) for ids in texts] == [0, 30, 30, 0, 0]
