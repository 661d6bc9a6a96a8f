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

from benchmarks.harness import StreamlitServer, free_port, wait_for_port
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
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    nginx, openssl = shutil.which("nginx", path=path), shutil.which("openssl")
    if not (nginx and openssl):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx or openssl is not installed.")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out certificate"
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)

    docs = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", docs, re.DOTALL)[1]
    port, kinds = free_port(), ("client_body", "fastcgi", "uwsgi", "scgi", "proxy")
    (folder / "nginx.conf").write_text(f"""
        daemon off; pid pid; events {{}}
        http {{
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            access_log off; proxy_buffering off;
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate certificate; ssl_certificate_key key;
                location / {{ return 404; }}
                {location.replace("http://127.0.0.1:8501/", upstream)}
            }}
        }}""")
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            wait_for_port(port, proxy)
            yield SimpleNamespace(url=f"https://127.0.0.1:{port}/gpt")
        finally:
            proxy.terminate()


@pytest.fixture(scope="module", params=["stripped", "baseUrlPath"])
def site(request, no_hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    prefix = "" if request.param == "stripped" else "gpt/"
    with (
        streamlit_run(folder, no_hub, f"--server.baseUrlPath={prefix}") as server,
        https_proxy(folder, f"{server.url}/{prefix}") as proxy,
    ):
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


@pytest.mark.parametrize("path", ["mask", ""])
def test_share_keeps_https_and_the_prefix(new_tab, site, path):
    tab = new_tab(site, ignore_https_errors=True).open(path, text="Hello").click("Share")
    link = tab.page.input_value("#link")
    assert link.startswith(f"{site.url}/{path}?") and "text=Hello" in link
    code = segno.make(link, error="l", micro=False).svg_data_uri(light="#fff", border=3)
    assert tab.page.get_attribute(".share img", "src") == code
