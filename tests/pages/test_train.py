import re
import threading

import pytest

from core.corpus import READY_TEXTS, ready_corpus
from core.sampling import Sampler
from core.tiny.questions import write
from core.training import Recipe, Run
from explorer.runtime import trainer
from explorer.session.action import Action
from explorer.ui.uploads import previews
from explorer.views.train import settings as s
from explorer.views.train import training, twins
from tests.pages.visiting import assert_sample_prints_the_result, parse, visit

# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [{"panel": "step", "phase": "update", "text": "abcdefghijkl"}]
SMALL = {"layers": 1, "width": 16}
OWN_TEXT = "Zelda sang. " * 100


@pytest.fixture(autouse=True)
def no_checkpoints():
    trainer._checkpoints.clear()


def at_rest(student):
    """Ask for the page again, as its timer does, until the run has stopped."""
    while student.root.all("x-tick"):
        student.app.session_state["visit"].held["training"].arrived.wait(0.25)
        student.act()
    return student


def shown(student):
    return at_rest(student).texts("#steps") + student.texts(".sample") + student.figures


def trained(steps, twins=False, text="stories", **recipe):
    run = Run(ready_corpus(text), Recipe(**recipe), twins)
    while run.steps < steps:
        run.step()
    run.report()
    return run


def test_it_opens_on_a_model_that_learns_at_one_press(monkeypatch):
    monkeypatch.setitem(vars(s.START.argument), "default", 12)
    student = visit("train", **SMALL)
    assert student.texts(".primary") == ["Start training"] and "nonsense" in student.verdict
    at_rest(student.click("Start training"))
    expected = trained(12, **SMALL).learners[0].reports[-1]
    assert (
        "It is learning" in student.verdict and f"{expected.held_out_loss:.2f}" in student.verdict
    )
    assert student.texts(".latest .sample") == [expected.sample.replace("\n", "↵ ").strip()]
    assert student.address["trained"] == "12"
    assert at_rest(student.click("Reset")).texts("#steps") == ["Step 0"]


@pytest.mark.slow
def test_going_back_to_its_settings_brings_a_model_back():
    student = visit("train", trained=3, **SMALL)
    before = shown(student)
    for setting, other in (s.RUN_SEED, 1), (s.SOURCE, "sums"):
        assert at_rest(student.act(setting.to(other))).texts("#steps") == ["Step 0"]
        assert "trained" not in student.address
        assert shown(student.act(setting.reset())) == before
    student.act(s.RUN_SEED.to(1)).app.session_state["visit"].held.clear()  # as after a reload
    assert shown(student.act(s.RUN_SEED.reset())) == before


def test_a_link_gives_the_same_page_however_the_run_was_paused():
    student = visit("train", panel="twins", **SMALL)
    for _ in range(3):
        at_rest(student.click("One step"))
    assert shown(student) == shown(visit("train", **student.address))


@pytest.mark.slow
def test_a_step_right_after_a_reconnection_counts_from_the_link():
    student = visit("train", twins_trained=30, view="twins", **SMALL).act(s.ONE_STEP())
    assert at_rest(student).texts("#steps") == ["Step 31"]


def test_one_student_s_pause_stops_nobody_else_and_keeps_exactly_the_steps_taken():
    pausing, other = (visit("train", trained=3_000, **SMALL) for _ in range(2))
    assert len(trainer._trainings) == 1
    steps = int(at_rest(pausing.click("Pause")).address.get("trained", 0))
    assert steps < 3_000 and pausing.texts("#steps") == [f"Step {steps:,}"]
    viewer = other.app.session_state["visit"].held["training"]
    while viewer.reached.steps <= steps:
        viewer.arrived.wait(0.25)
        other.act()
    assert other.click("Reset").texts("#steps") == ["Step 0"]
    assert pausing.act().texts("#steps") == [f"Step {steps:,}"]


def test_a_late_student_sees_each_stage_of_a_run_that_is_trained_once(monkeypatch):
    monkeypatch.setitem(vars(s.START.argument), "default", 12)
    first = shown(visit("train", **SMALL).click("Start training"))
    monkeypatch.setattr(Run, "step", lambda _: 1 / 0)
    now, late = 0.0, visit("train", **SMALL)
    monkeypatch.setattr(trainer, "monotonic", lambda: now)
    assert late.click("Start training").texts("#steps") == ["Step 0 of 12"]
    now = 11 / trainer.REPLAYED_STEPS_A_SECOND
    assert late.act().texts("#steps") == ["Step 10"] and late.root.all("x-tick")
    now = 1.0
    assert shown(late) == first


def test_runs_over_the_limit_are_told_their_place_with_the_shortest_first(monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(trainer, "MAX_RUNNING", 0)
        long = visit("train", trained=3_000, run_seed=1, **SMALL)
        assert "1st in the queue" in long.text
        short = visit("train", trained=2, **SMALL)
        assert "1st in the queue" in short.text and "2nd in the queue" in long.act().text
        long.click("Reset")
    assert at_rest(short).texts("#steps") == ["Step 2"]


def test_a_failure_in_training_is_logged_and_shown(monkeypatch):
    logged = threading.Event()
    monkeypatch.setattr("logging.Logger.exception", lambda *_: logged.set())
    monkeypatch.setattr(Run, "step", lambda _: 1 / 0)
    assert "Training failed" in at_rest(visit("train", trained=2, **SMALL)).verdict
    assert logged.wait(120)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ({"view": "train"}, {"panel": "train"}),
        ({"view": "twins", "panel": "file"}, {"panel": "file"}),
        ({"phase": "loss"}, {"panel": "step", "phase": "loss"}),
        ({"text": "banana"}, {"panel": "step", "text": "banana"}),
        ({"view": "twins", "text": "ab"}, {"panel": "twins", "text": "ab"}),
        ({"view": "twins", "panel": "prompt"}, {"panel": "prompt", "twin": "0"}),
        ({"view": "train", "panel": "prompt", "twin": "1"}, {"panel": "prompt", "twin": "single"}),
    ],
)
def test_view_is_another_name_for_a_tab(link, expected):
    assert s.upgrade(link) == expected


def test_the_slow_step_keeps_its_word_to_itself():
    student = visit("train", view="step", phase="targets")
    assert student.texts(".rows .chosen") == list("ello")
    assert "the loss goes from" in student.click("5 Update").verdict
    assert student.click("Update again").address["updates"] == "2"
    assert student.act(s.WORD.to("x")).problems and student.root.all("textarea")
    assert "updates" not in student.address
    assert not student.app.session_state["visit"].pages["decoding"]
    assert student.act(s.PANEL.reset()).address == {}  # or the link would open the slow step


def test_the_prompt_goes_to_the_model_that_the_link_names():
    text = "Ada found the red ball in the garden. Ben lifted the"
    link = {"view": "twins", "twins_trained": 2, "twin": 1, "prompt": text, "seed": 4}
    student = at_rest(visit("train", panel="prompt", **link, **SMALL))
    run = trained(2, twins=True, **SMALL)
    ids = write(run.learners[1].model, run.corpus.encode(text), Sampler(0.8, seed=4), 120)
    assert student.texts(".reply b") == [run.corpus.text(ids).replace("\n", "↵ ").strip()]
    assert student.texts(".dropped") == [text[:20].strip()]
    assert student.root.all("textarea")[0].attributes["aria-label"] == "Type a prompt"
    assert "never held: 猫" in student.act(s.PROMPT.to("the 猫")).problems[0]
    assert student.root.all("textarea") and student.texts("#steps") == ["Step 2"]


def test_bad_settings_are_explained_and_their_controls_stay():
    student = visit("train", heads=3, updates=10**6, view="train")
    assert "3 does not divide 64" in student.problems[0] and "“updates” must be" in student.notes
    assert len(student.root.all(".recipe input")) == 5


def test_an_own_text_is_in_no_link_and_marks_it_only_while_in_use():
    student = visit("train", source="own", **SMALL).act(s.CORPUS.to(OWN_TEXT))
    assert student.texts(".given")[0].startswith("Zelda") and "corpus" not in student.address
    assert "too_long" in student.address
    assert "too_long" not in student.act(Action({"source": None})).address


def test_previews_show_the_letters_that_tell_encodings_apart():
    text = "Plain words. " * 500 + "Gül gül gül " * 50 + "dağda yaşar."
    found = previews(text.encode("cp1254"))
    assert found["cp1254"] == "Gül dağda yaşar." and found["cp1252"] == "Gül daðda yaþar."


def test_the_code_sample_prints_the_first_loss():
    assert_sample_prints_the_result("train", text="a'b\"c")


@pytest.mark.slow
@pytest.mark.parametrize("text", READY_TEXTS)
def test_each_verdict_agrees_with_its_numbers(text):
    run = trained(0, twins=True, text=text, seed=len(text), **SMALL)
    for steps in 1, 10, 100, 200:
        while run.steps < steps:
            run.step()
        honest, cheater = (learner.reports[-1] for learner in run.learners)
        said = parse(training.finding(run)).text
        assert f"{honest.held_out_loss:.2f}" in said
        assert "It is learning." not in said or honest.held_out_loss < run.blind_loss
        said = parse(twins.finding(run, 0.1)).text
        losses = list(map(float, re.findall(r"\d+\.\d\d", said)))
        if "worse model" in said:
            assert losses[0] >= losses[1] and cheater.training_loss < honest.training_loss
        else:
            assert losses == pytest.approx([honest.training_loss, cheater.training_loss], abs=0.006)


@pytest.mark.slow
def test_the_twins_show_the_stripe():
    student = at_rest(visit("train", view="twins", twins_trained=250))
    assert "is the worse model" in student.verdict and "The stripe" in student.verdict
    masked, cheater = (
        next(trace["z"] for trace in figure["data"] if trace.get("name") == "grid")
        for figure in student.figures[1:]
    )
    stripe = [row[at + 1] for at, row in enumerate(cheater[:-1])]
    assert f"{sum(stripe) / len(stripe):.1%}" in student.verdict and masked[0][1] is None
