import pytest

import core
from core.branches import MAX_STEPS
from explorer.views.decoding import settings as s
from tests.pages.visiting import (
    assert_frames_equal_answers,
    assert_sample_prints_the_result,
    visit,
)
from tests.shared import AWKWARD, FRANCE, SMOL

# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [
    {"steps": "262.f290", "branches": "262.13_f11", "panel": "branches"},
    {"temperature": 1.3, "top_k": 3, "repetition_penalty": 1.1, "word": "Paris", "window": 3},
]
CODE_WORD = s.EXAMPLES[-1].text


def written(student):
    return "".join(span.text for span in student.root.all(".written span")[:-1])


def test_steps_write_what_core_decodes(gpt):
    settings = {"temperature": 0.9, "min_p": 0.05, "repetition_penalty": 1.05, "seed": 3}
    ids = [step.token_id for step in core.decode(gpt, FRANCE, 6, **settings)]
    student = visit("decoding", **settings).act(s.STEP(4), s.STEP(), s.STEP(), s.STEP(), s.BACK())
    assert written(student) == gpt.vocabulary.text(ids)
    assert written(visit("decoding", **student.address)) == written(student)


def test_a_click_right_after_typing_is_not_lost():
    student = visit("decoding")
    force = student.root.all(".overlay button")[4].action
    assert written(student.act(s.SEED.to(9), force)) == " Paris"
    assert student.address["seed"] == "9"


def test_a_step_keeps_the_window_that_it_was_taken_with():
    student = visit("decoding", panel="branches").act(s.STEP(8))
    log = student.texts(".log tbody tr")
    assert student.act(s.WINDOW.to(2)).texts(".log tbody tr") == log
    assert visit("decoding", **student.address).texts(".log tbody tr") == log
    ranks = {row.all("td")[2].text for row in student.act(s.STEP()).root.all(".log tbody tr")}
    assert ranks == {"1"}


def test_a_link_of_version_1_takes_its_steps_with_its_window(gpt):
    (step,) = core.decode(gpt, FRANCE, 1, window=2)
    student = visit("decoding", window=2, steps=step.token_id, panel="branches")
    assert student.act(s.WINDOW.reset()).texts(".log tbody td")[2] == "1"


@pytest.mark.slow
def test_the_samples_cannot_read_what_fell_out_of_the_window(monkeypatch):
    monkeypatch.setattr("core.decoding_checks._TOKENS_REREAD", 360)  # four tokens in that window
    assert "tiger" in visit("decoding", text=CODE_WORD, panel="temperatures").texts(".samples")[0]
    student = visit("decoding", text=CODE_WORD, panel="temperatures", window=10)
    assert "tiger" not in student.texts(".samples")[0] and "window is set to 10" in student.text


@pytest.mark.slow
def test_the_window_and_the_followed_word_go_with_their_text():
    student = visit("decoding", panel="window", answer_word="Paris", window=3)
    assert "answer_word" not in student.act(s.PANEL.reset()).address
    student.act(s.TEXT.to("Dogs bark"), s.PANEL.to("window"))
    assert student.address.keys() == {"text", "panel"}


@pytest.mark.slow
def test_a_looked_up_word_is_offered_in_both_spellings_the_likelier_first():
    quoted = visit("decoding", text='He said "', word="Hello")
    assert quoted.texts("#lookup .chip") == ["Hello", "␣Hello"]
    student = visit("decoding", word="Paris")
    assert student.texts("#lookup span")[0].startswith("␣Paris is 5th, at 3.2%")
    assert written(student.click("Force it")) == " Paris"


@pytest.mark.slow
def test_the_marker_lies_in_the_winner_s_stretch_and_rolls_again():
    student, markers = visit("decoding").click("Roll dice"), set()
    for _ in range(6):
        stretches = student.root.all(".stretch")
        widths = [float(x.attributes["style"][6:-1]) / 100 for x in stretches]
        at = stretches.index(*student.root.all(".stretch.chosen"))
        marker = float(student.root.all(".marker")[0].attributes["style"][5:])
        assert sum(widths) == pytest.approx(1, abs=1e-3)
        assert sum(widths[:at]) - 1e-3 <= marker <= sum(widths[: at + 1]) + 1e-3
        markers.add(marker)
        student.click("Roll again")
    assert len(markers) == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"temperature": 100, "top_p": 1e-9}, "leave only the"),
        ({"text": "a b a b a b a", "repetition_penalty": 2}, "but your settings put"),
        ({"steps": "262.f50256"}, "end-of-text token came"),
        ({"window": 3, "steps": 262}, "3 tokens fell out"),
        ({"min_p": 0.1}, "changes nothing"),
        ({"text": "I love you and you love me and I love", "steps": "345.290.345"}, "repeating"),
        ({"text": FRANCE + " "}, "ends with a space"),
        ({"text": "שלום עולם, מה שלומך הי"}, "learned mostly English"),
    ],
)
def test_each_state_gets_its_own_sentence(settings, said):
    assert said in visit("decoding", **settings).text
    assert said not in visit("decoding").text


@pytest.mark.slow
def test_it_ends_at_the_most_steps():
    student = visit("decoding", steps=".".join(["262"] * MAX_STEPS)).act(s.STEP())
    assert f"{MAX_STEPS} steps, the most" in student.verdict


def test_no_branch_is_recomputed(monkeypatch):
    student = visit("decoding", text="A prompt that no other test has", panel="branches")
    second_guess = student.root.all(".forks button")[1].action
    student.act(s.STEP(3)).click("Your text").act(second_guess)
    monkeypatch.setattr("core.network.forward._run", None)
    student.act(student.root.all(".tree .chip")[2].action)
    assert student.text.count("whole branch") == 2 and "Of your 2 branches" in student.verdict


def test_why_this_token():
    student = visit("decoding").click("A language")
    assert "Without Italy, Italian falls from 64.0% to 1.2%" in student.verdict
    assert "goes to My, yet without that it still has 64.0%" in student.verdict
    assert "What English needs" in student.act(s.FOLLOWED.to("English")).text
    assert "at least two tokens" in visit("decoding", panel="cause", text="Hello").problems[0]


@pytest.mark.slow
def test_frames():
    assert_frames_equal_answers("decoding", steps="262", temperature=0.7, word="a")


CUTS = {"temperature": 0.7, "top_k": 9, "top_p": 0.9, "min_p": 0.3}


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"text": AWKWARD["quotes in code"], "repetition_penalty": 1.3},
        {"sample": "cause", "steps": "262"},
        CUTS | {"steps": "260.f11", "window": 4, "repetition_penalty": 1.02},
        pytest.param(CUTS | {"model": SMOL}, marks=pytest.mark.slow),
    ],
)
def test_the_code_sample(settings):
    assert_sample_prints_the_result("decoding", **settings)
