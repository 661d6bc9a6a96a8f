"""Saving a picture, and its numbers."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import pytest

import core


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
