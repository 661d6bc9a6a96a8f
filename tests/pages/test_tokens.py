import random
import re

import pytest

from core.catalog import BERT, CATALOG, GPT2
from core.embeddings import in_a_sentence, nearest
from core.errors import ModelError
from core.loading import hub
from core.meanings import follow
from core.text.merges import replay, split
from explorer.runtime import library
from explorer.site import PAGES
from explorer.ui.settings import GPT_MODEL
from explorer.views.tokens import meanings, neighbours, splitting
from explorer.views.tokens import settings as s
from tests.pages.visiting import assert_sample_prints_the_result, parse, visit
from tests.shared import AWKWARD, CAT, MODERN, PYTHIA, SMOL, cases, load, text_of, tokenizer

# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [
    {"plain": "1"},
    {"mode": "bert", "text": s.EXAMPLES[3].text},
    {"panel": "neighbours", "ask": "arithmetic"},
    {"panel": "context", "mode": "bert", "third": ""},
]


def verdict_of(html):
    return parse(html).all(".verdict")[0].text


@pytest.fixture
def newcomer(monkeypatch):
    """A student on the page, on a server that has nothing in memory from here on."""
    student = visit("tokens")
    monkeypatch.setattr(library, "_loadings", {})
    monkeypatch.setattr(library, "_tokenizers", {})
    return student


def test_it_opens_on_the_merges_of_strawberry_and_a_click_chooses_another_word():
    student = visit("tokens")
    assert list(PAGES)[1] == "tokens"
    assert student.texts(".ladder .final") == ["st", "raw", "berry"]
    assert "10 bytes, and after 7 merges it is 3 tokens" in student.verdict
    assert student.click("␣many").texts(".ladder .final") == ["␣many"]
    assert "“many” matches one whole token" in student.act(s.MODE.to("bert")).verdict


def test_a_first_look_has_the_tokens_alone_and_a_click_shows_their_merges():
    student = visit("tokens", text="Strawberries are sweet", plain="1")
    assert student.texts(".chip bdi") == ["St", "raw", "berries", "␣are", "␣sweet"]
    assert "merge" not in student.verdict and not student.texts(".ladder")
    assert student.click("␣are").texts(".ladder .final") == ["␣are"]


def test_splitting_needs_no_weights_and_one_failure_takes_nothing_else(newcomer, monkeypatch):
    fetch_config = hub.fetch_config

    def without_bert(source, *args):
        if source == BERT.name:
            raise ModelError("The hub cannot be reached.")
        return fetch_config(source, *args)

    monkeypatch.setattr(hub, "is_downloaded", lambda _: False)
    monkeypatch.setattr(hub, "fetch_config", without_bert)
    student = newcomer.act()
    assert "into 11 tokens" in student.verdict
    student.click("Compare")
    assert student.problems == ["The hub cannot be reached."] and "11 tokens" in student.text
    monkeypatch.setattr(hub, "fetch_config", fetch_config)
    assert "GPT-2 small needs the fewest tokens: 11" in student.click("Try again").verdict
    assert not library._loadings


@pytest.mark.slow
def test_each_distinct_tokenizer_is_compared_once_with_no_weights(newcomer):
    chat_model = GPT_MODEL.to(CATALOG[f"{SMOL}-Instruct"])
    student = newcomer.act(chat_model).click("Compare").click("Add the other")
    different = {tokenizer(name).backend_tokenizer.to_str() for name in CATALOG}
    assert len(student.texts("section .meter")) == len(different) and not library._loadings
    for name, original in s.SHARED_TOKENIZERS.items():
        assert tokenizer(name).get_vocab() == tokenizer(original).get_vocab()


def test_a_text_longer_than_the_context_is_still_counted():
    student = visit("tokens", text=text_of(2_500))
    assert "into 2,500 tokens" in student.verdict and "context of 1,024" in student.verdict
    assert "500 more tokens" in student.text
    assert "BERT-base needs 2,502" in student.click("Compare").verdict


def test_each_language_gets_its_cost():
    student = visit("tokens").click("Four languages")
    costs = [len(tokenizer()(line).input_ids) for line in s.EXAMPLES[3].text.splitlines()]
    assert student.texts(".meter .value") == [f"{cost} tokens" for cost in costs]
    assert f"Line 3 takes {costs[2] / costs[0]:.1f} times as many as line 1" in student.verdict


def test_a_clicked_neighbour_is_that_very_token():
    student = visit("tokens", panel="neighbours")
    assert "␣cat is ␣Cat, at 0.71" in student.verdict and "word is ␣dog" in student.verdict
    assert "nearest to cat is" in student.click("Show the neighbours of cat").verdict
    assert "nearest to ␣dog is" in student.act(s.WORD.to("dog")).verdict
    assert "␣king itself, at 0.78" in student.click("king − man").verdict
    assert "␣queen come first, at 0.71" in student.verdict


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"text": "<|endoftext|>"}, "looked up whole"),
        ({"text": "🍕", "mode": "bert"}, "cannot spell “🍕”"),
        ({"panel": "compare", "text": "🍕"}, "that part is lost"),
        ({"panel": "neighbours", "word": "antidisestablishment"}, "average of the pieces"),
        ({"panel": "map"}, "keeps 41%"),
        ({"panel": "map", "words": "a, b, a"}, "this list has 2"),
        ({"panel": "context"}, "position 8 in both"),
        ({"panel": "context", "second": "A bank"}, "already gets different inputs"),
        ({"panel": "context", "second": "Bank"}, "two different tokens"),
        ({"panel": "context", "first": "A bank is", "second": "A bank was"}, "cannot read ahead"),
        ({"panel": "context", "follow": "bat"}, "“bat” is not in the sentence"),
    ],
)
def test_each_state_gets_its_own_sentence(settings, said):
    assert said in visit("tokens", **settings).text


@pytest.mark.parametrize("name", cases(GPT2.name, BERT.name, SMOL, PYTHIA, MODERN))
def test_the_verdicts_agree_with_their_numbers(name):
    model, rng = load(name), random.Random(0)
    vocabulary, words = model.vocabulary, f"{CAT} king Paris France Italy slowly".split()
    for text in filter(str.strip, AWKWARD.values()):
        found = split(vocabulary, text)
        at = rng.randrange(len(found.tokens))
        said = verdict_of(splitting.split(found, replay(found, at), at))
        assert f"into {len(tokenizer(name).tokenize(text))} token" in said
    for _ in range(4):
        three = [in_a_sentence(vocabulary, word) for word in rng.sample(words, 3)]
        before, after = nearest(model, three[0].ids), nearest(model, *(w.ids for w in three))
        said = verdict_of(neighbours.of_a_sum(vocabulary, three, before, after))
        assert ("itself" in said) == any(after.cosines.argmax() in word.ids for word in three)
        assert f"at {after.cosines.max():.2f}" in said
    for label, sentences in s.MEANINGS.items():
        a, b, c = (follow(model, one, label.partition(",")[0]) for one in sentences)
        said = verdict_of(meanings.meanings(model, [a, b, c]))
        if model.causal and "after it" in label:
            assert "never part" in said and a.likeness(b) == pytest.approx(1)
        else:
            lowest, layer = re.search(r"to (\S+) after layer (\d+)", said).groups()
            assert lowest == f"{a.likeness(b)[2 + int(layer)]:.2f}" == f"{a.likeness(b).min():.2f}"
            assert f"after {sum(a.likeness(c)[2:] > a.likeness(b)[2:])} of the" in said


def test_the_code_tab_opens_on_the_last_view():
    student = visit("tokens", panel="map").click("Code")
    assert student.texts("samp") == ["the map keeps 41%"]


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        *((sample, {}) for sample in ("split", "steps", "compare", "arithmetic")),
        ("steps", {"mode": "bert", "text": "Tokenization"}),
        *(
            pytest.param(sample, settings, marks=pytest.mark.slow)
            for sample in ("neighbours", "map", "context")
            for settings in ({"model": GPT2.name}, {"model": MODERN})
        ),
    ],
)
def test_the_code_samples(sample, settings):
    assert_sample_prints_the_result(
        "tokens", sample=sample, **{"text": AWKWARD["quotes in code"] + " strawberries"} | settings
    )
