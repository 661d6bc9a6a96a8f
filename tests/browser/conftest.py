import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import Server, free_port, launch_browser, settle
from core.catalog import BERT, CATALOG, GPT2
from core.loading import hub
from explorer.session.links import query

PATIENCE_MS = 120_000  # a slow machine must never turn a test red
expect.set_options(timeout=PATIENCE_MS)
FLAGS = (
    # No other host can be reached. `page.route` could see to that, but it turns the cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # These spare the CPU: no GPU is emulated, and no page lives long enough to repay optimising.
    "--disable-gpu",
    "--js-flags=--no-opt --no-maglev",
)


class Tab:
    """A page of the app. It fails its test on a script error, or a request to another host."""

    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._note)

    def _note(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and (
            address.hostname != "127.0.0.1" or "pic.png" in address.path
        ):
            self.faults.append(request.url)

    def open(self, path="", **settings):
        self.page.goto(f"{self.url}/{path}{query(settings)}")
        return self.settled()

    def settled(self):
        settle(self.page)
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self.settled()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.settled()

    def type(self, text, name="text"):
        self.page.fill(f"[name={name}]", str(text))
        return self.press("Enter")

    def example(self, label):
        self.page.click(".examples summary")
        self.page.locator(".examples button", has=self.page.get_by_text(label, exact=True)).click()
        return self.settled()

    def pick(self, across, down, selector="[data-pick]"):
        box = self.page.locator(f"{selector} .overlay").first.bounding_box()
        self.page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
        return self.settled()

    def reload(self):
        self.page.reload()
        return self.settled()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    @property
    def verdict(self):
        return " ".join(self.texts(".verdict"))

    @property
    def message(self):
        return " ".join(self.texts(".message p, .notes p, .problem"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        found = launch_browser(playwright, *FLAGS, preferred=["chromium-headless-shell"])
        if found is None:
            way_out = (
                "No browser: put Chromium or Chrome on PATH, or run `playwright install chromium`."
            )
            (pytest.fail if os.environ.get("CI") else pytest.skip)(way_out)
        yield found


@pytest.fixture(scope="session")
def no_hub(pytestconfig):
    """The environment of a machine whose models are cached, and which cannot reach the hub."""
    everything = pytestconfig.getoption("--all")
    for name in CATALOG if everything else (GPT2.name, BERT.name):
        hub.fetch_weights(name)
    return {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}


@pytest.fixture
def no_models(no_hub, tmp_path_factory):
    """The same with an empty cache, so that a server does not spend its start loading GPT-2."""
    return no_hub | {"HF_HUB_CACHE": str(tmp_path_factory.mktemp("empty"))}


@pytest.fixture(scope="session")
def server(no_hub):
    with Server(env=no_hub) as running:
        yield running
    assert "Traceback" not in running.output, running.output


@pytest.fixture
def new_tab(browser):
    """Opens a tab in a browser of its own."""
    tabs = []

    def opened(server, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        tabs.append(Tab(context.new_page(), server.url))
        return tabs[-1]

    yield opened
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(new_tab, server):
    return new_tab(server)
