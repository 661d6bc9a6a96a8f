import math
import random
import re

import pytest

import core
from explorer.views.parallel import comparison, picture
from explorer.views.parallel import settings as s
from tests.pages.visiting import (
    assert_frames_equal_answers,
    assert_sample_prints_the_result,
    parse,
    visit,
)
from tests.shared import AWKWARD, CAT, DESIGNS, cases, load

PARAGRAPH = s.EXAMPLES[2].text
HEBREW = "החתול ישב על השטיח"
# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [{"text": PARAGRAPH, "at": 30}, {"panel": "compare", "second": HEBREW}]


def test_each_row_names_the_real_next_token():
    student = visit("parallel")
    assert student.texts(".stat b") == ["5 of 10", "7 of 10", "3.42", "30.5"]
    (figure,) = student.figures
    reals = [row[1] for row in figure["table"]["rows"]]
    assert reals == [*(f"␣{word}" for word in CAT.split()[1:]), None]
    written = [trace["text"] for trace in figure["data"] if "text" in trace]
    assert [*(f"<b>{word}</b>" for word in CAT.split()[1:]), "?"] in written
    assert "came cat. The model ranked it 1,614th" in student.act(s.AT.to(0)).verdict
    assert "not scored" in student.act(s.AT.to(10)).verdict


def test_a_position_stays_on_its_word():
    student = visit("parallel", at=5).act(s.TEXT.to("Yesterday, " + CAT))
    assert "After mat came and" in student.verdict


def test_the_comparison_gives_the_likelier_text_and_explains_the_lower_loss():
    student = visit("parallel", compare=1)
    assert "3.42 against 5.43" in student.verdict and student.address == {"panel": "compare"}
    student.click("A repeated word")
    assert {"−60.8", "−24.2"} <= set(student.texts(".stat b"))
    assert "second text is likelier" in student.verdict and "is an average" in student.verdict
    assert "second" not in student.act(s.PANEL.reset()).address


def test_an_error_in_one_box_leaves_the_other_s_result():
    student = visit("parallel", panel="compare", text="Hello")
    assert "two tokens" in student.problems[0] and "5.43" in student.texts(".stat b")
    student.act(s.TEXT.reset(), s.SECOND.to(""))
    assert student.problems == ["Type a few words to begin."] and "3.42" in student.texts(".stat b")


def test_prose_shows_whole_characters_in_its_own_direction():
    student = visit("parallel", text=HEBREW)
    (prose,) = student.root.all(".running p")
    assert prose.text == HEBREW + "?" and prose.attributes["dir"] == "auto"
    assert "learned mostly English" in student.text
    student.act(s.TEXT.to("مرحبا بالعالم"))  # Safari joins letters only within one element
    assert [*filter(None, student.texts(".running p span"))] == ["مرحبا", "بالعالم", "?"]
    assert student.texts(".outlined") == ["مرحبا"]
    assert "pieces of a character" in student.act(s.TEXT.to(AWKWARD["emoji"])).text
    assert not student.act(s.TEXT.reset()).texts(".hint")


def test_the_experiments_come_out_either_way():
    student = visit("parallel", panel="passes", text="The cat sat on")
    assert "guesses are the same" in student.verdict
    assert "They disagree" in student.act(s.MASK.to("bidirectional")).verdict
    assert "a shift by 1" in student.act(s.PANEL.to("shift") | s.TEXT.reset()).verdict
    student.act(s.PANEL.to("table"))
    assert "3.4192" in student.verdict and "(11, 50257)" in student.texts(".stat b")


@pytest.mark.parametrize("name", cases(*DESIGNS))
def test_verdicts_agree_with_their_numbers(name):
    model, rng = load(name), random.Random(0)
    texts = []
    for _ in range(6):
        text = " ".join(rng.choices(CAT.split()[: rng.choice([2, 11])], k=rng.randint(2, 9)))
        found = core.predict_all(model, text)
        for at, rank in enumerate(found.ranks):
            scored = picture.Scored(model.vocabulary, found, s.AT, at)
            said = parse(picture.position_in_words(scored)).text
            assert "the model's top guess" in said if rank == 1 else f"it {rank:,}" in said
        texts.append(comparison.Compared(scored, core.log_probability(model, text)))
    for first in texts:
        for second in texts:
            said = parse(comparison.finding(first, second)).text
            if first.found.tokens == second.found.tokens:
                assert "the same" in said
                continue
            gap = first.log_probability - second.log_probability
            assert f"the {'first' if gap > 0 else 'second'} text is likelier" in said
            assert ("also has" in said) == ((gap > 0) == (first.found.loss < second.found.loss))
            if factor := re.search(r"factor of (?:about )?([\d,]+(\.\d+)?)", said):
                assert math.log(float(factor[1].replace(",", ""))) == pytest.approx(
                    abs(gap), abs=0.06
                )
            else:
                assert f"{int(abs(gap) / math.log(10)) + 1} digits" in said


def test_the_paragraph_opens_on_the_penguin():
    assert "After wet came pengu" in visit("parallel").click("A paragraph").verdict


def test_the_sample_prints_the_loss():
    assert_sample_prints_the_result("parallel", text=AWKWARD["quotes in code"])


def test_frames_equal_answers():
    assert_frames_equal_answers("parallel", text="The cat sat")
    assert_frames_equal_answers("parallel", panel="compare", text="The cat", second="a 🍕")
