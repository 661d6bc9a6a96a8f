import re

import pytest

from explorer.lessons.settings import ANSWER, SHOWN
from explorer.lessons.stops import STOPS
from explorer.ui.settings import LESSON
from tests.pages.visiting import visit

RIGHT = (
    "the past some first zero yes fewer 1 same loop set gone lost btd same feed-forward pair new "
    "same masked"
)
QUICK = "tokens", "rule", "space"


@pytest.mark.parametrize(
    ("stop", "right"),
    [
        pytest.param(stop, right, id=stop.id, marks=() if stop.id in QUICK else pytest.mark.slow)
        for stop, right in zip(STOPS.values(), RIGHT.split(), strict=True)
    ],
)
def test_each_stop_finds_the_right_answer_and_explains_each_wrong_one(stop, right):
    student = visit(stop.page, lesson=stop.id)
    assert student.texts(".outcome") == [] and not (student.notes or student.problems)
    for given, (said, reason) in stop.choices.items():
        student.act(ANSWER(given))
        assert student.texts(".choice.right") == [f"✓ {stop.choices[right][0]}"]
        assert not (student.notes or student.problems)
        if given != right:
            assert student.texts(".choice.wrong") == [f"✗ {said}"]
            assert reason and student.texts(".reason") == [re.sub(r"\[\[|]]", "", reason)]
    assert SHOWN not in stop.choices


def test_resuming_goes_to_the_first_stop_without_an_answer():
    student = visit("", answers="tokens.the").act(LESSON())
    assert student.texts(".lesson h2") == [STOPS["rule"].title]
    assert "no such stop" in student.act(LESSON("nowhere")).notes
    assert "answers" not in student.act(LESSON("restart")).address
