"""What a slow experiment reports on its way never contradicts what it ends with."""

import numpy as np
import pytest

import core
from core.chat import answers
from core.decoding_checks import race_cache, shrink_window, temperature_samples
from core.parallel_checks import prefix_check
from core.pauses import listening
from core.sampling import Sampler
from tests.shared import FRANCE


def watched(function, *args):
    partials = []
    with listening(None, lambda partial, _: partials.append(partial)):
        whole = function(*args)
    assert partials and {type(partial) for partial in partials} == {type(whole)}
    return partials, whole


@pytest.mark.parametrize(
    ("function", "args", "fields"),
    [
        (core.influence, (), ["without"]),
        (shrink_window, (), ["probs"]),
        (prefix_check, (), ["gaps", "top_probs"]),
        (race_cache, (3,), ["cached_seconds", "uncached_seconds"]),
    ],
)
def test_each_number_is_still_to_come_or_final(gpt, monkeypatch, function, args, fields):
    monkeypatch.setattr("core.causes._TOKENS_A_BATCH", 8)
    partials, whole = watched(function, gpt, FRANCE, *args)
    for field in fields:
        final = np.array(getattr(whole, field))
        so_far = np.array([getattr(partial, field) for partial in partials])
        assert np.isfinite(final).all() and ((so_far == final) | np.isnan(so_far)).all()
        pending = [np.isnan(numbers).sum() for numbers in so_far]
        assert pending == sorted(pending, reverse=True) and pending[0] > pending[-1] > 0


def test_a_text_only_grows(gpt):
    partials, whole = watched(temperature_samples, gpt, FRANCE, Sampler(), (1.0,), 1)
    (ids,) = whole[1.0]
    assert {part[1.0][0] for part in partials} == {ids[:length] for length in range(len(ids))}

    partials, (whole,) = watched(answers, gpt, [(ids, Sampler())], 3)
    assert {(part.ids, part.probs) for (part,) in partials} == {
        (whole.ids[:length], whole.probs[:length]) for length in range(3)
    }
