import re

import pytest

from explorer.lessons.catalog import LESSONS
from explorer.lessons.reading import SHOWN
from explorer.lessons.settings import ANSWER, CLICKER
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
        for stop, right in zip(LESSONS["lecture"].stops, RIGHT.split(), strict=True)
    ],
)
def test_each_stop_finds_the_right_answer_and_explains_each_wrong_one(stop, right):
    student = visit(stop.page, lesson=stop.id)
    assert student.texts(".outcome") == [] and not (student.notes or student.problems)
    for given, (said, reason) in stop.choices.items():
        student.act(CLICKER("reset"), ANSWER(given))
        assert student.texts(".choice.right") == [f"✓ {stop.choices[right].says}"]
        assert not (student.notes or student.problems)
        if given != right:
            assert student.texts(".choice.wrong") == [f"✗ {said}"]
            assert reason and student.texts(".reason") == [re.sub(r"\[\[|]]", "", reason)]
    assert SHOWN not in stop.choices
