"""`streamlit run`, and a place under /gpt/ on another site, by the nginx block in the docs."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import segno

from benchmarks.harness import StreamlitServer, free_port
from benchmarks.phone import key_of
from tests.browser.nginx import nginx
from tests.shared import ROOT

pytestmark = pytest.mark.slow


@contextmanager
def streamlit_run(folder, env, *flags):
    """With -S, Python ignores the project's own installation and has only its requirements."""
    command = [sys.executable, "-S", "-m", "streamlit", "run", ROOT / "explorer" / "app.py"]
    env = env | {"PYTHONPATH": sysconfig.get_path("purelib")}
    with StreamlitServer(*flags, command=command, cwd=folder, env=env) as server:
        yield server
    assert server.process.returncode == 0 and "Traceback" not in server.output, server.output


@contextmanager
def https_proxy(folder, upstream):
    if not (openssl := shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("openssl is not installed.")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out certificate"
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)

    docs = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", docs, re.DOTALL)[1]
    port = free_port()
    site = f"""server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate certificate; ssl_certificate_key key;
        location / {{ return 404; }}
        {location.replace("http://127.0.0.1:8501/", upstream)}
    }}"""
    with nginx(folder, port, site):
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}/gpt")


@pytest.fixture(scope="module", params=["stripped", "baseUrlPath"])
def site(request, no_hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    prefix = "" if request.param == "stripped" else "gpt/"
    with (
        streamlit_run(folder, no_hub, f"--server.baseUrlPath={prefix}") as server,
        https_proxy(folder, f"{server.url}/{prefix}") as proxy,
    ):
        proxy.key = key_of(server)
        yield proxy
    assert f"GPT Explorer is at {server.url}/{prefix}".rstrip("/") in server.output


def test_a_deep_link_gets_its_styles_and_charts_and_leads_home(new_tab, site):
    tab = new_tab(site, ignore_https_errors=True, color_scheme="dark").open("mask", row=4)
    assert "5 of the 6" in tab.verdict and tab.page.locator("x-plot svg").count()
    theme = tab.page.evaluate("getComputedStyle(document.querySelector('.stApp')).backgroundColor")
    assert theme == "rgb(17, 20, 27)"
    sheets = tab.page.evaluate(
        "[...document.querySelectorAll('link[rel=stylesheet]')].map(l => l.sheet?.cssRules.length)"
    )
    assert len(sheets) > 1 and all(sheets)

    assert tab.click("GPT Explorer", "link").texts("h1") == ["GPT Explorer"]
    assert tab.reload().click("Mask", "link").page.url.startswith(f"{site.url}/mask")


def test_share_keeps_https_and_the_prefix(new_tab, site):
    tab = new_tab(site, ignore_https_errors=True)
    for path in "mask", "":
        link = tab.open(path, text="Hello").click("Share").page.input_value("#link")
        assert link.startswith(f"{site.url}/{path}?") and "text=Hello" in link
        code = segno.make(link, error="l", micro=False).svg_data_uri(light="#fff", border=3)
        assert tab.page.get_attribute(".share img", "src") == code


def test_a_live_class_keeps_https_and_the_prefix(new_tab, site):
    projector, phone = (new_tab(site, ignore_https_errors=True) for _ in range(2))
    projector.page.goto(f"{site.url}/teach")
    projector.page.fill("[name=key]", site.key)
    projector.page.keyboard.press("Enter")
    projector.page.click("[value=lecture]")
    address, code = projector.settled().texts(".invitation .address, .invitation .code")
    assert f"https://{address}" == f"{site.url}/join"
    phone.page.goto(f"https://{address}?code={code}")
    phone.page.click("button.choice >> nth=0")
    projector.press("PageDown").page.wait_for_selector("text=1 of 1 answered")
