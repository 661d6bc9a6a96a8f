"""A user's text stays text in a real browser: in the box, in the pictures and in the charts."""

import pytest

import core
from core.catalog import BERT, GPT2
from tests.shared import AWKWARD, ROBOT, load

pytestmark = pytest.mark.slow

OUR_LINKS = "[data-page], [href='./join'], [href='./teach']"
FOREIGN = f".view :is(img, br:not(.writing br), a:not({OUR_LINKS}))"
VIEWS = [
    (GPT2.name, "", {}),
    (BERT.name, "mask", {"stage": "weights"}),
    (GPT2.name, "decoding", {}),
    (GPT2.name, "parallel", {}),
]


@pytest.mark.parametrize(("name", "path", "settings"), VIEWS)
def test_awkward_text(tab, name, path, settings):
    tab.open(path, model=name, **settings)
    for text in AWKWARD.values():
        tab.type(text)
        assert tab.page.input_value("textarea") == text
        assert "went wrong" not in tab.message and (tab.message or tab.verdict)
        labels = tab.texts(".chip bdi, .ytick, .lane bdi")
        assert all(label.strip() and not {"\ufffd", "Ġ"} & set(label) for label in labels)
        assert tab.page.locator(FOREIGN).count() == 0
        if path == "mask" and not tab.message:
            words = [label.removeprefix("␣") for label in core.tokenize(load(name), text).labels]
            rows = tab.page.locator("x-plot").first.evaluate("(plot) => plot.figure.table.rows")
            assert [row.lstrip("␣") for row in rows] == [word.lstrip("␣") for word in words]


def test_a_huge_paste_is_refused_and_nothing_is_lost(new_tab, server):
    tab = new_tab(server, permissions=["clipboard-read", "clipboard-write"]).open("mask")
    tab.page.evaluate("navigator.clipboard.writeText('word '.repeat(1e6))")
    tab.page.click("textarea")
    assert "at most 50,000 characters" in tab.press("ControlOrMeta+a", "ControlOrMeta+v").message
    assert tab.page.input_value("textarea") == ROBOT and "may read 3 of the 6" in tab.verdict
    assert tab.example("The cat").message == ""
