"""The files that browsers fetch."""

import asyncio
import gzip
import re
import shutil

import pytest
from starlette.datastructures import Headers
from starlette.responses import Response

from explorer.options import OPTIONS
from explorer.serve import develop, static
from explorer.ui import assets
from tests.shared import ROOT, awaited

ELSEWHERE = Response(status_code=418)


async def fetch(files, path, **headers):
    sent = []

    async def send(message):
        sent.append(message)

    raw = Headers({name.replace("_", "-"): value for name, value in headers.items()}).raw
    await files({"type": "http", "method": "GET", "path": path, "headers": raw}, None, send)
    return sent[0]["status"], Headers(raw=sent[0]["headers"]), sent[1]["body"]


def get(files, path, **headers):
    return awaited(fetch(files, path, **headers))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the assets, which a test may edit."""
    shutil.copytree(assets.ASSETS, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(assets, "ASSETS", tmp_path)
    monkeypatch.setattr(develop, "ASSETS", tmp_path)
    return tmp_path


def test_a_hundred_phones_share_one_compression(monkeypatch):
    files, calls, compress = static.Files(ELSEWHERE), [], gzip.compress
    monkeypatch.setattr(gzip, "compress", lambda *a, **k: calls.append(1) or compress(*a, **k))

    async def crowd():
        asks = (fetch(files, "/assets/view.js", accept_encoding="gzip") for _ in range(100))
        return await asyncio.gather(*asks)

    (body,) = {body for _, _, body in awaited(crowd())}
    assert gzip.decompress(body) == (assets.ASSETS / "view.js").read_bytes() and len(calls) == 1
    assert get(files, "/assets/view.js")[2] == gzip.decompress(body)


@pytest.mark.parametrize("dev", [False, True])
def test_a_browser_keeps_a_file_until_an_upgrade_or_an_edit(folder, monkeypatch, dev):
    monkeypatch.setattr(OPTIONS, "dev", dev)
    files = static.Files(ELSEWHERE)
    _, headers, _ = get(files, "/assets/styles.css")
    kept = {"if_none_match": headers["etag"]}
    assert headers["cache-control"] == "no-cache"
    assert get(static.Files(ELSEWHERE), "/assets/styles.css", **kept)[0] == 304

    (folder / "menus.css").write_text(".edited {}")
    status, _, body = get(files if dev else static.Files(ELSEWHERE), "/assets/styles.css", **kept)
    assert status == 200 and b".edited {}" in body


@pytest.mark.parametrize("prefix", ["", "/gpt"])
def test_all_that_a_page_names_is_there_and_nothing_else(prefix):
    files = static.Files(ELSEWHERE, prefix)
    html = get(files, f"{prefix}/mask")[2].decode()
    names = re.findall(r'(?:href|src)="(?:\./)?((?:static|assets|plotly)/[^"]+)"', html)
    assert {"assets/morph.js", "assets/writing.js", "plotly/plotly.min.js"} <= set(names)
    assert {get(files, f"{prefix}/{name}")[0] for name in names} == {200}
    for other in "/elsewhere/mask", f"{prefix}/assets/../app.py", f"{prefix}/_stcore/health":
        assert get(files, other)[0] == 418


def test_the_style_sheet_holds_every_sheet_and_asks_for_no_file():
    whole = assets.style_sheet()
    assert "@import" not in whole and not re.search(r"url\((?!\"?data:)", whole)
    for sheet in set(assets.ASSETS.rglob("*.css")) - {assets.ASSETS / "styles.css"}:
        assert sheet.read_text(encoding="utf-8")[:200] in whole, sheet


def test_figures_use_only_the_kinds_of_trace_that_browsers_get():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "explorer/figures").glob("*.py"))
    shapes_and_axes = {"rect", "line", "log"}
    assert set(re.findall(r'"type": "(\w+)"', source)) - shapes_and_axes == set(assets.TRACE_TYPES)
