"""Moving through a lesson: progress, bookmarks, sharing and the recap."""

import csv
import io
import json
import tomllib
from base64 import b64decode

import pytest

from explorer.lessons import catalog, pages, reading
from explorer.lessons.saved import own_progress
from explorer.lessons.settings import ANSWER, CLICKER, LEAVE, SAVED
from explorer.session.action import Action
from explorer.ui.settings import GPT_MODEL, LESSON, SHARING
from tests.lesson_files import EXAMPLE, HOSTILE, written
from tests.pages.visiting import visit
from tests.shared import AWKWARD


@pytest.fixture(autouse=True)
def own_lesson(tmp_path, monkeypatch):
    """The documented example, and between its two stops an optional one with awkward words."""
    given = tomllib.loads(EXAMPLE)
    extra = {"id": "extra", "title": "=1+1", "page": "kv-cache", "optional": True, "ask": HOSTILE}
    question = {"choices": {"a": HOSTILE, "b": "b"}, "answer": "a", "explain": HOSTILE}
    given["stop"].insert(1, extra | question | {"after": {"model": "distilbert/distilgpt2"}})
    monkeypatch.setitem(catalog.LESSONS, "saisons", reading.read(written(tmp_path, given)))


def title(student):
    return student.texts(".lesson h2")[0]


def stored(answers, **places):
    """What a browser brings."""
    return SAVED(json.dumps({"version": 1, "answers": answers, "places": places}))


def answers(student):
    return own_progress(student.app.session_state["visit"]).answers


def link(student, what):
    return student.act(SHARING.to(what)).root.all("#link")[0].attributes["data-value"]


def test_next_skips_an_optional_stop_and_ends_in_a_recap_with_a_file():
    student = visit("decoding", lesson="saisons").click("rain")
    assert student.texts(".reason") == ["Ce mot ne termine pas la liste."]
    assert student.act(ANSWER("hiver")).texts(".choice.wrong") == ["✗ rain"]  # the first counts
    assert title(student.act(CLICKER("next"))) == "Le masque"
    student.act(LESSON("saisons:extra")).act(ANSWER("a"))
    assert student.texts(".ask") == student.texts(".outcome") == [HOSTILE]

    student.act(LESSON("saisons:masque")).act(student.root.all(".lesson footer button")[-1].action)
    assert title(student) == "Recap" and "made: 2. Right: 1." in student.text
    assert student.texts(".recap td") == [
        *("✗ rain", "winter"),
        *(f"✓ {HOSTILE}", HOSTILE),
        *("Go to this stop", ""),
    ]
    file = student.root.all(".lesson a")[0].attributes["href"].partition(",")[2]
    rows = list(csv.DictReader(io.StringIO(b64decode(file).decode("utf-8-sig"))))
    assert [(row["stop"], row["prediction"], row["mark"]) for row in rows] == [
        ("Le mot suivant", "rain", "wrong"),
        ("'=1+1", HOSTILE, "right"),
        ("Le masque", "", "not answered"),
    ]
    assert title(student.click("Start again")) == "Le mot suivant" and answers(student) == {}


def test_a_link_resumes_where_the_browser_left_off_and_keeps_other_lessons_answers():
    kept = {"saisons:devine": "hiver", "gone:one": "a"}
    student = visit("decoding", lesson="saisons").act(stored(kept, saisons="saisons:masque"))
    assert title(student) == "Le masque" and "You left off here." in student.text
    assert student.click("Back").texts(".choice.right") == ["✓ winter"]
    assert answers(student.act(LESSON("saisons:restart"))) == {"gone:one": "a"}
    assert "no such lesson" in student.act(LESSON("nowhere")).notes


def test_a_bookmark_of_version_1_restores_answers_but_never_over_the_student_s_own():
    student = visit("mask", stop="rule", answers="tokens.paris_rule.all_leak.nonsense", row=2)
    assert student.texts(".choice.wrong") and title(student) == catalog.find("rule").title
    assert not student.notes and "answers" not in student.address
    student.act(stored({"lecture:rule": "past"}))
    assert answers(student) == {"lecture:tokens": "paris", "lecture:rule": "past"}
    assert student.texts(".choice.wrong") == [] and student.texts(".choice.right")


def test_share_holds_no_answer_and_a_revealed_view_stays_hidden_until_one_is_given():
    student = visit("mask", lesson="saisons:masque", present=1).act(ANSWER("oui"))
    assert link(student, "stop").endswith("/mask?lesson=saisons%3Amasque")
    assert link(student, "view").endswith("/mask?panel=leak")
    assert "oui" not in str(student.address)
    assert "veil-pictures" in visit("mask", **student.address).blocks[0]["modes"]


def test_a_box_that_was_emptied_is_filled_again_for_the_reveal():
    student = visit("tokens", lesson="embedding").act(Action({"word": " "}))
    assert student.texts(".message") and "cat" in student.act(ANSWER("shown")).verdict


def test_answering_keeps_a_typed_text_and_leaving_brings_the_student_s_model_back():
    student = visit("mask", lesson="saisons:masque").act(Action({"text": "My own few words"}))
    student.act(ANSWER("non"))
    assert (student.address["text"], student.address["panel"]) == ("My own few words", "leak")
    assert "text" not in student.click("Use the stop's").address

    for own in ({}, {"model": "openai-community/gpt2-medium"}):
        student = visit("kv-cache", **own).act(LESSON("saisons:extra")).act(ANSWER("b"))
        assert student.address[GPT_MODEL.name] == "distilbert/distilgpt2"
        assert student.act(LEAVE()).address == own


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("", {"text": AWKWARD["address characters"] + AWKWARD["whitespace"] + '"""\\\x7f'}),
        ("mask", {"stage": "weights", "layer": 3, "head": "mean", "row": 2}),
        ("decoding", {"temperature": 0.7, "steps": "w1024.262.f6342"}),
        ("kv-cache", {"tokens": 4096}),
    ],
)
def test_a_view_copied_as_a_stop_opens_as_that_view(tmp_path, monkeypatch, page, settings):
    author = visit(page, **settings)
    lesson = reading.read(written(tmp_path, EXAMPLE + link(author, "file"), "copied"))
    assert pages.mistakes_in(lesson) == []
    monkeypatch.setitem(catalog.LESSONS, "copied", lesson)
    student = visit(page, lesson=lesson.stops[-1].key)
    assert student.verdict == author.verdict != "" and not student.notes
    assert author.address.items() <= student.address.items()


@pytest.mark.slow
def test_a_reveal_that_trains_shows_the_training_first_and_its_answer_after(tmp_path, monkeypatch):
    given = tomllib.loads(EXAMPLE)
    given["stop"][1] |= {"page": "train", "setup": {}, "after": {}, "do": {"start": 12}}
    monkeypatch.setitem(catalog.LESSONS, "saisons", reading.read(written(tmp_path, given)))
    student = visit("train", lesson="saisons:masque").act(ANSWER("oui"))
    assert "Watch the picture" in student.text and student.root.all(".picture")
    while student.root.all("x-tick"):
        assert student.texts(".outcome") == []
        student.act()
    assert student.address["trained"] == "12" and student.texts(".choice.right") == ["✓ Non"]
