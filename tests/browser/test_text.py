"""A user's text stays text: in chips, charts and links."""

import pytest

import core
from core.catalog import BERT, GPT2
from tests.shared import AWKWARD, ROBOT, SMOL, load

PAGES = {
    "": {},
    "mask": {"stage": "weights"},
    "decoding": {},
    "parallel": {},
    "inside": {},
    "bert-vs-gpt": {"panel": "blank"},
    "kv-cache": {"panel": "fill"},
}


@pytest.mark.parametrize(
    ("name", "path"),
    [
        *((name, path) for name in (GPT2.name, SMOL) for path in PAGES),
        (BERT.name, "mask"),
        (GPT2.name, "train"),
    ],
)
def test_awkward_text(tab, name, path):
    tab.open(path, model=name, **PAGES.get(path, {}))
    for text in AWKWARD.values():
        tab.type(text)
        assert tab.page.input_value("textarea") == text
        assert "went wrong" not in tab.message and (tab.message or tab.verdict)
        assert all(
            label.strip() and "\ufffd" not in label and "Ġ" not in label
            for label in tab.texts(".chip bdi, .ytick")
        )
        assert (
            tab.page.locator(".view :is(img, br:not(.value br), a:not([data-page]))").count() == 0
        )
        if path == "mask" and not tab.message:
            labels = core.tokenize(load(name), text).labels
            plot = tab.page.locator("x-plot").first
            assert plot.evaluate("(plot) => plot.figure.table.rows") == list(labels)
            assert len(labels) > 32 or plot.locator(".ytick").all_text_contents() == list(labels)


def test_a_huge_paste_is_refused_and_nothing_is_lost(new_tab, server):
    tab = new_tab(server, permissions=["clipboard-read", "clipboard-write"]).open("mask")
    tab.page.evaluate("navigator.clipboard.writeText('word '.repeat(1e6))")
    tab.page.click("textarea")
    assert "over 50,000 characters" in tab.press("ControlOrMeta+a", "ControlOrMeta+v").message
    assert tab.page.input_value("textarea") == ROBOT and "may read 3 of the 6" in tab.verdict
    assert tab.click("The cat").message == ""
