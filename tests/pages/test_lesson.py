"""What our lessons say: each answer is the model's, and the picture holds each number."""

import json
import re

import pytest
import torch

from core.catalog import GPT2
from core.head_jobs import find_heads, induction_and_others
from explorer.lessons.catalog import BUILT_IN, LESSONS, find
from explorer.lessons.lesson import Choice, Stop
from explorer.lessons.measures import MEASURES
from explorer.lessons.rehearsal import rehearse
from explorer.ui.words import chance, term
from explorer.views.mask.settings import OFF
from tests.lesson_answers import RIGHT
from tests.pages.visiting import parse, visit
from tests.shared import load, plain, tokenizer

STOPS = [stop for name in BUILT_IN for stop in LESSONS[name].stops]
QUICK = "tour:tokens", "tour:guess", "tour:mask", "lecture:space"
NUMBER = re.compile(r"(?<!GPT-)<?\d+(?:[,.]\d+)*%?")
# What bookmarks hold.
BOOKMARKED = (
    "tokens.paris.the.beautiful rule.all.before.past infinity.none.some sink.first.neighbour.self "
    "leak.zero.little.lot lift.no.yes parallel.one.fewer.all shift.0.1.2 prefixes.same.worse "
    "greedy.loop.fresh temperature.top.set.neither space.same.gone window.kept.lost "
    "shapes.bd.btd.btv sizes.bert.gpt.same ledger.attention.feed-forward.token "
    "tying.causal.pair.other cache.all.query.new heads.doubles.same twins.cheater.masked"
)


def revealed(stop):
    return rehearse(stop, revealed=True, download=True, notice=lambda *_: None)


def numbers_on(page):
    """Those written on a page, or in its charts."""
    charts = [json.loads(plot.attributes["figure"]) for plot in page.all("x-plot")]
    texts = [
        *(child for part in page.walk() for child in part.children if isinstance(child, str)),
        *(str(trace.get("text")) for chart in charts for trace in chart["data"]),
        *(note["text"] for chart in charts for note in chart["layout"].get("annotations", ())),
        *(str(chart["layout"]["yaxis"].get("ticktext")) for chart in charts),
        "".join(token.text for token in page.all(".rated bdi")),  # a year is several tokens
    ]
    return set(NUMBER.findall(" ".join(texts)))


@pytest.mark.parametrize(
    "stop",
    [pytest.param(s, id=s.key, marks=() if s.key in QUICK else pytest.mark.slow) for s in STOPS],
)
def test_a_reveal_finds_the_right_answer_and_shows_the_numbers_that_it_quotes(stop):
    scene = revealed(stop)
    assert scene.problems == [] and scene.outcome.right == RIGHT[stop.key]
    page, said = parse("".join(scene.blocks)), parse(scene.outcome.say(stop.explain)).text
    assert len(page.all(".picture")) == 1 and "{" not in said
    assert set(NUMBER.findall(said)) <= numbers_on(page)


@pytest.mark.parametrize("stop", STOPS, ids=lambda stop: stop.key)
def test_a_stop_has_all_its_words(stop):
    assert stop.look and stop.explain and stop.remember
    reasons = {name: why_not for name, (_, why_not) in stop.choices.items() if why_not}
    assert reasons.keys() == stop.choices.keys() - {RIGHT[stop.key]}
    unfilled = " ".join([stop.look, stop.ask, stop.remember, *map("".join, stop.choices.values())])
    assert "{" not in unfilled
    for word in re.findall(r"\[\[(.+?)]]", unfilled + stop.explain):
        assert term(word)  # it raises for one that the glossary lacks


def test_bookmarked_stops_and_choices_keep_their_names():
    for id, *choices in (listed.split(".") for listed in BOOKMARKED.split()):
        assert set(find(id).choices) == set(choices)


def test_every_measure_is_tried_by_a_lesson():
    assert {stop.measure for stop in STOPS} - {None} == set(MEASURES)


def test_the_heads_that_the_lesson_switches_off_are_the_strongest_induction_heads():
    strongest, _ = induction_and_others(find_heads(load(GPT2.name)))
    assert OFF.parse(find("chat:off").after["off"]) == strongest


@pytest.mark.parametrize(
    ("page", "text", "words"),
    [
        ("decoding", "Ich wohne in Berlin und spreche", ("Französisch", "Deutsch")),
        ("", "He moved to New", ("York City", "Yorkshire pudding", "Zealand")),
        ("", "猫は庭で寝てい", ("ます", "犬")),
    ],
)
def test_top_guess_rates_whole_choices_as_plain_transformers_does(page, text, words):
    prompt = tokenizer().encode(text)

    def probability(spelling):
        ids = tokenizer().encode(spelling)
        probs = plain()(torch.tensor([prompt + ids])).logits[0, len(prompt) - 1 : -1].softmax(-1)
        return float(probs[range(len(ids)), ids].prod())

    expected = {f"c-{n}": max(map(probability, (w, " " + w))) for n, w in enumerate(words)}
    choices = dict(zip(expected, map(Choice, words), strict=True))
    stop = Stop("tour", "own", "Own", page, {"text": text}, "", "?", choices, measure="top_guess")
    outcome = revealed(stop).outcome
    assert outcome.right == max(expected, key=expected.get)
    for name, share in expected.items():
        assert outcome.fields[f"{name.replace('-', '_')}_share"] == chance(share)


def test_the_home_page_invites_a_newcomer_into_the_tour():
    student = visit("").click("New here?")
    assert student.texts(".lesson h2") == [LESSONS["tour"].stops[0].title]
