"""An instructor's file: what it may hold, and how a mistake in it is named."""

import tomllib
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from explorer.lessons import catalog, pages, reading
from explorer.lessons.outcomes import outcome_of
from explorer.lessons.rehearsal import rehearse
from explorer.serve.check import check
from explorer.ui.words import worded
from tests.lesson_files import EXAMPLE, HOSTILE, written
from tests.pages.visiting import parse


def changed(**fields):
    """The example, with these fields in its second stop. None takes one out."""
    lesson = tomllib.loads(EXAMPLE)
    lesson["stop"][1] = {k: v for k, v in (lesson["stop"][1] | fields).items() if v is not None}
    return lesson


def load(path):
    lesson = reading.read(path)
    reading.refuse(pages.mistakes_in(lesson))
    return lesson


def test_the_documented_example_runs_and_the_model_decides_its_answer(tmp_path, capsys):
    lesson = load(written(tmp_path))
    assert check([lesson], with_pages=False) and "all 2 lesson stops" in capsys.readouterr().out
    scene = rehearse(lesson.stops[0], revealed=True, download=False, notice=lambda *_: None)
    said = scene.outcome.say(lesson.stops[0].explain).striptags()
    assert scene.outcome.right == "hiver" and said.startswith("Son premier choix est winter, à ")


def test_the_built_in_lessons_have_no_mistakes():
    assert list(catalog.LESSONS) == ["tour", "lecture", "chat"]
    assert [m for lesson in catalog.LESSONS.values() for m in pages.mistakes_in(lesson)] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_as_people_save_it_is_the_same_lesson(tmp_path, encoding, ending):
    clean = reading.read(written(tmp_path))
    saved = reading.read(written(tmp_path, EXAMPLE.replace("\n", ending).encode(encoding)))
    assert repr(saved) == repr(clean)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (EXAMPLE.encode("cp1252"), "is not Unicode text"),
        (EXAMPLE.replace('"Le masque"', "“Le masque”"), "line 23.*straight quotes"),
        ("", "field “format”.*format = 1"),
        (EXAMPLE.replace("format = 1", "format = 2"), "field “format”"),
        ('format = 1\ntitle = "x"', "field “stop”: It is missing"),
        ("a = " + "[" * 5_000, "not valid TOML"),
        (EXAMPLE + " " * reading.MAX_BYTES, "limit of 1,000,000 bytes"),
        (EXAMPLE + '[[stop]]\nid = "a"\ntitle = "a"\n' * 199, "at most 200 stops"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"saisons.toml.*{cause}"):
        reading.read(written(tmp_path, content))


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"title": None}, "title", "missing"),
        ({"titel": "x"}, "titel", "no such field"),
        ({"veil": "yes"}, "veil", "true or false"),
        ({"look": "x" * 2_001}, "look", "2,000 characters"),
        ({"page": "masks"}, "page", "one of tokens, mask"),
        ({"answer": "Non"}, "answer", "one of the choices: oui, non"),
        ({"answer": None}, "answer", "either"),
        ({"ask": None}, "choices", "needs a question"),
        ({"choices": {"non": "Non"}}, "choices", "2 to 6"),
        ({"choices": {"non": "Non", "oui": []}}, "choices.oui", "its words"),
        ({"answer": None, "measure": "os.system"}, "measure", "one of .*top_guess"),
        ({"setup": {"layr": 1}}, "setup.layr", "no setting named"),
        ({"setup": {"row": [1]}}, "setup.row", "a number"),
        ({"after": {"panel": "leek"}}, "after.panel", "one of those on offer"),
        ({"setup": {"model": "/etc"}}, "setup.model", "a model"),
        ({"setup": {"teach": "BCDFG"}}, "setup.teach", "cannot change"),
        ({"do": {"lesson": "masque"}}, "do.lesson", "cannot change"),
        ({"do": {"fly": 1}}, "do.fly", "cannot do"),
    ],
)
def test_a_mistake_is_named_by_file_stop_and_field(tmp_path, fields, field, cause):
    where = rf"saisons.toml, stop 2 \(“masque”\), field “{field}”: "
    with pytest.raises(InputError, match=f"{where}.*{cause}"):
        load(written(tmp_path, changed(**fields)))


def test_two_stops_and_two_lessons_cannot_share_a_name(tmp_path):
    with pytest.raises(InputError, match=r"stop 2.*same id"):
        load(written(tmp_path, changed(id="devine")))
    with pytest.raises(InputError, match=r"already a lesson named tour. Rename .*tour.toml"):
        catalog.offer(load(written(tmp_path, name="tour")))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"setup": {"text": "Two words", "row": 9}}, "field “setup”: The setting “row” must be"),
        ({"answer": None, "measure": "leak"}, "field “measure”: The measure “leak” does not suit"),
    ],
)
def test_check_finds_what_shows_only_when_a_stop_runs(tmp_path, capsys, fields, named):
    assert not check([load(written(tmp_path, changed(**fields)))], with_pages=False)
    assert f"saisons.toml, stop 2 (“masque”), {named}" in capsys.readouterr().out


VALUES = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.sampled_from(["", "non", "mask", "ça va", "recap"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["non", "text"]), inner)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(list(reading._STOP)), VALUES, max_size=2))
def test_any_value_gives_a_usable_stop_or_a_message(tmp_path_factory, fields):
    with suppress(InputError):
        stop = load(written(tmp_path_factory.getbasetemp(), changed(**fields))).stops[1]
        assert not stop.ask or outcome_of(stop).right in stop.choices


def test_a_lesson_s_words_stay_text():
    assert parse(worded(HOSTILE, {"top": "x"})).children == [HOSTILE]
    filled = worded("A [[token]] is {top}, not {other}.", {"top": "<b>"})
    assert escape("<b>") in filled and parse(filled).text == "A token is <b>, not {other}."
    assert [term.text for term in parse(filled).all(".term")] == ["token"]
