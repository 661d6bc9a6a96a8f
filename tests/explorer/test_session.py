"""Settings, commands and links, on two made-up pages. No Streamlit and no model."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.limits import Range
from explorer.session import links, messages
from explorer.session.action import Action
from explorer.session.commands import Command
from explorer.session.declared import Declared
from explorer.session.here import Here
from explorer.session.settings import (
    Choice,
    Example,
    Flag,
    Index,
    Keep,
    Number,
    Position,
    Scope,
    Sentence,
    Text,
)
from explorer.session.visit import Visit

MODEL = Choice("model", "small", options={"small": "", "large": ""}, scope=Scope.VISIT)
TEXT = Sentence("text", "a b c", examples=(Example("First", "a b c"), Example("Second", "d e")))
SIZE = Number("size", 8, range=Range(1, 100), reset_by=(TEXT, MODEL))
RATE = Number("rate", 0.5, range=Range(0.0, 1.0))
OWN = Flag("own")
FILE = Text("file", "", keep=Keep.PRIVATE, used_if=(OWN, [True]), limit=10)
NOTE = Text("note", "", used_if=(OWN, [True]))
OPEN = Flag("open", keep=Keep.NOWHERE)
LAYER = Index("layer")
WORD = Position("word")
LETTER = Position("letter", same_word_as=WORD)
STEP = Command("step", Number("count", 1, range=Range(1, 3)), cancelled_by=(TEXT,))
GO = Command("go", Text("where", ""), in_links=True)
OTHER_TEXT = Sentence("text", "x y")
OTHER_SIZE = Number("size", 2, range=Range(1, 3), reset_by=(MODEL,))

ONE = [MODEL, TEXT, SIZE, RATE, OWN, FILE, NOTE, OPEN, LAYER, WORD, LETTER, STEP, GO]


def declare(*declarations):
    return Declared.of(SimpleNamespace(**{f"x{n}": x for n, x in enumerate(declarations)}))


DECLARED = {"one": declare(*ONE), "two": declare(MODEL, OTHER_TEXT, OTHER_SIZE)}


def start(**address):
    visit = Visit(DECLARED, page="one", visited={"one"})
    links.start(visit, "one", address)
    return visit


def send(visit, *actions, on="one"):
    """As the browser does. Returns the page as the next run finds it."""
    sent = [
        {"seq": visit.seq + n, "on": on, **(a if isinstance(a, dict) else a.as_json())}
        for n, a in enumerate(actions, 1)
    ]
    messages.receive(visit, {"visit": visit.id, "actions": sent})
    while visit.inbox:
        messages.apply_next(visit)
    return Here(visit, on)


def spans(text, by_letter=False):
    found = [(at, at + 1) for at, char in enumerate(text) if char != " "]
    starts = [at for at, _ in found if at == 0 or text[at - 1] == " "]
    return found if by_letter else [(at, (text + " ").index(" ", at)) for at in starts]


@pytest.mark.parametrize("bad", ["0", "101", "1.5", "nan", "", "<b>", "9" * 5000])
def test_a_bad_value_gets_a_note_and_replaces_nothing(bad):
    here = send(start(size="5"), Action({"size": bad}))
    assert here[SIZE] == 5
    assert here.problem(SIZE) == "The setting “size” must be a whole number from 1 to 100."
    assert here.other_notes() == []  # it stands beside its control


def test_an_unknown_name_is_never_dropped_in_silence():
    assert "no setting named “sise”" in Here(start(sise="5"), "one").other_notes()[0]
    assert "cannot do “fly”" in send(start(), Action(do={"fly": ""})).other_notes()[0]
    assert "no setting named “step”" in Here(start(step="1"), "one").other_notes()[0]


def test_one_name_cannot_be_declared_twice():
    with pytest.raises(ValueError, match="one name"):
        declare(SIZE, OTHER_SIZE)


def test_reading_changes_nothing_so_a_value_fits_again_later():
    visit = start(layer="20")
    assert Here(visit, "one").index(LAYER, 12) == 0 and "from 0 to 11" in next(iter(visit.notes))
    here = send(visit, MODEL.to("large"))
    assert here.index(LAYER, 12) == 0 and not visit.notes
    assert here.index(LAYER, 24) == 20


def test_a_change_resets_what_depends_on_it_on_every_page_that_it_reaches():
    visit = start(size="5", rate="0.1")
    send(visit, OTHER_SIZE.to(3), on="two")
    assert send(visit, TEXT.to(TEXT.default))[SIZE] == 5  # no change
    assert send(visit, SIZE.to(7) | TEXT.to("d e"))[SIZE] == 7  # given in the same action
    here = send(visit, MODEL.to("large"))
    assert (here[SIZE], here[RATE], visit.get("two", OTHER_SIZE)) == (8, 0.1, 2)


def test_a_visitor_s_sentence_travels_and_an_example_does_not():
    visit = start()
    for text, elsewhere in ("d e", "x y"), ("mine", "mine"), ("", "mine"), ("a b c", "mine"):
        send(visit, TEXT.to(text))
        assert visit.get("two", OTHER_TEXT) == elsewhere
    assert start(text="linked").get("two", OTHER_TEXT) == "linked"


def test_a_link_holds_only_what_is_in_use():
    visit = start(note="n", rate="0.5", open="1")
    send(visit, FILE.to("secret"))
    assert links.address(visit, "one") == {}
    send(visit, OWN.to(True))
    assert links.address(visit, "one") == {"note": "n", "own": "1", "too_long": "1"}
    send(visit, OWN.reset(), MODEL.to("large"), TEXT.to("é" * 2000))
    assert links.address(visit, "one") == {"model": "large", "too_long": "1"}


@given(st.text(max_size=50), st.integers(1, 100), st.floats(0, 1), st.booleans())
def test_any_view_comes_back_from_its_link(text, size, rate, own):
    visit = start()
    send(visit, TEXT.to(text) | SIZE.to(size) | RATE.to(rate) | OWN.to(own))
    again = start(**links.address(visit, "one"))
    assert again.pages["one"] == visit.pages["one"] and not again.notes


def test_a_reload_takes_from_the_tab_what_the_address_lacks():
    before = start(own="1", size="5")
    send(before, FILE.to("secret"), NOTE.to("n"), OPEN.to(True), OWN.reset())
    send(before, OTHER_SIZE.to(3), on="two")
    copy = {page: kept["settings"] for page, kept in messages.to_copy(before, {}).items()}
    here = send(start(size="6"), {"copy": copy | {"gone": {}}})
    assert (here[SIZE], here[FILE], here[NOTE], here[OPEN]) == (6, "secret", "n", False)
    assert here.visit.get("two", OTHER_SIZE) == 3


def test_commands_wait_in_order_and_each_counts_once():
    visit = start(go="there")
    old = send(visit, STEP(), STEP(3), Action(do={"step": "4"}))
    first, second = old.requests(STEP)
    assert (first.argument, second.argument, old.requests(GO)[0].argument) == (1, 3, "there")
    assert "from 1 to 3" in old.other_notes()[0]
    assert old.complete(first, SIZE.to(9)) and not old.complete(first, SIZE.to(10))

    new = send(visit, RATE.to(0.1))  # the run that holds `old` is still going
    assert not old.complete(second, SIZE.to(11))
    assert new.requests(STEP) == [second] and new[SIZE] == 9
    assert send(visit, TEXT.to("other")).requests(STEP) == []


def test_a_repeated_or_foreign_message_is_not_applied_again():
    visit = start()
    message = {"visit": visit.id, "actions": [{"seq": 1, "on": "one", "do": {"step": ""}}]}
    for each in message, message, message | {"visit": "before a restart", "actions": [{"seq": 9}]}:
        messages.receive(visit, each)
    assert len(visit.inbox) == 1 and visit.seq == 1


def test_a_position_follows_its_word_through_edits():
    visit = start(text="the cat sat", word="1")
    for text, expected in [
        ("the cat sat", 1),
        ("the cat sat down", 1),
        ("so the cat sat down", 2),
        ("so the dog sat down", -1),
        ("so the cat sat down", 2),
    ]:
        assert send(visit, TEXT.to(text)).position(WORD, text, spans(text), -1) == expected, text


def test_two_tokenizers_share_one_chosen_word():
    text = "ab cd ef"
    visit, both = start(text=text), {WORD: spans(text), LETTER: spans(text, by_letter=True)}
    assert send(visit, WORD.to(1)).positions(text, both) == {WORD: 1, LETTER: 3}
    assert send(visit, LETTER.to(4)).positions(text, both) == {WORD: 2, LETTER: 4}
    assert send(visit, RATE.to(0)).positions(text, both) == {WORD: 2, LETTER: 4}
