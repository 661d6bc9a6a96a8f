"""What must hold on all pages: for every model, any text, and any link."""

import re

import plotly.graph_objects as go
import pytest

from core.catalog import BERT, CATALOG, GPT2
from core.loading import hub
from explorer.lessons.pages import DECLARED
from explorer.session.action import Action
from explorer.session.settings import Sentence
from explorer.site import PAGES
from tests.pages.views import is_slow, tabs_of, views_of
from tests.pages.visiting import visit
from tests.shared import AWKWARD, MODERN, PYTHIA, SMOL, text_of

NEED_NO_MORE_MODELS = [path for path in PAGES if path != "chat"]  # it has tests on its own model
WITH_A_SENTENCE = [
    path
    for path, declared in DECLARED.items()
    if any(isinstance(s, Sentence) and s.travels for s in declared.settings.values())
]
UNFILLED = r"\bnan\b|\bNone\b(?! off)|\[\[|\*\*|\{\w+\}"


def assert_drawn(student, view):
    """This view has a picture of its own, with something in it, and a sentence."""
    assert student.problems == [] and student.notes == "", view
    (picture,) = student.root.all(".picture")
    assert picture.text.strip() or picture.all("x-plot"), view
    assert student.verdict or view.get("panel") == "file", view


@pytest.mark.parametrize("path", NEED_NO_MORE_MODELS)
def test_each_tab_replaces_the_picture_with_its_own(path):
    student, pictures = visit(path), []
    for view in tabs_of(path):
        if not is_slow(view) and view.get("panel") != "prompt":  # that needs a trained model
            assert_drawn(student.open(path, **view), view)
            pictures.append(student.root.all(".picture")[0])
            assert pictures[-1] not in pictures[:-1]
    if path:
        assert len(student.open(path, panel="why").texts(".why p")) >= 2 and student.app.latex


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in CATALOG if name != BERT.name])
def test_every_view_works_for_every_model(name):
    hub.fetch_weights(name)
    student, kind = visit("", model=name), "model" if CATALOG[name].causal else "bert"
    for path in NEED_NO_MORE_MODELS:
        uses_it = kind in PAGES[path].models or (path == "kv-cache" and kind == "model")
        for view in views_of(path) if uses_it or name == GPT2.name else ():
            if view.get("panel") == "prompt" or (is_slow(view) and name not in (GPT2.name, PYTHIA)):
                continue
            assert_drawn(student.open(path, **view), view)
            is_code = view.get("panel") == "file"
            assert is_code or not re.search(UNFILLED, student.text), (path, view)
            for figure in student.figures if name == GPT2.name else ():
                go.Figure(figure["data"], figure["layout"])  # raises on what Plotly would not draw
                assert figure["table"]["rows"]


@pytest.mark.slow
@pytest.mark.parametrize("path", WITH_A_SENTENCE)
def test_every_example_opens_a_view(path):
    student = visit(path)
    for example in DECLARED[path].settings["text"].examples:
        action = DECLARED[path].settings["text"].to(example.text) | example.action
        assert_drawn(student.act(action), {"example": example.label})
        assert student.texts(".point")[:1] == ([example.point] if example.point else [])


@pytest.mark.slow
@pytest.mark.parametrize("path", WITH_A_SENTENCE)
def test_awkward_text_breaks_no_tab(path, monkeypatch):
    monkeypatch.setattr("core.decoding_checks._TOKENS_REREAD", 0)  # the fewest passes will do
    student = visit(path)
    for number, view in enumerate(tabs_of(path)):
        # The main picture gets every text. The other tabs take turns, to keep this affordable.
        every = 9 if is_slow(view) else 3 if number else 1
        for text in list(AWKWARD.values())[number % every :: every]:
            student.open(path, text=text, **view)
            assert student.problems or student.verdict, (view, text)
            assert "\ufffd" not in student.html and not student.root.all("img"), (view, text)
            links = [link.attributes for link in student.root.all("a")]
            assert all("data-page" in a or a["href"] in ("./join", "./teach") for a in links)


@pytest.mark.parametrize("path", ["", "mask", "decoding", "parallel", "inside"])
def test_a_text_that_cannot_be_read_gets_its_reason_and_keeps_its_box(path):
    student = visit(path, text="")
    assert student.problems == ["Type a few words to begin."] and student.root.all("textarea")
    assert "at most 1,024" in student.open(path, text=text_of(1025)).problems[0]
    assert bool(student.open(path, text="Hello").problems) == (path == "parallel")
    student.act(Action({"text": "a " * 30_000}))
    assert "at most 50,000 characters" in student.notes and student.address["text"] == "Hello"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["", "mask", "decoding", "parallel", "inside"])
def test_a_text_may_fill_the_context(path):
    assert_drawn(visit(path, text=text_of(1024)), {})


@pytest.mark.slow
def test_the_app_holds_its_own_limit():
    assert visit("parallel", model=PYTHIA, text=text_of(2048)).problems == []
    for name in SMOL, MODERN:
        (problem,) = visit("mask", model=name, text=text_of(2049, name)).problems
        assert "GPT Explorer reads at most 2,048" in problem


@pytest.mark.slow
def test_the_student_s_sentence_follows_them():
    student = visit("parallel")
    defaults = {
        student.act(to=path).root.all("textarea")[0].attributes["data-value"]
        for path in ("", "mask", "decoding")
    }
    assert len(defaults) == 3
    student.act(Action({"text": "Dogs bark at night"}))
    for path in "", "mask", "parallel", "inside", "bert-vs-gpt":
        assert student.act(to=path).address["text"] == "Dogs bark at night"
    assert "text" not in student.act(to="train").address


BAD_LINKS = [
    *(("decoding", "temperature", bad) for bad in ("nan", "-1", "inf", "hot")),
    *(("decoding", "steps", bad) for bad in ("99999", "1..2", "-4", "w0.1", "1." * 300 + "1")),
    ("decoding", "top_k", "-3"),
    ("decoding", "top_p", "1.5"),
    ("decoding", "window", "5000"),
    ("mask", "row", "99"),
    ("mask", "layer", "1e9"),
    ("mask", "model", "someone/not-offered"),
    ("mask", "model", "/etc"),
    ("mask", "panel", "<b>"),
    ("kv-cache", "tokens", "-5"),
    ("train", "updates", "1000000"),
    ("", "at", "99"),
    ("", "stop", "nowhere"),
]


@pytest.mark.slow
def test_a_malformed_link_falls_back_with_a_note():
    student = visit("")
    for path, name, bad in BAD_LINKS:
        student.open(path, **{name: bad})
        assert f"“{name}” must be" in student.notes and student.problems == [], (name, bad)
    assert "no setting named “temprature”" in visit("decoding", temprature=1).notes
    assert "a BERT does not" in visit("decoding", model=BERT.name).notes


# Addresses as version 1 wrote them, each with words that its view must show.
VERSION_1 = [
    (
        "mask",
        {"mode": "bert", "stage": "weights", "layer": 3, "head": 2, "row": 1},
        "BERT-base: layer 3, head 2",
    ),
    ("mask", {"panel": "break", "break": "zero", "with": "cup", "swap": 2}, "36.3%"),
    ("decoding", {"steps": "262.f6342", "branches": "262.3139", "panel": "branches"}, "2 branches"),
    ("decoding", {"temperature": 0.7, "top_k": 9, "top_p": 0.8, "seed": 4, "word": "a"}, "top-k 9"),
    ("parallel", {"compare": 1, "second": "Dogs bark", "second_at": 0, "at": 1}, "second text"),
    ("inside", {"at": 1, "layer": 2, "part": "scores", "other": 0}, "Which tokens match"),
    ("inside", {"panel": "position", "first": 2, "second_place": 9}, "similarity"),
    ("bert-vs-gpt", {"view": "ledger"}, "124,439,808"),
    (
        "kv-cache",
        {"preset": "GPT-2 small", "tokens": 1024, "batch": 2, "dtype": "float32"},
        "144 MiB",
    ),
    ("train", {"view": "step", "phase": "update", "updates": 2, "text": "banana"}, "loss"),
    (
        "mask",
        {"stop": "rule", "answers": "tokens.the_rule.all", "row": 2, "present": 1},
        "✗ All six tokens",
    ),
]


def test_links_of_version_1_open_whole():
    student = visit("")
    for path, settings, said in VERSION_1:
        student.open(path, **settings)
        assert said in student.text and not (student.notes or student.problems), settings
