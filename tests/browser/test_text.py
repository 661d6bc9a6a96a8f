"""A user's text stays text: in chips, charts, links and exports."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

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


def downloaded(tab, name):
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name=name).first.click()
    return Path(download.value.path()).read_bytes()


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_exports(tab, gpt):
    text = '=SUM(A1)+1,"2"@x<b>-猫'
    labels = list(core.tokenize(gpt, text).labels)
    tab.open("mask", text=text, stage="weights")
    assert downloaded(tab, "PNG").startswith(b"\x89PNG")
    drawn = ElementTree.fromstring(downloaded(tab, "SVG"))
    assert set(labels) | {"×"} <= set(drawn.itertext())

    guarded = ["'" * (label[0] in "=+-@") + label for label in labels]
    tab.page.get_by_role("button", name="Table of").first.click()
    head, *body = rows(downloaded(tab, "Save as CSV"))
    assert head[1:] == [row[0] for row in body] == guarded
    assert body[0][1:3] == ["1", "blocked"]
    assert sum(map(float, body[-1][1:])) == pytest.approx(1, abs=1e-3)

    body = rows(downloaded(tab.open("parallel", text=text, panel="table"), "CSV of"))[1:]
    assert [row[1] for row in body] == guarded[:-1]
    assert [int(row[3]) for row in body] == core.predict_all(gpt, text).ranks.tolist()


def test_a_huge_paste_is_refused_and_nothing_is_lost(new_tab, server):
    tab = new_tab(server, permissions=["clipboard-read", "clipboard-write"]).open("mask")
    tab.page.evaluate("navigator.clipboard.writeText('word '.repeat(1e6))")
    tab.page.click("textarea")
    assert "over 50,000 characters" in tab.press("ControlOrMeta+a", "ControlOrMeta+v").message
    assert tab.page.input_value("textarea") == ROBOT and "may read 3 of the 6" in tab.verdict
    assert tab.click("The cat").message == ""
