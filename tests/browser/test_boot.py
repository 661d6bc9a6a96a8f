"""The scripts that start the app in a browser."""

from time import monotonic

from playwright.sync_api import expect

from explorer.ui.assets import TRACE_TYPES
from tests.shared import ROOT

NO_LIGHT_DARK = """const supports = CSS.supports;
    CSS.supports = (feature) => !feature.includes('light-dark') && supports(feature)"""


def test_a_browser_that_cannot_even_start_streamlit_gets_the_message(tab):
    tab.page.add_init_script("delete String.prototype.toWellFormed")
    tab.page.route("**/static/js/*", lambda route: route.abort())
    tab.page.goto(tab.url)
    assert tab.page.inner_text("body").startswith("This browser is too old")


def test_an_old_browser_is_told_once_which_versions_work(tab):
    tab.page.add_init_script(NO_LIGHT_DARK)
    tab.page.goto(tab.url)
    tab.page.wait_for_function("window.explorerStarted !== undefined", timeout=120_000)
    message = tab.page.inner_text("body")
    assert message.count("too old") == 1 and tab.texts("#root .view, .view:visible") == []
    docs = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
    for browser in "Safari 17.5", "Chrome 123", "Edge 123", "Firefox 121":
        assert browser in message and browser in docs


def test_blocks_are_painted_in_order_though_the_styles_come_late(tab):
    view = """export const styled = new Promise((resolve) => (window.finishStyles = resolve));
        export default ({ data }) => window.painted.push(data);"""
    tab.page.route(
        "**/view.js", lambda route: route.fulfill(body=view, content_type="text/javascript")
    )
    tab.page.route(
        f"{tab.url}/empty", lambda route: route.fulfill(body="", content_type="text/html")
    )
    tab.page.goto(f"{tab.url}/empty")
    painted = tab.page.evaluate("""async () => {
        window.painted = [];
        const { default: boot } = await import('./assets/boot.js');
        const give = (data, parentElement = document.body) => boot({ data, parentElement });
        give('before the script');
        while (!window.finishStyles) await new Promise((resolve) => setTimeout(resolve));
        give('before the styles');
        give('since removed', document.createElement('div'));
        window.finishStyles();
        await give('after both');
        return window.painted;
    }""")
    assert painted == ["before the script", "before the styles", "after both"]


def test_a_first_visit_is_small_and_the_home_picture_comes_before_plotly(tab):
    tab.page.add_init_script("""new MutationObserver(() => {
        if (document.querySelector('main .picture')) window.pictureAt ??= performance.now();
    }).observe(document, {subtree: true, childList: true})""")
    tab.open().page.wait_for_function("window.Plotly")
    fetched = tab.page.evaluate("performance.getEntriesByType('resource').map(e => e.toJSON())")
    assert sum(file["encodedBodySize"] for file in fetched) < 1.5e6
    (plotly,) = (file for file in fetched if "plotly" in file["name"])
    assert plotly["startTime"] > tab.page.evaluate("pictureAt")
    ours = [file for file in fetched if "/assets/" in file["name"]]
    html = tab.page.request.get(tab.url).text()
    assert len(ours) > 10 and all(file["name"].removeprefix(f"{tab.url}/") in html for file in ours)
    kinds = tab.page.evaluate("Object.keys(Plotly.PlotSchema.get().traces)")
    assert set(TRACE_TYPES) <= set(kinds) and "scattermap" not in kinds


def test_an_address_that_is_no_page_still_gets_our_styles(tab):
    tab.open("no-such-page")
    assert tab.page.evaluate("getComputedStyle(document.querySelector('nav')).display") == "flex"


def test_the_home_picture_comes_with_the_html_and_gives_way_to_the_real_one(tab):
    verdict = tab.open().verdict
    deadline = monotonic() + 120
    while "Connecting" not in tab.page.request.get(tab.url).text():  # it is drawn at start-up
        assert monotonic() < deadline
        tab.page.wait_for_timeout(100)
    assert "Connecting" not in tab.page.request.get(f"{tab.url}/?text=Hi").text()

    held = []
    tab.page.route("**/static/js/index*", lambda route: held.append(route))
    tab.page.goto(tab.url, wait_until="commit")
    expect(tab.page.locator("#first-sight .mirror")).to_contain_text("My sister")
    assert tab.verdict == verdict and tab.page.locator("#first-sight .picture").is_visible()
    held[0].continue_()
    assert tab.settled().verdict == verdict and not tab.page.locator("#first-sight").count()


def test_an_answer_is_painted_before_streamlit_hears_of_it(tab):
    tab.open("kv-cache").page.evaluate("""() => {
        const dispatch = WebSocket.prototype.dispatchEvent;
        WebSocket.prototype.dispatchEvent = function (event) {
            window.whenHandedOver ??= document.querySelector('.verdict').textContent;
            return dispatch.call(this, event);
        };
        const wait = setTimeout;  // however slow this machine is, no deadline passes
        window.setTimeout = (call, ms, ...rest) => wait(call, ms >= 400 ? 1e6 : ms, ...rest);
    }""")
    tab.type(131072, "tokens")
    assert "16 GiB" in tab.page.evaluate("whenHandedOver") and "131072" in tab.page.url
