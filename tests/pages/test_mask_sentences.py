"""Each sentence of the mask page against its own numbers, over seeded texts."""

import random
from dataclasses import replace

import numpy as np
import pytest

import core
from core.catalog import BERT, CATALOG
from core.leaks import leak_test
from explorer.ui.words import chance, named, percent, signed
from explorer.views.mask import breaking, leak, sentences
from explorer.views.mask import settings as s
from explorer.views.mask.audit import Audit
from tests.pages.visiting import parse
from tests.shared import CAT, DESIGNS, MODERN, ROBOT, cases, load

WORDS = f"{CAT} {ROBOT} , . 1990 naïve".split()


@pytest.fixture(scope="module", params=cases(*DESIGNS, BERT.name, MODERN))
def name(request):
    """Both tests take each model in turn, so that it loads once."""
    return request.param


def texts(rng, count):
    return [" ".join(rng.choices(WORDS, k=rng.randint(2, 12))) for _ in range(count)]


def said(html):
    return parse(html).text


def test_the_row_and_the_cell(name):
    rng, model = random.Random(0), load(name)
    for text in texts(rng, 4):
        run = core.attend(model, text)
        size, labels = len(run.tokens), run.tokens.labels
        for _ in range(20):
            row, column = rng.randrange(size), rng.randrange(size)
            place = rng.randrange(len(run)), rng.choice([None, *range(len(run.layers[0]))])
            audit = Audit(s.GPT, CATALOG[name], run.tokens, run, "rule", row, column, *place)
            rows, cells = (
                {stage: said(write(replace(audit, stage=stage))) for stage in s.STAGE.options}
                for write in (lambda at: sentences.finding([at]), sentences.pair_sentence)
            )
            scores, weights = run.scores(*place, [row])[0], run.weights(*place, [row])[0]
            weights = weights.astype(float)
            readable = row + 1 if model.causal else size
            best, most = (
                "itself" if at == row else said(named(labels[at]))
                for at in (scores.argmax(), weights.argmax())
            )
            some = f"all {size} tokens" if readable == size else f"{readable} of the {size} tokens"
            assert some in rows["rule"] and some in rows["masked"]
            assert f"{signed(scores.max())}, to {best}." in rows["scores"]
            assert f"to {most}: {chance(weights.max(), readable)}." in rows["weights"]
            assert signed(scores[column]) in cells["scores"]
            assert signed(scores[column]) in cells["masked"]
            blocked = column >= readable
            assert ("may not" in cells["rule"]) == ("−∞" in cells["masked"]) == blocked
            share = "exactly 0" if blocked else chance(weights[column], readable)
            assert share in cells["weights"]


def test_the_experiments(name):
    rng, model = random.Random(1), load(name)
    ways = [way for way in breaking.WAYS.values() if (way.side is s.GPT) == model.causal]
    for text, way in zip(texts(rng, 2), ways * 2, strict=False):
        runs = core.attend(model, text), core.attend(model, text, way.mask)
        for run in runs:
            found = leak_test(model, text, rng.randrange(1, len(run.tokens)), "box", run.mask)
            verdict = said(leak.result([leak.Tested(way.side, name, found)]))
            moved = np.count_nonzero(found.moved[: found.position])
            assert ("Nothing leaks" in verdict) == ("exactly 0" in verdict) == (moved == 0)
            assert ("flows backward" in verdict) == (moved > 0)
        shares = [run.future_share() for run in runs]
        verdict = said(breaking.weights_finding(way, shares))
        assert f"Now they get {percent(shares[1]) if model.causal else 'none'}." in verdict
        if model.causal:
            intact, broken = (core.predict_all(model, text, run.mask) for run in runs)
            verdict = said(breaking.cheating(way, name, intact, broken, model.vocabulary.label))
            assert f"from {intact.loss:.2f} to {broken.loss:.2f}" in verdict
            assert ("loss falls" in verdict) == (broken.loss < intact.loss)
            for found in intact, broken:
                assert f"({chance(float(found.top_probs[-1, 0]))})" in verdict
