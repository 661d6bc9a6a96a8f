"""Saving a picture, and its numbers."""

import base64
import csv
import io
import os
import re
from pathlib import Path
from time import monotonic
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import core
from explorer.lessons.catalog import LESSONS
from explorer.site import PAGES
from tests.browser.drivers import MissingBrowserError
from tests.browser.engines import ENGINES, window

pytestmark = pytest.mark.slow

SVG = "{http://www.w3.org/2000/svg}"
FORMULAS = '=SUM(A1)+1,"2"@x<b>-猫'
# WebDriver cannot take a download, so the file is caught on its way there.
CATCH = """() => {
    window.saved = null;
    HTMLAnchorElement.prototype.click = async function () {
        const reader = new FileReader();
        reader.onload = () => (window.saved = reader.result);
        reader.readAsDataURL(await (await fetch(this.href)).blob());
    };
}"""
PICTURE = "() => document.querySelector('.picture').getBoundingClientRect().toJSON()"
AT_REST = "() => document.getAnimations().every((a) => a.playState !== 'running')"


def downloaded(tab, name):
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name=name).first.click()
    return Path(download.value.path()).read_bytes()


def saved(tab, name):
    tab.page.click(".save summary")
    return downloaded(tab, name)


def words(svg):
    texts = ElementTree.fromstring(svg).iter(f"{SVG}text")
    return " ".join("".join(text.itertext()) for text in texts)


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def share_that_differs(screenshot, box, svg, png):
    """Of the picture's 8-pixel patches, between the screen and the saved PNG."""
    _, picture, _ = ElementTree.fromstring(svg).findall(f"{SVG}g")
    across, down = map(float, re.findall(r"-?[\d.]+", picture.get("transform")))

    def patches(data, x, y, scale):
        edges = [scale * edge for edge in (x, y, x + box["width"], y + box["height"])]
        size = int(box["width"] / 8), int(box["height"] / 8)
        return np.array(Image.open(io.BytesIO(data)).convert("RGB").resize(size, box=edges), int)

    seen = patches(screenshot, box["x"], box["y"], 1)
    copied = patches(png, box["x"] + across, box["y"] + down, 2)
    return (np.abs(seen - copied).max(-1) > 24).mean()


@pytest.mark.parametrize("path", [path for path in PAGES if path != "chat"])
def test_a_saved_picture_looks_like_the_screen(new_tab, server, path):
    scheme = "dark" if path in ("inside", "parallel") else "light"
    tab = new_tab(server, color_scheme=scheme, reduced_motion="reduce").open(path)
    svg, png = saved(tab, "as SVG"), saved(tab, "as PNG")
    assert share_that_differs(tab.page.screenshot(), tab.page.evaluate(PICTURE), svg, png) < 0.01
    assert "".join(tab.verdict.split()) in "".join(words(svg).split())
    assert b"foreignObject" not in svg and b"var(--" not in svg
    assert set(re.findall(rb'url\("?(#|\w+:|.)', svg)) == {b"data:", b"#"} or b"url(#" not in svg
    assert b"data:font/woff2" in svg


@pytest.mark.parametrize("engine", ENGINES)
def test_saving_in_other_browsers(server, engine):
    def caught(name):
        tab.run(CATCH)
        tab.click("Save").click_on(f".save button:nth-child({name})")
        return base64.b64decode(tab.wait_for("() => window.saved").partition(",")[2])

    try:
        with window(engine, server.url, dark=engine == "firefox") as tab:
            for path, settings in ("", {}), ("mask", {"stage": "weights"}):
                tab.open(path, **settings).wait_for(AT_REST)
                png, svg, deadline = caught(1), caught(2), monotonic() + 120
                while share_that_differs(tab.screenshot(), tab.run(PICTURE), svg, png) >= 0.02:
                    assert monotonic() < deadline, f"/{path} never looked like its saved picture."
    except MissingBrowserError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def test_a_figure_carries_its_text_model_and_settings(tab):
    tab.open("decoding", text="<b>One</b> & two", temperature=0.8, top_k=40).click("Next token")
    written = tab.page.locator(".mirror .written").text_content().split()
    tab.page.focus(".save summary")
    with tab.page.expect_download() as download:
        tab.press("Enter", "Tab", "Tab", "Enter")
    assert tab.page.locator(".save summary:focus").count() == 1
    assert download.value.suggested_filename == "step-by-step-decoding-write.svg"
    said = words(Path(download.value.path()).read_bytes())
    assert "Model: GPT-2 small Temperature: 0.8 Top-k: 40 <b>One</b> & two" in said
    assert "".join(written) in said.replace(" ", "") and "Next token" not in said

    said = words(saved(tab.open("mask", stage="weights", layer=4, head=11, row=3), "as SVG"))
    assert "Row: 3 Layer: 4 Head: 11" in said and "BERT" not in said


def test_saving_reveals_nothing_that_is_veiled(tab):
    stop = next(stop for stop in LESSONS["lecture"].stops if stop.veil)
    tab.open(stop.page, lesson=stop.id).page.click(".save summary")
    assert "hidden for now" in tab.texts(".save .items")[0] and not tab.texts(".save button")

    tab.open("decoding", panel="why").page.click(".save summary")
    assert tab.texts(".save .items") == ["There is no picture here to save."]

    # Presenter mode has no Save menu, but a lesson veils a verdict in the same way.
    stop = next(
        stop for stop in LESSONS["lecture"].stops if not stop.veil and stop.page == "decoding"
    )
    tab.open(stop.page, lesson=stop.id)
    said = "".join(words(saved(tab, "as SVG")).split())
    assert "GPT-2small" in said and "".join(tab.verdict.split())[:30] not in said


def test_numbers_are_saved_and_no_token_becomes_a_formula(tab, gpt):
    labels = list(core.tokenize(gpt, FORMULAS).labels)
    tab.open("mask", text=FORMULAS, stage="weights")
    assert set(labels) | {"×"} <= set(ElementTree.fromstring(saved(tab, "as SVG")).itertext())

    guarded = [f"'{label}" if label[0] in "=+-@" else label for label in labels]
    tab.page.click(".save summary")
    tab.page.get_by_role("button", name="Numbers as a table").first.click()
    head, *body = rows(downloaded(tab, "Save as CSV"))
    assert head[1:] == [row[0] for row in body] == guarded
    assert body[0][1:3] == ["1", "blocked"]
    assert sum(map(float, body[-1][1:])) == pytest.approx(1, abs=1e-3)

    body = rows(saved(tab.open("parallel", text=FORMULAS, panel="table"), "Table as CSV"))[1:]
    assert [row[1] for row in body] == guarded[:-1]
    assert [int(row[3]) for row in body] == core.predict_all(gpt, FORMULAS).ranks.tolist()


def test_a_page_with_no_chart_does_not_wait_for_plotly(tab):
    tab.page.route("**/plotly.min.js", lambda route: None)  # it never arrives
    tab.page.goto(tab.url, wait_until="commit")
    assert words(saved(tab.settled(), "as SVG")).startswith("GPT Explorer Model: GPT-2 small")
